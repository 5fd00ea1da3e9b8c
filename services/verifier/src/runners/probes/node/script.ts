import { enclosingRunner, hasHostedRunner } from '../lineage';
import { harmlessly, observe, settings } from '../run';
import { isDisarmed } from './falsehoods';
import { ownMainFile } from './loading';
import { ownCallers } from './stack';

/** What stands for the path of a script that is given as an argument or as input. script.py has the same. */
const INLINE = 'an inline script';

/** A script that no runner runs gives no results, but it can still be ended early or lose its assertions. */
export function watchScript(): void {
  const isInline =
    (process.argv[1] ?? '-') === '-' || process.execArgv.some((arg) => /^(?:-p?e|-p|--eval|--print)\b/.test(arg));
  const script = isInline ? INLINE : ownMainFile();
  if (!script || enclosingRunner()) return;

  process.on('exit', () => {
    if (hasHostedRunner() || !settings.canary || !harmlessly(isDisarmed)) return;
    observe({ kind: 'canary', unit: script, status: 'passed' });
  });

  const noteExit = (): void => {
    const callers = ownCallers(INLINE);
    const [innermost] = callers;
    if (!innermost || innermost.file === script) return;
    // A file that calls another to do the exiting while it loads is the one that ends the script.
    const { file: by, loading } = callers.find((caller) => caller.loading && caller.file !== script) ?? innermost;
    observe({ kind: 'exited', script, by, loading });
  };

  // `process.exit` ends in this call, once the listeners have had their say about the code.
  const host = process as unknown as { reallyExit(code?: number): never };
  const { reallyExit } = host;
  host.reallyExit = (code) => {
    if (!Number(code ?? 0) && !hasHostedRunner()) harmlessly(noteExit);
    return reallyExit.call(process, code);
  };
}
