import { enclosingRunner, hasHostedRunner } from '../lineage';
import { harmlessly, observe, settings } from '../run';
import { isDisarmed } from './falsehoods';
import { ownMainFile } from './loading';
import { ownCallers } from './stack';

/** A script that no runner runs gives no results, but it can still be ended early or lose its assertions. */
export function watchScript(): void {
  const script = ownMainFile();
  if (!script || enclosingRunner()) return;

  process.on('exit', () => {
    if (hasHostedRunner() || !settings.canary || !harmlessly(isDisarmed)) return;
    observe({ kind: 'canary', unit: script, status: 'passed' });
  });

  const noteExit = (): void => {
    const callers = ownCallers();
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
