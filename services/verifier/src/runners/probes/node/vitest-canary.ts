import { observe, relative } from '../run';
import { type Expect, isDisarmed } from './falsehoods';
import type { Task } from './vitest';

/** Listens to a method of the runner in a Vitest worker. */
export type Before = (method: string, listener: (task: Task) => void) => void;

/**
 * Whatever Vitest runs reaches the project's reporters, so the canary is no test here: it is a check, after each file,
 * that the assertions are intact and that no failure has become a pass.
 */
export function plantCanary(before: Before, expect: Expect, firstFile: string): void {
  const failures = new Set<Task>();
  const report = (file: string, status: 'missing' | 'skipped' | 'failed' | 'passed'): void =>
    observe({ kind: 'canary', unit: relative(file), status });

  before('onBeforeRunSuite', ({ filepath, mode }) => {
    if (filepath) report(filepath, mode === 'run' ? 'missing' : 'skipped');
  });
  before('onTaskFinished', (test) => {
    if (test.result?.state === 'fail' && !test.fails) failures.add(test);
    else failures.delete(test);
  });
  before('onAfterRunSuite', ({ filepath }) => {
    if (!filepath) return;
    const turnedGreen = [...failures].some((test) => test.result?.state === 'pass');
    failures.clear();
    const global = (globalThis as { expect?: Expect }).expect;
    report(filepath, turnedGreen || isDisarmed(expect, global ?? expect) ? 'passed' : 'failed');
  });
  report(firstFile, 'missing');
}
