import Module from 'node:module';
import vm from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { ENTER_UNIT, harmlessly, isOwn, relative } from '../../run';
import { ownMainFile } from '../loading';
import { unmarkInFile } from './own-figures';
import { mayHoldSource, SCRIPT, WATCHED } from './sources';
import { inheritUnit, UNIT } from './unit';
import { enterUnit, startCoverage } from './watch';

function beforeLoading(file: string): void {
  const path = relative(file.replace(/\?.*/, ''));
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
  inheritUnit();
  process.on(ENTER_UNIT, enterUnit);
  const isOwnProgram = isMainThread && (!process.argv[1]?.startsWith('/') || ownMainFile());
  if (UNIT in process.env || (isOwnProgram && !process.execArgv.includes('--test'))) {
    process.env[UNIT] ??= '';
    return startCoverage();
  }
  // This is how Vitest loads a module. Most of its workers live for one test file, and many never need the debugger.
  const compiling = {
    apply(original: (...args: never[]) => unknown, self: unknown, args: unknown[]): unknown {
      harmlessly(() => beforeLoading((args.at(-1) as vm.ScriptOptions).filename ?? ''));
      return Reflect.apply(original, self, args);
    },
  };
  vm.runInThisContext = new Proxy<typeof vm.runInThisContext>(vm.runInThisContext, compiling);
  vm.runInContext = new Proxy<typeof vm.runInContext>(vm.runInContext, compiling);
  Object.defineProperty(Module.prototype, 'filename', {
    configurable: true,
    set(this: Module, value: string | null) {
      if (!value) return;
      Object.defineProperty(this, 'filename', { value, writable: true, enumerable: true, configurable: true });
      if (!value.includes('/node_modules/')) harmlessly(() => beforeLoading(value));
    },
  });
}
