import { harmlessly, observe, settings } from '../run';
import { failUnlessDisarmed } from './falsehoods';
import type { Environment, Runtime } from './jest-canary';
import { isWanted } from './narrowing';

interface Spec {
  description: unknown;
  disabled?: boolean;
  beforeAndAfterFns(): { befores: unknown[]; afters: unknown[] };
  onStart(): void;
  onException(error: unknown): void;
  resultCallback(result: { status: string }): void;
  execute(done: () => void, enabled: boolean): void;
}

interface Suite {
  description: unknown;
  children: (Spec | Suite)[];
}

interface Env {
  topSuite(): Suite;
  execute(...args: unknown[]): unknown;
}

const specsIn = ({ children }: Suite, titles: string[] = []): [Spec, string[]][] =>
  children.flatMap((child) => {
    const line = [...titles, String(child.description)];
    return 'children' in child ? specsIn(child, line) : [[child, line]];
  });

function afterSpec(spec: Spec, listen: (status: string) => void): void {
  const { resultCallback } = spec;
  spec.resultCallback = (result) => {
    resultCallback.call(spec, result);
    listen(result.status);
  };
}

/** Skips the tests that are not wanted and, under `bail`, those after a failure. */
function narrow(unit: string, top: Suite): void {
  const specs = specsIn(top);
  for (const [spec, titles] of specs) {
    if (!isWanted(unit, titles)) spec.disabled = true;
    afterSpec(spec, (status) => {
      if (settings.bail && status === 'failed') for (const [other] of specs) other.disabled = true;
    });
  }
}

/** Any code can add a reporter that wipes out a test's failures, and no reporter hears of the canary. */
function watchForWipedFailures(unit: string, top: Suite): void {
  for (const [spec] of specsIn(top)) {
    const { onException } = spec;
    let hasThrown = false;
    spec.onException = (error) => {
      hasThrown = true;
      onException.call(spec, error);
    };
    afterSpec(spec, (status) => {
      if (hasThrown && status === 'passed') observe({ kind: 'canary', unit, status });
    });
  }
}

/** Declares the canary as the file's last test. It sets off none of the project's hooks, and is in no result. */
function plant(name: string, unit: string, { global }: Environment, top: Suite): void {
  const declared = top.children.length;
  global.test?.(name, () => failUnlessDisarmed(...[global.expect ?? []].flat()));
  const [canary] = specsIn({ ...top, children: top.children.slice(declared) })[0] ?? [];
  if (!canary) return;
  const { execute } = canary;
  // While it is disabled, it makes no `beforeAll` run in a file whose tests are all skipped.
  canary.disabled = true;
  canary.execute = (done) => execute.call(Object.assign(canary, { disabled: false }), done, true);
  canary.beforeAndAfterFns = () => ({ befores: [], afters: [] });
  canary.onStart = () => {};
  canary.resultCallback = ({ status }) =>
    observe({ kind: 'canary', unit, status: status === 'failed' || status === 'passed' ? status : 'skipped' });
}

/** Attaches to jest-jasmine2, which ran Jest's files of tests by default up to version 26. */
export function attachToJasmine(unit: string, environment: Environment, runtime: Runtime): void {
  const { requireInternalModule } = runtime;
  // The file's Jasmine is made between two of these calls, before any of its tests are declared.
  runtime.requireInternalModule = (...args) => {
    const env = (environment.global as { jasmine?: { getEnv(): Env } }).jasmine?.getEnv();
    if (env) {
      runtime.requireInternalModule = requireInternalModule;
      const { execute } = env;
      env.execute = (...given) => {
        const { byName, bail, canary } = settings;
        if (byName || bail) harmlessly(() => narrow(unit, env.topSuite()));
        if (canary) harmlessly(() => watchForWipedFailures(unit, env.topSuite()));
        if (canary) harmlessly(() => plant(canary, unit, environment, env.topSuite()));
        return execute.apply(env, given);
      };
    }
    return requireInternalModule.apply(runtime, args);
  };
}
