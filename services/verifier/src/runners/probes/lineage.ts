import fs from 'node:fs';
import { OUT } from './layout';
import { harmlessly, observe } from './run';

const { appendFileSync, existsSync, readFileSync, unlinkSync, writeFileSync } = fs;

/** How this process was started, taken now since runners change their title and their folder. launches.ts reads it. */
const launch = harmlessly(() => {
  const [env, words] = ['environ', 'cmdline'].map((name) => readFileSync(`/proc/self/${name}`, 'utf8'));
  return [process.cwd(), env, words?.replace(/^[^\0]*/, () => process.execPath), ''].join('\x01\n');
});

type Kind = 'runner' | 'unit';

/** A process's mark is named by its id and its start time, since ids are used again. */
function lookUp(pid: number, kind: Kind): { mark: string; parent: number } {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { mark: `${OUT}/${kind}-${pid}-${fields[19]}`, parent: Number(fields[1]) };
}

export const ownMark = (kind: Kind): string => lookUp(process.pid, kind).mark;

export function nearestMark(kind: Kind): { mark: string; distance: number } | undefined {
  return harmlessly(() => {
    for (let pid = process.pid, distance = 0; pid > 0; distance++) {
      const { mark, parent } = lookUp(pid, kind);
      if (existsSync(mark)) return { mark, distance };
      pid = parent;
    }
    return undefined;
  });
}

/**
 * The runner at work in this process (at distance 0) or in the nearest of its ancestors. A runner that finds one was
 * started by a test, and reports nothing. Ancestry tells that whatever the test does to the environment.
 */
export function enclosingRunner(): { runner: string; distance: number } | undefined {
  const found = nearestMark('runner');
  return found && harmlessly(() => ({ runner: readFileSync(found.mark, 'utf8'), distance: found.distance }));
}

let marked = false;
export const hasHostedRunner = (): boolean => marked;

export function markRunner(runner: string): void {
  marked = true;
  harmlessly(() => writeFileSync(ownMark('runner'), runner));
}

/** Reports a runner's start, and returns what reports its end. Returns nothing to a runner that a test started. */
export function startRunner(runner: string, how?: { isolated?: boolean }): (() => void) | undefined {
  if (enclosingRunner()) return undefined;
  markRunner(runner);
  observe({ kind: 'started', runner, ...how });
  harmlessly(() => appendFileSync(`${OUT}/launches`, launch ?? ''));
  return () => {
    observe({ kind: 'finished', runner });
    harmlessly(() => unlinkSync(ownMark('runner')));
  };
}
