import { enclosingRunner } from '../lineage';
import { relative, settings } from '../run';
import { enterUnit } from './coverage/watch';
import { type Environment, plant, type Runtime } from './jest-canary';

type Send = (name: string, args: [string, { title?: string }]) => void;
/** What jest-circus exports: it runs one test file. */
type RunFile = (...args: [unknown, unknown, Environment, Runtime, path: string, Send?]) => Promise<unknown>;

function servesReportingJest(): boolean {
  const above = enclosingRunner();
  const isWorker = /\/jest-worker\//.test(process.argv[1] ?? '');
  return above?.runner === 'Jest' && above.distance <= Number(isWorker);
}

/** Does the probe's work where a test file runs, which is in Jest's own process or in a worker. */
export const withProbe =
  (runFile: RunFile): RunFile =>
  (globalConfig, config, environment, runtime, path, send) => {
    if (!servesReportingJest()) return runFile(globalConfig, config, environment, runtime, path, send);
    const [unit, { canary }] = [relative(path), settings];
    // The tests have a copy of the variables.
    enterUnit(unit, environment.global.process?.env);
    if (canary) plant(canary, unit, environment, runtime);
    const sendOthers: Send = (name, args) =>
      canary && args[1]?.title?.includes(canary) ? undefined : send?.(name, args);
    // The next file's `setupFiles` run before it is known which that is.
    return runFile(globalConfig, config, environment, runtime, path, send && sendOthers).finally(() => enterUnit(''));
  };
