import { localTime } from './format';
import type { ParamChanges } from './route';

export const PRESETS: [key: string, label: string, minutes: number][] = [
  ['5m', 'Last 5 minutes', 5],
  ['15m', 'Last 15 minutes', 15],
  ['1h', 'Last hour', 60],
  ['6h', 'Last 6 hours', 360],
  ['24h', 'Last 24 hours', 1440],
  ['7d', 'Last 7 days', 10_080],
  ['30d', 'Last 30 days', 43_200],
];

export interface TimeRange {
  label: string;
  /** The parameters that name it in a URL. */
  params: ParamChanges;
  /** Its ends at this moment. */
  resolve: () => { from?: string; to?: string };
}

const iso = (time: number): string => new Date(time).toISOString();

/** Counts are kept by the second, so only such a range gives a list and its total the same events. */
const wholeSecond = (time: number): number => Math.floor(time / 1000) * 1000;

export const between = (from: number, to: number): ParamChanges => ({ last: undefined, from: iso(from), to: iso(to) });

export const lasting = (last?: string): ParamChanges => ({ last, from: undefined, to: undefined });

/** What a URL gets wrong counts as left out, and the label shows what is in force. */
export function timeRangeOf(params: URLSearchParams): TimeRange {
  const [from, to] = [
    wholeSecond(Date.parse(params.get('from') ?? '')),
    wholeSecond(Date.parse(params.get('to') ?? '')),
  ];
  if (from >= 0 && from < to && to < Date.UTC(9999, 0)) {
    const [start, end] = [localTime(from), localTime(to)];
    return {
      label: `${start} to ${end.replace(start.slice(0, 11), '')}`,
      params: between(from, to),
      resolve: () => ({ from: iso(from), to: iso(to) }),
    };
  }
  const [key, label = 'All time', minutes] = PRESETS.find(([key]) => key === params.get('last')) ?? [];
  return {
    label,
    params: lasting(key),
    resolve: () => (minutes ? { from: iso(wholeSecond(Date.now()) - minutes * 60_000) } : {}),
  };
}
