import fs from 'node:fs';
import path from 'node:path';
import { enclosingRunner, startRunner } from '../lineage';
import { harmlessly, isChosen, observe, relative, settings } from '../run';
import { spendOn } from './clock';
import { enterUnit, startCoverage } from './coverage/watch';
import { failUnlessDisarmed } from './falsehoods';
import { afterLoading } from './loading';
import { exitSoonIfFailed, isWanted, noteFailure, shouldRun } from './narrowing';

interface Runnable {
  type: string;
  file?: string;
  title: string;
  parent?: Runnable;
}

interface Suite extends NodeJS.EventEmitter {
  tests: Runnable[];
  suites: Suite[];
  addTest(test: Runnable): void;
  bail(bail: boolean): void;
}

interface Instance {
  suite: Suite;
  isWorker?: boolean;
  files: string[];
  options: { bail?: boolean; parallel?: boolean; file?: string[] };
  loadFiles(...args: unknown[]): void;
  loadFilesAsync(...args: unknown[]): Promise<void>;
  run(done?: (failures: number) => void): NodeJS.EventEmitter;
}

interface Mocha {
  prototype: Instance;
  Context: new () => object;
  Runner: new (suite: Suite) => NodeJS.EventEmitter & { run(done: () => void): void; dispose?(): void };
  Suite: new (title: string, context: object, isRoot: boolean) => Suite;
  Test: new (title: string, body: () => void) => Runnable;
}

const RUNNER = 'Mocha';
const STATUSES = { pass: 'passed', fail: 'failed', pending: 'skipped' } as const;
const unitOf = ({ file }: { file?: string }): string => (file ? relative(file) : '');

/** Mocha has its own method for this only since version 4. */
const titlesOf = ({ title, parent }: Runnable): string[] => (parent ? [...titlesOf(parent), title] : []);

const DECLARES_TESTS = /^\s*(?:describe|context|suite|it|specify|test)(?:\.\w+)?\s*\(/m;

/** Mocha loads helpers as it does tests, so only a file that is seen to be another unit is left out. */
function isLoaded(file: string, { options }: Instance): boolean {
  if (isChosen(relative(path.resolve(file))) || settings.loadAll) return true;
  const isSetUp = options.file?.some((each) => path.resolve(each) === path.resolve(file));
  return isSetUp || !DECLARES_TESTS.test(fs.readFileSync(file, 'utf8'));
}

const timed = new WeakSet<Suite>();

function prepareLoading(mocha: Instance): void {
  mocha.files = mocha.files.filter((file) => isLoaded(file, mocha));
  if (timed.has(mocha.suite)) return;
  timed.add(
    mocha.suite.on('pre-require', (_context, file) => spendOn(unitOf({ file }))).on('post-require', () => spendOn('')),
  );
}

function prepare(suite: Suite): void {
  suite.bail(!!settings.bail);
  suite.tests = suite.tests.filter((test) => shouldRun(unitOf(test)) && isWanted(unitOf(test), titlesOf(test)));
  suite.suites.forEach(prepare);
}

/** The canary goes through Mocha's own classes, but in a suite and a runner that no reporter or hook knows of. */
function runCanary({ Context, Runner, Suite, Test }: Mocha, name: string, done: () => void): void {
  const suite = new Suite('', new Context(), true);
  suite.addTest(new Test(name, () => failUnlessDisarmed()));
  const runner = new Runner(suite);
  for (const [event, status] of Object.entries(STATUSES)) {
    runner.on(event, () => observe({ kind: 'canary', unit: RUNNER, status }));
  }
  runner.run(() => {
    runner.dispose?.();
    done();
  });
}

/** What runs as the files load, or in a hook around them all, is for no unit in particular. */
function followUnits(runner: NodeJS.EventEmitter): NodeJS.EventEmitter {
  const enter = (testOrSuite: { file?: string }): void => [enterUnit, spendOn].forEach((to) => to(unitOf(testOrSuite)));
  return runner
    .on('suite', enter)
    .on('test', enter)
    .on('suite end', ({ parent }: { parent?: { file?: string } }) => enter(parent ?? {}));
}

function attach(mocha: Mocha): void {
  startCoverage();
  const { loadFiles, loadFilesAsync, run } = mocha.prototype;

  mocha.prototype.loadFilesAsync = function (...args) {
    const finish = startRunner(RUNNER);
    if (finish) harmlessly(() => prepareLoading(this));
    const loading = loadFilesAsync.apply(this, args);
    if (finish) {
      loading.then(finish, (error?: Error) => {
        observe({ kind: 'broken', unit: '', message: error?.stack });
        finish();
      });
    }
    return loading;
  };

  mocha.prototype.run = function (done) {
    const finish = startRunner(RUNNER);
    if (!finish && !(this.isWorker && enclosingRunner()?.distance === 1)) return run.call(this, done);
    harmlessly(() => prepare(this.suite));
    if (!finish) return followUnits(run.call(this, done));
    // Before version 7, and for a program that uses Mocha's classes, the files are loaded only now.
    harmlessly(() => prepareLoading(this));
    if (settings.only)
      this.loadFiles = (...args) => {
        loadFiles.apply(this, args);
        harmlessly(() => prepare(this.suite));
      };
    const { canary } = settings;
    if (this.options.bail || settings.bail) this.options.bail = !!settings.bail;
    if (this.options.parallel) this.files = this.files.filter((file) => shouldRun(relative(path.resolve(file))));
    const runner = run.call(this, (failures) => {
      if (canary) runCanary(mocha, canary, () => done?.(failures));
      else done?.(failures);
    });
    if (canary) observe({ kind: 'canary', unit: RUNNER, status: 'missing' });
    for (const [event, status] of Object.entries(STATUSES)) {
      runner.on(event, (test: Runnable, error?: Error) => {
        const [unit, message] = [unitOf(test), error?.message];
        if (test.type === 'hook') observe({ kind: 'broken', unit, message });
        else observe({ kind: 'test', unit, name: titlesOf(test).join(' > '), status, message });
      });
    }
    // The events of workers come here only once their file has ended.
    if (!this.options.parallel || runner.constructor.name === 'Runner') followUnits(runner);
    return runner.on('fail', noteFailure).once('end', finish).once('end', exitSoonIfFailed);
  };
}

export function watchMocha(): void {
  afterLoading(/\/mocha\/lib\/mocha\.c?js$/, ({ exports }) => attach(exports as Mocha));
}
