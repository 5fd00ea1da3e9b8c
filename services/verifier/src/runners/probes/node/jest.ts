import type { TestStatus } from '@countersign/proof/report';
import { startRunner } from '../lineage';
import { harmlessly, isOwn, observe, relative, settings, took } from '../run';
import { startCoverage } from './coverage/watch';
import { keepJestCache, noteTransformInput } from './jest-cache';
import { attachToCircus, withProbe } from './jest-file';
import { attachToJasmine } from './jest-jasmine';
import { afterLoading } from './loading';
import { exitSoonIfFailed, hasBailed, noteFailure, shouldRun } from './narrowing';
import { noteRead } from './reads';

interface CaseResult {
  title: string;
  ancestorTitles: string[];
  status: string;
  failing?: boolean;
  failureMessages: string[];
}

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  failureMessage?: string | null;
  testResults: CaseResult[];
  perfStats: { start: number; end: number; loadTestEnvironmentStart?: number };
}

interface Context {
  config: { transform?: [pattern: string, transformer: string][] };
}

interface Scheduler {
  addReporter(reporter: object): void;
  scheduleTests(tests: { path: string; context: Context }[], ...rest: unknown[]): Promise<unknown>;
  _bailIfNeeded(contexts: unknown, results: unknown, watcher: { setState(state: object): unknown }): Promise<void>;
  _globalConfig: object;
  _dispatcher: { _reporters: object[] };
}

interface Resolver {
  getMockModule(from: string, name: string, ...rest: unknown[]): unknown;
  resolveModule(from: string, name: string): string;
}

function statusOf({ status, failing, failureMessages }: CaseResult): TestStatus {
  if (status === 'passed') return failing ? 'skipped' : 'passed';
  if (status !== 'failed') return 'skipped';
  const passedUnexpectedly = /^(?:Error: )?Failing test passed even though it was supposed to fail/;
  return failureMessages.length === 1 && passedUnexpectedly.test(failureMessages[0] ?? '') ? 'passed' : 'failed';
}

function onTestResult(_test: unknown, file: FileResult): void {
  const unit = relative(file.testFilePath);
  const { start, end, loadTestEnvironmentStart } = file.perfStats;
  took(unit, end - (loadTestEnvironmentStart || start));
  if (file.testExecError) observe({ kind: 'broken', unit, message: file.failureMessage ?? '' });
  for (const test of file.testResults) {
    const name = [...test.ancestorTitles, test.title].join(' > ');
    observe({ kind: 'test', unit, name, status: statusOf(test), message: test.failureMessages.join('\n') });
    if (statusOf(test) === 'failed') noteFailure();
  }
}

/** Nobody reads the coverage of a narrowed run. Its reporter may be there already. */
function dropCoverage(scheduler: Scheduler): void {
  scheduler._globalConfig = { ...scheduler._globalConfig, collectCoverage: false };
  const { _dispatcher: dispatcher } = scheduler;
  dispatcher._reporters = dispatcher._reporters.filter(({ constructor }) => constructor.name !== 'CoverageReporter');
}

function watchScheduler(prototype: Scheduler): void {
  const { scheduleTests } = prototype;
  prototype.scheduleTests = function (tests, ...rest) {
    harmlessly(() => {
      for (const { config } of new Set(tests.map(({ context }) => context)))
        for (const [, transformer] of config.transform ?? []) noteTransformInput(transformer);
    });
    const finish = startRunner('Jest', { isolated: true });
    if (!finish) return scheduleTests.call(this, tests, ...rest);
    this.addReporter({ onTestResult });
    // Jest's own way to bail ends the process on the spot.
    this._bailIfNeeded = async (_contexts, _results, watcher) => {
      if (hasBailed()) await watcher.setState({ interrupted: true });
    };
    if (settings.only) harmlessly(() => dropCoverage(this));
    const chosen = tests.filter((test) => shouldRun(relative(test.path)));
    return scheduleTests
      .call(this, chosen, ...rest)
      .finally(finish)
      .finally(exitSoonIfFailed);
  };
}

/** Jest opens a required data file once, whoever else requires it, but it looks for a mock of it each time. */
function watchRequires(prototype: Resolver): void {
  const { getMockModule } = prototype;
  prototype.getMockModule = function (from, name, ...rest) {
    if (isOwn(relative(from))) harmlessly(() => noteRead(relative(this.resolveModule(from, name)), relative(from)));
    return getMockModule.call(this, from, name, ...rest);
  };
}

/** Attaches to Jest's own modules as they load, so that it matters neither what starts Jest nor how it is configured. */
export function watchJest(): void {
  keepJestCache();
  afterLoading(/\/@jest\/core\/build\/(?:index|jest)\.js$/, ({ exports }) => {
    // The scheduler's class is not exported, but an idle instance leads to it.
    const idle = exports.createTestScheduler({ reporters: [] }, {}) as Promise<Scheduler>;
    idle.then((scheduler) => watchScheduler(Object.getPrototypeOf(scheduler) as Scheduler)).catch(() => {});
  });
  // Up to version 26 it is, and up to version 23 it lies in jest-cli.
  afterLoading(/\/(?:@jest\/core|jest-cli)\/build\/(?:TestScheduler|test_scheduler)\.js$/, ({ exports }) =>
    watchScheduler(exports.default.prototype),
  );
  afterLoading(/\/jest-resolve\/build\/index\.js$/, ({ exports }) =>
    watchRequires((exports.default ?? exports).prototype),
  );
  for (const [file, attach] of [
    [/\/jest-circus\/(?:build\/)?runner\.js$/, attachToCircus],
    [/\/jest-jasmine2\/build\/index\.js$/, attachToJasmine],
  ] as const) {
    afterLoading(file, (module) => {
      startCoverage();
      module.exports = withProbe(module.exports.default ?? module.exports, attach);
    });
  }
}
