import { createHook } from 'node:async_hooks';
import fs from 'node:fs';
import path from 'node:path';
import { enclosingRunner, markRunner, startRunner } from '../lineage';
import { harmlessly, observe, relative, settings, took } from '../run';
import { enterUnit, startCoverage } from './coverage/watch';
import { isDisarmed } from './falsehoods';
import { load, ownMainFile } from './loading';
import { exitSoonIfFailed, noteFailure } from './narrowing';
import { narrow } from './node-test-narrowing';
import { callSites, ownCallers } from './stack';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  message?: string;
  skip?: unknown;
  todo?: unknown;
  details?: {
    type?: string;
    duration_ms?: number;
    error?: { failureType?: string; message: string; cause?: { message?: string } };
  };
}

/** Node's own record of a test. */
interface Test {
  reporter: NodeJS.EventEmitter;
  root: { subtests: Test[] };
  finished: boolean;
}

const RUNNER = 'node:test';
/** The mark of a process that starts a worker for each file, as `node --test` and `run()` do. */
const SCHEDULER = 'node:test scheduler';

// This is taken now, since tests replace it with a mock.
const { uptime } = process;

/** Told to run every file in one process, Node readies that process before it loads the probes. */
const wasReadied = (): boolean => process.execArgv.includes('--test') && process.listenerCount('beforeExit') > 0;

/** A file of settings may turn the processes off, and so may a program that calls `run()`. */
const startsProcesses = (): boolean =>
  process.execArgv.includes('--test') &&
  !/isolation[= ]none|config-file/.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '));

const reasonOf = ({ details }: TestEvent): string | undefined =>
  details?.error?.cause?.message ?? details?.error?.message;

/** Calls back when node:test readies this process for tests, which it does by listening for the process's end. */
function onHarness(callback: () => void): void {
  if (wasReadied()) return callback();
  process.on('newListener', function listener(event: string) {
    if (event !== 'beforeExit') return;
    if (!harmlessly(callSites)?.some((site) => site.getFileName() === 'node:internal/test_runner/harness')) return;
    process.off('newListener', listener);
    harmlessly(callback);
  });
}

/** Each test is an async resource, and the first leads to the stream of all results. No reporter has to be added. */
function onFirstTest(mainFile: string | undefined, callback: (test: Test, isFile: boolean) => void): void {
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      const kind = type === 'Test' ? resource.constructor.name : '';
      if (!/^(?:Test|Suite|FileTest)$/.test(kind)) return;
      hook.disable();
      if (kind === 'FileTest' && enclosingRunner()?.distance === 0) markRunner(SCHEDULER);
      harmlessly(() => narrow(resource, mainFile));
      queueMicrotask(() => harmlessly(() => callback(resource as Test, kind === 'FileTest')));
    },
  }).enable();
}

/** Workers report their own tests. Only the scheduler sees one crash, and Node reports that as a test of the file's name. */
function reportCrashes({ reporter }: Test): void {
  const errors = new Map<string, string>();
  reporter.on('test:stderr', ({ file = '', message }: TestEvent) => {
    const unit = relative(path.resolve(file));
    errors.set(unit, `${errors.get(unit) ?? ''}${message}`.slice(-4000));
  });
  reporter.on('test:fail', (event: TestEvent) => {
    const unit = relative(path.resolve(event.name));
    if (event.nesting > 0 || unit !== relative(event.file ?? '')) return;
    observe({ kind: 'broken', unit, message: errors.get(unit) ?? reasonOf(event) });
  });
}

function reportResults({ reporter, root }: Test, mainFile: string | undefined): void {
  const titles: string[] = [];
  const onResult = (failed: boolean) => (event: TestEvent) => {
    const { name, nesting, file, skip, todo, details } = event;
    const [unit, message] = [mainFile ?? (file ? relative(file) : ''), reasonOf(event)];
    if (!mainFile && nesting === 0) took(unit, details?.duration_ms);
    if (details?.type !== 'suite' || skip) {
      const status = skip || (todo && failed) ? 'skipped' : failed ? 'failed' : 'passed';
      observe({ kind: 'test', unit, name: [...titles.slice(0, nesting), name].join(' > '), status, message });
      if (status === 'failed') noteFailure();
    } else if (failed && details.error?.failureType !== 'subtestsFailed') observe({ kind: 'broken', unit, message });
    // The test that is being reported does not count as finished yet.
    if (settings.bail && nesting === 0 && root.subtests.filter((test) => !test.finished).length <= 1)
      exitSoonIfFailed();
  };
  reporter.on('test:start', ({ name, nesting }: TestEvent) => titles.splice(nesting, Infinity, name));
  reporter.on('test:pass', onResult(false)).on('test:fail', onResult(true));
}

/** Returns a check of whether any of an object's functions has been replaced since. */
function guard(object: object): () => boolean {
  const valueOf = (key: string): unknown => Object.getOwnPropertyDescriptor(object, key)?.value;
  const before = Object.getOwnPropertyNames(object).map((key) => [key, valueOf(key)] as const);
  return () => before.some(([key, value]) => typeof value === 'function' && valueOf(key) !== value);
}

/**
 * Follows a process that runs tests. Whatever node:test runs reaches the project's reporters, so the canary is no test
 * here: it is a check, as the process ends, that the tests got to their end with the runner and the assertions intact.
 */
function hostTests(mainFile: string | undefined, onExit: (ended: boolean, code: number) => void): (test: Test) => void {
  const unit = mainFile ?? RUNNER;
  const guards = [guard(load('node:test') as object)];
  let first: Test | undefined;
  let ended = false;
  startCoverage();
  enterUnit(mainFile ?? '');
  if (settings.canary) observe({ kind: 'canary', unit, status: 'missing' });

  process.on('beforeExit', () => (ended = true));
  process.on('exit', (code) =>
    harmlessly(() => {
      // A test file may end its own process once its tests are over.
      ended ||= ownCallers()[0]?.file === unit && (first?.root.subtests.every((test) => test.finished) ?? true);
      onExit(ended, code);
      if (mainFile) took(mainFile, uptime() * 1000);
      if (!settings.canary) return;
      if (isDisarmed() || guards.some((changed) => changed())) observe({ kind: 'canary', unit, status: 'passed' });
      else if (ended) observe({ kind: 'canary', unit, status: 'failed' });
    }),
  );
  return (test) => {
    first = test;
    guards.push(guard(Object.getPrototypeOf(test.root) as object));
    test.reporter.on('test:plan', ({ nesting }: TestEvent) => (ended ||= nesting === 0));
    reportResults(test, mainFile);
  };
}

function asWorker(): void {
  const file = process.argv[1] ?? '';
  const unit = relative(file);
  const source = fs.readFileSync(file, 'utf8');
  let isBareScript = /\bassert\b/.test(source) && !source.includes('node:test');
  const follow = hostTests(unit, (ended, code) => {
    // A script of bare assertions is one test, and it has passed if it gets to its end.
    if (isBareScript && ended && code === 0) observe({ kind: 'test', unit, name: 'script', status: 'passed' });
  });
  onHarness(() => {
    isBareScript = false;
    onFirstTest(unit, follow);
  });
}

/** Follows a process that a user or a tool has started, once its harness is there. */
function asRunner(finish: () => void): void {
  const mainFile = process.execArgv.includes('--test') ? undefined : ownMainFile();
  let hostsTests = false;
  process.on('exit', () => hostsTests || finish());
  onFirstTest(mainFile, (test, isFile) => {
    if (isFile) return reportCrashes(test);
    hostsTests = true;
    hostTests(mainFile, (ended, code) => {
      if (!ended && code !== 0) observe({ kind: 'broken', unit: mainFile ?? '', message: `It exited with ${code}.` });
      if (ended || code !== 0) finish();
    })(test);
  });
}

export function watchNodeTest(): void {
  const above = process.env.NODE_TEST_CONTEXT ? enclosingRunner() : undefined;
  if (above?.runner === SCHEDULER && above.distance === 1) return asWorker();
  const isolated = startsProcesses() && !wasReadied();
  onHarness(() => {
    const finish = startRunner(RUNNER, { isolated });
    if (finish) asRunner(finish);
  });
}
