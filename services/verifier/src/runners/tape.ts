import { onEachScript } from './each-script';
import type { TestStatus } from '@countersign/proof/report';
import type { ProbeKit, Runner } from './runner';

interface TapeTest extends NodeJS.EventEmitter {
  name: string;
  _progeny?: unknown[];
  _skip?: boolean;
}

interface Assertion {
  ok: boolean;
  name: string;
  skip?: unknown;
  todo?: unknown;
  actual?: unknown;
  expected?: unknown;
}

/** tape prints TAP, but so can the code under test, and a pipe may reword it. This listens to the tests themselves. */
function attach(kit: ProbeKit): void {
  const { prototype } = kit.load('node:events') as typeof import('node:events');
  const results = new Map<TapeTest, { status: TestStatus; message: string }>();
  let finished = false;

  function onEvent(test: TapeTest, type: unknown, assertion: Assertion | string): void {
    if (type === 'prerun') kit.enter();
    const result = results.get(test) ?? { status: test._skip ? 'skipped' : 'passed', message: '' };
    results.set(test, result);
    if (type !== 'result' || typeof assertion === 'string' || result.status === 'failed') return;
    if (assertion.skip || (assertion.todo && !assertion.ok)) result.status = 'skipped';
    else if (!assertion.ok) {
      const { inspect } = kit.load('node:util') as typeof import('node:util');
      const message = `${assertion.name}: expected ${inspect(assertion.expected)}, got ${inspect(assertion.actual)}`;
      results.set(test, { status: 'failed', message });
    }
  }

  const { emit } = prototype;
  prototype.emit = function (this: TapeTest, type, ...args): boolean {
    if (this._progeny && this.name !== kit.canary) onEvent(this, type, (args as unknown[])[0] as Assertion);
    if (type === 'done' && this.constructor.name === 'Results') finished = true;
    return emit.call(this, type, ...args);
  };

  function canaryFails(path: string): boolean {
    const Test = kit.load(path) as new (name: string) => TapeTest & Record<string, (...args: unknown[]) => void>;
    const test = new Test(kit.canary);
    let failures = 0;
    test.on('result', ({ ok }: Assertion) => (failures += Number(!ok)));
    const unequal = ['equal', 'equals', 'strictEqual', 'is', 'deepEqual', 'same', 'looseEqual'];
    for (const method of unequal) test[method]?.(1, 2);
    test.notEqual?.(1, 1);
    test.ok?.(false);
    test.notOk?.(true);
    return failures === unequal.length + 3;
  }

  let crash: Error | undefined;
  process.on('uncaughtExceptionMonitor', (error) => (crash = error));
  process.on('exit', () => {
    const path = Object.keys(kit.load.cache).find((loaded) => loaded.endsWith('/tape/lib/test.js'));
    if (!path || (results.size === 0 && !crash && !/\/tape$/.test(process.argv[1] ?? ''))) return;
    kit.observe({ kind: 'started', runner: 'tape' });
    for (const [{ name }, result] of results) kit.observe({ kind: 'test', unit: '', name, ...result });
    kit.observe({ kind: 'canary', unit: 'tape', status: canaryFails(path) ? 'failed' : 'passed' });
    if (crash && !finished) kit.observe({ kind: 'broken', unit: '', message: crash.stack });
    if (crash || finished) kit.observe({ kind: 'finished', runner: 'tape' });
  });
}

export const tape: Runner = {
  name: 'tape',
  startedBy: /tape/,
  javascript: { module: 'tape', command: (paths) => onEachScript('tape', paths) },
  preloads: [attach],
};
