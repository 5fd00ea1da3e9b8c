import { harmlessly, observe, relative } from '../run';
import { type Expect, isDisarmed } from './falsehoods';
import type { Task } from './vitest';

type Hook = (this: unknown, task: Task) => unknown;
type Runner = { prototype: Partial<Record<'onBeforeRunSuite' | 'onTaskFinished' | 'onAfterRunSuite', Hook>> };

interface Globals {
  __vitest_index__: { expect: Expect; TestRunner?: Runner };
  __vitest_worker__: { filepath: string };
  expect?: Expect;
}

/**
 * This is a set-up file for Vitest's workers. Whatever Vitest runs reaches the project's reporters, so the canary is no
 * test here: it is a check, after each file, that the assertions are intact and that no failure has become a pass.
 */
async function attach(): Promise<void> {
  const globals = globalThis as unknown as Globals;
  const { __vitest_index__: api, __vitest_worker__: worker } = globals;
  const { prototype } = api.TestRunner ?? (await olderRunner(worker.filepath));
  const failures = new Set<Task>();
  const report = (file: string, status: 'missing' | 'skipped' | 'failed' | 'passed'): void =>
    observe({ kind: 'canary', unit: relative(file), status });

  function before(name: keyof Runner['prototype'], listener: (task: Task) => void): void {
    const original = prototype[name];
    prototype[name] = function (task) {
      harmlessly(() => listener(task));
      return original?.call(this, task);
    };
  }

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
    report(filepath, turnedGreen || isDisarmed(api.expect, globals.expect ?? api.expect) ? 'passed' : 'failed');
  });
  report(worker.filepath, 'missing');
}

/** Before Vitest 4.1, the class has an entry point of its own. */
async function olderRunner(testFile: string): Promise<Runner> {
  const { createRequire } = await import('node:module');
  const manifest = createRequire(testFile).resolve('vitest/package.json');
  return (await import(manifest.replace(/package\.json$/, 'dist/runners.js'))).VitestTestRunner as Runner;
}

await attach().catch(() => {});
