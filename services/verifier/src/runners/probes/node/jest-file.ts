import { enclosingRunner } from '../lineage';
import { relative, settings } from '../run';
import { enterUnit } from './coverage/watch';
import { type Block, type Entry, type Environment, plant, type Runtime } from './jest-canary';
import { isWanted } from './narrowing';

type Send = (name: string, args: [string, { title?: string }]) => void;
/** What jest-circus and jest-jasmine2 export: it runs one test file. */
type RunFile = (...args: [unknown, unknown, Environment, Runtime, path: string, Send?]) => Promise<unknown>;

function servesReportingJest(): boolean {
  const above = enclosingRunner();
  const isWorker = /\/jest-worker\//.test(process.argv[1] ?? '');
  return above?.runner === 'Jest' && above.distance <= Number(isWorker);
}

const testsIn = ({ children }: Block): Entry[] =>
  children.flatMap((each) => ('children' in each ? testsIn(each) : each));
/** From the outermost `describe` inwards, without the block that stands for the file. */
const lineOf = (entry: Entry | Block): (Entry | Block)[] => (entry.parent ? [...lineOf(entry.parent), entry] : []);

/** Skips the tests that are not wanted and, under `bail`, those after a failure that Jest will not try again. */
function narrow(unit: string, environment: Environment): void {
  const { handleTestEvent } = environment;
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    const skip = (isLeftOut: (each: Entry) => boolean): void => {
      for (const each of testsIn(state.rootDescribeBlock)) if (!each.status && isLeftOut(each)) each.mode = 'skip';
    };
    if (name === 'run_start')
      skip(
        (each) =>
          !isWanted(
            unit,
            lineOf(each).map((part) => part.name),
          ),
      );
    if (name === 'test_done' && settings.bail && test?.errors.length) {
      const isRetried = [state.rootDescribeBlock, ...lineOf(test)].some((each) =>
        state.describeRetryOptions?.has(each as Block),
      );
      if (!isRetried && !Reflect.get(environment.global, Symbol.for('RETRY_TIMES')))
        skip((each) => each.name !== settings.canary);
    }
    return handleTestEvent?.call(environment, event, state);
  };
}

export function attachToCircus(unit: string, environment: Environment, runtime: Runtime): void {
  if (settings.byName || settings.bail) narrow(unit, environment);
  if (settings.canary) plant(settings.canary, unit, environment, runtime);
}

/** Does the probe's work where a test file runs, which is in Jest's own process or in a worker. */
export const withProbe =
  (runFile: RunFile, attach: typeof attachToCircus): RunFile =>
  (globalConfig, config, environment, runtime, path, send) => {
    if (!servesReportingJest()) return runFile(globalConfig, config, environment, runtime, path, send);
    const [unit, { canary }] = [relative(path), settings];
    // The tests have a copy of the variables.
    enterUnit(unit, environment.global.process?.env);
    attach(unit, environment, runtime);
    const sendOthers: Send = (name, args) =>
      canary && args[1]?.title?.includes(canary) ? undefined : send?.(name, args);
    // The next file's `setupFiles` run before it is known which that is.
    return runFile(globalConfig, config, environment, runtime, path, send && sendOthers).finally(() => enterUnit(''));
  };
