import { harmlessly, observe } from '../run';
import { type Expect, failUnlessDisarmed } from './falsehoods';

export interface Block {
  name: string;
  parent?: Block;
  children: (Entry | Block)[];
  hooks: unknown[];
}

export interface Entry {
  name: string;
  parent: Block;
  mode?: string;
  status?: string;
  errors: unknown[];
}

interface State {
  rootDescribeBlock: Block;
  hasStarted: boolean;
  currentlyRunningTest: unknown;
  testNamePattern: unknown;
  describeRetryOptions?: WeakMap<Block, unknown>;
}

interface Globals {
  process?: NodeJS.Process;
  test?: (name: string, body: () => void) => void;
  expect?: Expect;
}

export interface Environment {
  global: Globals;
  handleTestEvent?(event: { name: string; test?: Entry }, state: State): unknown;
}

export interface Runtime {
  setGlobalsForRuntime(globals: Globals): void;
  requireInternalModule(...args: unknown[]): unknown;
}

/** Declares the canary as the file's last test, and takes it out again before Jest gathers the file's results. */
export function plant(name: string, unit: string, environment: Environment, runtime: Runtime): void {
  let imported: Globals = {};
  const { setGlobalsForRuntime } = runtime;
  runtime.setGlobalsForRuntime = (globals) => setGlobalsForRuntime.call(runtime, (imported = globals));
  let canary: Entry | undefined;
  let declaring = false;
  let pattern: unknown;

  function declare(state: State): Entry | undefined {
    const { hasStarted, currentlyRunningTest, rootDescribeBlock: root } = state;
    const { test = imported.test, expect } = environment.global;
    const expects = [...new Set([expect ?? [], imported.expect ?? []].flat())];
    Object.assign(state, { hasStarted: false, currentlyRunningTest: null });
    declaring = true;
    harmlessly(() => test?.(name, () => failUnlessDisarmed(...expects)));
    declaring = false;
    Object.assign(state, { hasStarted, currentlyRunningTest });
    const entry = root.children.find((child): child is Entry => child.name.includes(name));
    // Under a parent of its own, it sets off none of the project's hooks.
    return entry && Object.assign(entry, { mode: 'only', parent: { ...root, hooks: [] } });
  }

  const { handleTestEvent } = environment;
  environment.handleTestEvent = (event, state) => {
    if (declaring) return undefined;
    if (canary && event.test === canary) {
      if (event.name === 'test_start') [pattern, state.testNamePattern] = [state.testNamePattern, null];
      if (event.name === 'test_done') state.testNamePattern = pattern;
      return undefined;
    }
    // A file whose tests are all skipped gets none, since it would make the file's `beforeAll` run.
    if (event.name === 'test_done') canary ??= declare(state);
    if (event.name === 'run_finish' && canary) {
      const { children } = state.rootDescribeBlock;
      if (children.includes(canary)) children.splice(children.indexOf(canary), 1);
      const status = canary.errors.length > 0 ? 'failed' : canary.status === 'done' ? 'passed' : 'skipped';
      observe({ kind: 'canary', unit, status });
    }
    return handleTestEvent?.call(environment, event, state);
  };
}
