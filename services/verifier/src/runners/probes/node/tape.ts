import type { Observation } from '@countersign/proof/report';
import { startRunner } from '../lineage';
import { harmlessly, isChosen, observe, settings } from '../run';
import { spendOn } from './clock';
import { enterUnit, startCoverage } from './coverage/watch';
import { afterLoading, load } from './loading';
import { exitSoonIfFailed, hasBailed, isWanted, noteFailure, wantedIn } from './narrowing';
import { ownCallers } from './stack';

type Result = Extract<Observation, { kind: 'test' }>;

interface Test extends NodeJS.EventEmitter {
  name: string;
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

type TestClass = new (name: string) => Test & Record<string, (...args: unknown[]) => void>;
type Results = NodeJS.EventEmitter & { push(test: Test): void };

function canaryFails(Test: TestClass, name: string): boolean {
  const test = new Test(name);
  let failures = 0;
  test.on('result', ({ ok }: Assertion) => (failures += Number(!ok)));
  const unequal = ['equal', 'equals', 'strictEqual', 'is', 'deepEqual', 'same', 'looseEqual'];
  for (const method of unequal) test[method]?.(1, 2);
  test.notEqual?.(1, 1);
  test.ok?.(false);
  test.notOk?.(true);
  return failures === unequal.length + 3;
}

function follow(test: Test, unit: string, results: Result[]): void {
  const result: Result = { kind: 'test', unit, name: test.name, status: 'passed' };
  test.once('prerun', () => {
    if (test._skip) result.status = 'skipped';
    results.push(result);
  });
  test.on('test', (subtest: Test) => follow(subtest, unit, results));
  test.on('result', (assertion: Assertion | string) => {
    if (typeof assertion === 'string' || result.status === 'failed') return;
    if (assertion.skip || (assertion.todo && !assertion.ok)) result.status = 'skipped';
    else if (!assertion.ok) {
      const { inspect } = load('node:util') as typeof import('node:util');
      result.status = 'failed';
      result.message = `${assertion.name}: expected ${inspect(assertion.expected)}, got ${inspect(assertion.actual)}`;
      noteFailure();
      exitSoonIfFailed();
    }
  });
}

/** A subtest's name does not tell its parent, so a unit in which one is wanted runs whole. */
function isNeeded(name: string, unit: string, declared: string[]): boolean {
  const isDeclared = (pattern: RegExp): boolean => declared.some((each) => pattern.test(each));
  return isWanted(unit, [name]) || !wantedIn(unit)?.every((wanted) => isDeclared(new RegExp(`^${wanted}$`)));
}

function attach(prototype: Results, testClass: () => TestClass): void {
  const finish = startRunner('tape');
  if (!finish) return;
  startCoverage();
  const results: Result[] = [];
  const harnesses = new Set<Results>();
  const namesByUnit = new Map<string, string[]>();
  let ended = false;
  let crash: Error | undefined;

  const { push } = prototype;
  prototype.push = function (test) {
    if (!harnesses.has(this)) harnesses.add(this.on('done', () => (ended = true)));
    const unit = harmlessly(ownCallers)?.[0]?.file ?? '';
    const names = namesByUnit.get(unit) ?? [];
    namesByUnit.set(unit, names);
    names.push(test.name);
    test.once('prerun', () => {
      enterUnit(unit);
      spendOn(isChosen(unit) ? unit : '');
      if (!isChosen(unit) || hasBailed() || !isNeeded(test.name, unit, names)) test._skip = true;
    });
    if (isChosen(unit)) follow(test, unit, results);
    push.call(this, test);
  };

  process.on('uncaughtExceptionMonitor', (error) => (crash = error));
  process.on('beforeExit', () => (ended ||= harnesses.size === 0));
  process.on('exit', () => {
    spendOn('');
    results.forEach(observe);
    const { canary } = settings;
    const fails = canary ? harmlessly(() => canaryFails(testClass(), canary)) : undefined;
    if (fails !== undefined) observe({ kind: 'canary', unit: 'tape', status: fails ? 'failed' : 'passed' });
    if (crash && !ended) observe({ kind: 'broken', unit: '', message: crash.stack });
    if (crash || ended || hasBailed()) finish();
  });
}

/** tape prints TAP, but so can the code under test, and a pipe may reword it. This listens to the tests themselves. */
export function watchTape(): void {
  afterLoading(/\/tape\/lib\/results\.js$/, (module) =>
    attach(module.exports.prototype as Results, () => module.require('./test.js') as TestClass),
  );
}
