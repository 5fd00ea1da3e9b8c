import Module, { createRequire } from 'node:module';
import { harmlessly, isOwn, relative, settings } from '../run';

/** Loads as a file at the top of the checkout would. */
export const load = createRequire(`${settings.root}/`);

const watchers: [RegExp, (module: Module) => void][] = [];

/** Calls back when a CommonJS file has loaded, before whoever required it gets its exports. */
export function afterLoading(file: RegExp, callback: (module: Module) => void): void {
  if (watchers.push([file, callback]) > 1) return;
  // A wrapper around the loader would show in the stack of every error that a file throws as it loads. A setter does not.
  Object.defineProperty(Module.prototype, 'loaded', {
    configurable: true,
    get: () => false,
    set(this: Module, value: boolean) {
      if (!value) return;
      Object.defineProperty(this, 'loaded', { value, writable: true, enumerable: true, configurable: true });
      for (const [pattern, notify] of watchers) if (pattern.test(this.filename)) harmlessly(() => notify(this));
    },
  });
}

/** The file that Node was started on, if it is one of the checkout's own. */
export function ownMainFile(): string | undefined {
  const [, main] = process.argv;
  const file = main?.startsWith('/') ? harmlessly(() => relative(load.resolve(main))) : undefined;
  return file && isOwn(file) ? file : undefined;
}
