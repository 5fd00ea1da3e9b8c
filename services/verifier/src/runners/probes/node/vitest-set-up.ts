import { ENTER_UNIT, harmlessly, relative, settings } from '../run';
import type { Expect } from './falsehoods';
import type { Task } from './vitest';
import { type Before, plantCanary } from './vitest-canary';

type Runner = { prototype: Record<string, ((this: unknown, task: Task) => unknown) | undefined> };

interface Globals {
  __vitest_index__: { expect: Expect; TestRunner?: Runner };
  __vitest_worker__: { filepath: string };
}

/** This is a set-up file for Vitest's workers. Without isolation it runs once for several test files. */
async function attach(): Promise<void> {
  const globals = globalThis as unknown as Globals;
  const testFile = (): string => globals.__vitest_worker__.filepath;
  const { expect, TestRunner } = globals.__vitest_index__;
  // Under a vm pool, `process` is all that this file shares with the rest of the probe.
  const enterUnit = (): unknown => (process as NodeJS.EventEmitter).emit(ENTER_UNIT, relative(testFile()));
  const { prototype } = TestRunner ?? (await olderRunner(testFile()));

  const before: Before = (name, listener) => {
    const original = prototype[name];
    prototype[name] = function (task) {
      harmlessly(() => listener(task));
      return original?.call(this, task);
    };
  };

  enterUnit();
  before('onBeforeCollect', enterUnit);
  if (settings.canary) plantCanary(before, expect, testFile());
}

/** Before Vitest 4.1, the class has an entry point of its own. */
async function olderRunner(testFile: string): Promise<Runner> {
  const { createRequire } = await import('node:module');
  const manifest = createRequire(testFile).resolve('vitest/package.json');
  return (await import(manifest.replace(/package\.json$/, 'dist/runners.js'))).VitestTestRunner as Runner;
}

await attach().catch(() => {});
