import Module from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { ENTER_UNIT, harmlessly, isOwn, relative } from '../../run';
import { ownMainFile } from '../loading';
import { unmarkInFile } from './own-figures';
import { mayHoldSource, SCRIPT, WATCHED } from './sources';
import { enterUnit, startCoverage, UNIT } from './watch';

function beforeLoading(file: string): void {
  const path = relative(file);
  if (SCRIPT.test(path) && isOwn(path) && mayHoldSource(path)) startCoverage();
}

/** Hears of each file that is about to be read. The loader of ES modules, unlike a linter or a compiler, asks for a URL. */
export function beforeReading(target: unknown): void {
  if (WATCHED.length === 0) return;
  if (target instanceof URL) beforeLoading(target.href);
  else unmarkInFile(String(target));
}

/**
 * The debugger costs npm 60 ms, and makes `await` three times as slow. So a tool gets it only once it runs tests or
 * loads what may be watched code. The project's own programs, and all that they or tests start, get it at once.
 */
export function watchCoverage(): void {
  if (WATCHED.length === 0) return;
  process.on(ENTER_UNIT, enterUnit);
  const isOwnProgram = isMainThread && (!process.argv[1]?.startsWith('/') || ownMainFile());
  if (UNIT in process.env || (isOwnProgram && !process.execArgv.includes('--test'))) {
    return enterUnit(process.env[UNIT] ?? '');
  }
  Object.defineProperty(Module.prototype, 'filename', {
    configurable: true,
    set(this: Module, value: string | null) {
      if (!value) return;
      Object.defineProperty(this, 'filename', { value, writable: true, enumerable: true, configurable: true });
      if (!value.includes('/node_modules/')) harmlessly(() => beforeLoading(value));
    },
  });
}
