import fs from 'node:fs';
import type { Debugger } from 'node:inspector';
import type { Shape } from '@countersign/repo/syntax/functions/spot';
import { OUT } from '../../layout';
import { harmlessly, observe } from '../../run';
import { breakAt, type Script, startDebugger, textOf } from './debugger';
import { locate, type Located } from './locate';
import { unmarkInSessions } from './own-figures';
import { type Kind, placesIn } from './places';
import { awaitShape, shapeOf } from './shapes';
import { noteUnseen, readSources, WATCHED } from './sources';
import { currentUnit, setUnit, UNIT } from './unit';

/** A pause costs about 0.1 ms for each frame on the stack, so a function's results are only sampled. */
const [MAX_LOOKS, MAX_LOOKS_PER_EXIT, MAX_SHAPES, FRAMES_PER_LOOK] = [16, 4, 5, 40];

// These are taken now, since tests replace them with mocks.
const { statSync, writeFileSync } = fs;

let started = false;
/** The spots that have run for this unit. Until the next, they have no breakpoints and run at full speed. */
const disarmed: Located[] = [];
const said = new Set<string>();
const samples = new Map<string, { looks: number; shapes: number }>();

type Saying = { kind: 'watched' } | { kind: 'ran'; unit: string } | { kind: 'gave'; shape: Shape };

/** Returns whether it was news. */
function say({ path, spot: { line, column } }: Located, what: Saying): boolean {
  const observation = { path, line, column, ...what };
  const key = JSON.stringify(observation);
  if (said.has(key)) return false;
  said.add(key);
  observe(observation);
  return true;
}

/** Returns whether every way into the spot has its breakpoint. */
function arm(located: Located): boolean {
  const stops = located.entries.map((entry) =>
    breakAt(entry, () => {
      for (const stop of stops) stop?.();
      disarmed.push(located);
      say(located, { kind: 'ran', unit: currentUnit() });
    }),
  );
  return stops.every(Boolean);
}

function sampleResults(script: Script, located: Located): void {
  const key = JSON.stringify([located.path, located.spot]);
  const sample = samples.get(key) ?? { looks: 0, shapes: 0 };
  samples.set(key, sample);
  let kind: Kind | undefined;
  const isEnough = (): boolean => sample.looks >= MAX_LOOKS || sample.shapes >= MAX_SHAPES;
  const report = (shape: Shape): void => void (sample.shapes += Number(say(located, { kind: 'gave', shape })));
  function look({ returnValue, functionLocation }: Debugger.CallFrame): void {
    if (!returnValue || !functionLocation) return;
    kind ??= placesIn(script, textOf(script)).kindAt(functionLocation);
    if (kind === 'async') awaitShape(returnValue, report);
    else if (kind !== 'plain') report('other');
    else if (returnValue.subtype === 'promise') awaitShape(returnValue, (promise) => report({ promise }));
    else report(shapeOf(returnValue));
  }

  const stops = (isEnough() ? [] : located.exits).map((exit) => {
    // Its length is the number of looks that all processes have had at this exit.
    const tally = `${OUT}/looks-${script.hash}-${exit.lineNumber}-${exit.columnNumber}`;
    if ((statSync(tally, { throwIfNoEntry: false })?.size ?? 0) >= MAX_LOOKS) return undefined;
    let looks = 0;
    const stop = breakAt(exit, (stack) => {
      if (stack[0] && !isEnough()) look(stack[0]);
      sample.looks += Math.ceil(stack.length / FRAMES_PER_LOOK);
      if (++looks >= MAX_LOOKS_PER_EXIT) stop?.();
      if (isEnough()) for (const each of stops) each?.();
      writeFileSync(tally, '.', { flag: 'a' });
    });
    return stop;
  });
}

/**
 * From now on, reports the watched spots that run in this thread. It takes breakpoints, since reading V8's counters
 * would reset them for the project's own coverage, and since they count a statement that an error has jumped over.
 */
export function startCoverage(): void {
  if (started || WATCHED.length === 0) return;
  started = true;
  const sources = readSources();
  let isNew = false;
  harmlessly(() =>
    startDebugger((script) => {
      for (const located of locate(script, sources)) {
        if (!isNew) noteUnseen(located.path);
        if (arm(located) && located.isSure) say(located, { kind: 'watched' });
        sampleResults(script, located);
      }
    }),
  );
  isNew = true;
  harmlessly(unmarkInSessions);
}

/** What runs in this thread from now on, and in what it starts, runs for this unit. */
export function enterUnit(next: string, copyOfEnv: NodeJS.ProcessEnv = {}): void {
  if (WATCHED.length === 0) return;
  copyOfEnv[UNIT] = next;
  if (setUnit(next)) harmlessly(() => disarmed.splice(0).forEach(arm));
}
