import type { Output } from '@countersign/contracts/operations';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { duration, localTime, number, sum } from '../format';
import { changeParams } from '../route';
import { between } from '../time-range';
import type { Tone } from '../tones';

type Counts = Output<'count_events'>;

export interface Series {
  label: string;
  tone: Tone;
  types: string[];
  /** Drawn over the stacked bars. */
  line?: boolean;
}

const countsOf = ({ counts, spans }: Counts, types: string[]): number[] =>
  Array.from({ length: spans }, (_, span) => sum(types.map((type) => counts[type]?.[span] ?? 0)));

const AXIS = { stroke: '#7d8696', font: '11px Inter, system-ui, sans-serif', ticks: { show: false } };
const compact = new Intl.NumberFormat('en-US', { notation: 'compact' });

function tickLabels(_: uPlot, ticks: number[], __: number, ___: number, step: number): string[] {
  return ticks.map((tick) => {
    const time = localTime(tick * 1000);
    if (step < 86_400 && !time.endsWith('00:00:00')) return time.slice(11, step < 60 ? 19 : 16);
    return step < 28 * 86_400
      ? new Date(tick * 1000).toLocaleDateString('en-US', { month: 'short', day: 'numeric' })
      : time.slice(0, 7);
  });
}

function draw(box: HTMLElement, counts: Counts, series: Series[], hover: (span?: number) => void): uPlot {
  const { seconds, spans } = counts;
  const start = Date.parse(counts.from) / 1000;
  const bars = series.filter(({ line }) => !line);
  // Each bar holds those below it, and the tallest is drawn first.
  const stacked = bars.map((each, index) => ({
    ...each,
    types: bars.slice(0, index + 1).flatMap(({ types }) => types),
  }));
  const layers = [...stacked.reverse(), ...series.filter(({ line }) => line)];
  const colour = (tone: Tone): string => getComputedStyle(box).getPropertyValue(`--chart-${tone}`);

  function select(plot: uPlot): void {
    const { left, width } = plot.select;
    const edge = (x: number): number => (plot.posToVal(x, 'x') - start) / seconds;
    const [first, last] = [Math.floor(edge(left)), Math.ceil(edge(left + width))];
    if (width > 0) changeParams(between((start + first * seconds) * 1000, (start + last * seconds) * 1000));
  }

  const options: uPlot.Options = {
    width: box.clientWidth,
    height: box.clientHeight,
    legend: { show: false },
    padding: [8, 26, 0, 0],
    cursor: { y: false, points: { show: false }, drag: { x: true, setScale: false, dist: 4 } },
    scales: {
      x: { range: [start, start + spans * seconds] },
      y: { range: (_, __, most) => [0, Math.max(4, most * 1.05)] },
    },
    axes: [
      { ...AXIS, grid: { show: false }, size: 26, space: 80, values: tickLabels },
      {
        ...AXIS,
        grid: { stroke: '#7d869626', width: 1 },
        size: 42,
        values: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? compact.format(tick) : '')),
      },
    ],
    series: [
      {},
      ...layers.map(({ tone, line }) => ({
        points: { show: false },
        ...(line
          ? { stroke: colour(tone), width: 1.5 }
          : { fill: colour(tone), width: 0, paths: uPlot.paths.bars?.({ size: [0.8, 48] }) }),
      })),
    ],
    hooks: { setSelect: [select], setCursor: [({ cursor }) => hover(cursor.idx ?? undefined)] },
  };
  const middles = Array.from({ length: spans }, (_, span) => start + (span + 0.5) * seconds);
  return new uPlot(options, [middles, ...layers.map(({ types }) => countsOf(counts, types))], box);
}

/** Stacked bars over time. Dragging across them sets the time range. */
export function Histogram({ counts, series }: { counts: Counts; series: Series[] }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [span, setSpan] = useState<number>();
  // A refresh must not take the chart from under a drag.
  const [held, setHeld] = useState<Counts>();
  const shown = held ?? counts;
  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const plot = draw(element, shown, series, setSpan);
    const observer = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [shown]);

  function hold(): void {
    setHeld(shown);
    addEventListener('mouseup', () => setHeld(undefined), { once: true });
  }

  return (
    <figure class="histogram">
      <div class="plot" ref={box} onMouseDown={hold} role="img" aria-label="Counts over time. Their totals follow." />
      <figcaption>
        {series.map(({ label, tone, types, line }) => {
          const values = countsOf(shown, types);
          return (
            <span>
              <i class={`swatch ${tone} ${line ? 'line' : ''}`} />
              {label} <b>{number(span === undefined ? sum(values) : (values[span] ?? 0))}</b>
            </span>
          );
        })}
        <span class="muted hint">
          {span === undefined
            ? `${duration(shown.seconds)} a bar · drag to zoom`
            : localTime(Date.parse(shown.from) + span * shown.seconds * 1000)}
        </span>
      </figcaption>
    </figure>
  );
}
