import fs from 'node:fs';
import path from 'node:path';
import type { TestStatus } from '@countersign/proof/report';
import { PROBES } from '../layout';
import { startRunner } from '../lineage';
import { harmlessly, observe, relative, settings, took } from '../run';
import { startCoverage } from './coverage/watch';
import { load } from './loading';
import { noteFailure, shouldRun, wantedIn } from './narrowing';
import { noteRead } from './reads';
import { callSites } from './stack';

export interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  filepath?: string;
  tasks?: Task[];
  result?: { state: string; duration?: number; errors?: { message?: string }[] };
}

type File = Task & Partial<Record<'prepareDuration' | 'environmentLoad' | 'setupDuration' | 'collectDuration', number>>;

interface Isolation {
  isolate?: boolean;
  singleFork?: boolean;
  singleThread?: boolean;
}

interface ModuleGraph {
  idToModuleMap: Map<string, { file: string | null; importers: Set<{ file: string | null }> }>;
}

interface Server {
  moduleGraph: ModuleGraph;
  environments?: Record<string, { moduleGraph: ModuleGraph }>;
}

interface Project {
  config: Isolation & {
    mode: string;
    pool: string;
    poolOptions?: Record<string, Isolation | undefined>;
    bail?: number;
    testNamePattern?: RegExp;
    coverage: { enabled: boolean };
    passWithNoTests?: boolean;
    setupFiles: string[];
    globalSetup?: string[];
    browser?: Isolation & { enabled?: boolean };
  };
  vite?: Server;
  server: Server;
}

/** Before Vitest 3, a file to run is a pair of its project and its path. */
type Specification = { moduleId?: string; pool?: string; 1: string };
const unitOf = (file: Specification): string => relative(file.moduleId ?? file[1]);

interface Vitest extends Project {
  projects: Project[];
  state: { getFiles(): File[] };
  runFiles(files: Specification[], ...rest: unknown[]): Promise<unknown>;
}

const SET_UP = `${PROBES}/vitest-set-up.mjs`;
const NODE_POOL = /^(?:forks|threads|vmForks|vmThreads)$/;
const errorsOf = (task: Task): string => task.result?.errors?.map(({ message }) => message).join('\n') ?? '';

function statusOf(task: Task): TestStatus {
  if (task.result?.state === 'pass') return task.fails ? 'skipped' : 'passed';
  if (task.result?.state !== 'fail') return 'skipped';
  return task.fails && errorsOf(task) === 'Expect test to fail' ? 'passed' : 'failed';
}

function reportSuite(unit: string, suite: Task, titles: string[]): void {
  if (errorsOf(suite)) observe({ kind: 'broken', unit, message: errorsOf(suite) });
  for (const task of suite.tasks ?? []) {
    const names = [...titles, task.name];
    if (task.tasks) reportSuite(unit, task, names);
    else observe({ kind: 'test', unit, name: names.join(' > '), status: statusOf(task), message: errorsOf(task) });
    if (!task.tasks && statusOf(task) === 'failed') noteFailure();
  }
}

function reportFile(file: File): void {
  const { filepath = '', prepareDuration = 0, environmentLoad = 0, setupDuration = 0, collectDuration = 0 } = file;
  reportSuite(relative(filepath), file, []);
  took(
    relative(filepath),
    prepareDuration + environmentLoad + setupDuration + collectDuration + (file.result?.duration ?? 0),
  );
}

/** Before Vitest 4 each pool has its own settings for this. Nothing is known of a pool that is not Vitest's. */
const isolates = ({ config }: Project): boolean =>
  NODE_POOL.test(config.pool) &&
  [config, config.browser?.enabled ? config.browser : {}, ...Object.values(config.poolOptions ?? {})].every(
    (each) => each?.isolate !== false && !each?.singleFork && !each?.singleThread,
  );

/** Vite opens imported data itself, far from the file that asked for it. */
function reportImportedData(project: Project): void {
  const server = project.vite ?? project.server;
  for (const { moduleGraph } of Object.values(server.environments ?? { server })) {
    for (const { file, importers } of moduleGraph.idToModuleMap.values()) {
      for (const { file: by } of importers) {
        if (file?.startsWith('/') && by?.startsWith('/')) noteRead(relative(file), relative(by));
      }
    }
  }
}

/** One pattern serves all files, and the project's own still holds. Vitest's versions join titles differently. */
function withWantedNames(own: RegExp | undefined): RegExp | undefined {
  const names = [...new Set(settings.only?.map(({ unit }) => unit))].map(wantedIn);
  if (names.length === 0 || names.includes(undefined)) return own;
  const wanted = names.flat().join('|').replaceAll(' > ', '(?: > | )?');
  return new RegExp(`^(?=[^]*?(?:${own?.source ?? ''}))[^]*?(?:${wanted})$`, own?.flags);
}

/** Under `bail` a file's types are not checked if it also runs, since broken code is asked only what tests notice. */
function choose(files: Specification[]): Specification[] {
  const chosen = files.filter((file) => shouldRun(unitOf(file)));
  const running = new Set(chosen.filter(({ pool }) => pool !== 'typescript').map(unitOf));
  return chosen.filter((file) => !(settings.bail && file.pool === 'typescript' && running.has(unitOf(file))));
}

/** Nobody reads the coverage of a narrowed run. The provider's field has been renamed. */
function dropCoverage(vitest: Vitest): void {
  for (const { config } of [vitest, ...vitest.projects]) config.coverage.enabled = false;
  for (const field of ['coverageProvider', '_coverageProvider']) Reflect.set(vitest, field, null);
}

function prepare({ config }: Project): void {
  config.bail = Number(!!settings.bail);
  config.testNamePattern = harmlessly(() => withWantedNames(config.testNamePattern)) ?? config.testNamePattern;
  if (settings.only || settings.bail) config.passWithNoTests = true;
  const testsInNode = config.mode !== 'benchmark' && !config.browser?.enabled && NODE_POOL.test(config.pool);
  // Ours goes first, since the project's may mock what it imports.
  if (testsInNode && (settings.canary || settings.watch))
    config.setupFiles = [...new Set([SET_UP, ...config.setupFiles])];
  // It runs in this process, and may serve the tests from here.
  if (config.globalSetup?.length) startCoverage();
}

function watchRuns(prototype: Vitest): void {
  const { runFiles } = prototype;
  prototype.runFiles = function (files, ...rest) {
    const finish = startRunner('Vitest', { isolated: harmlessly(() => [this, ...this.projects].every(isolates)) });
    if (!finish) return runFiles.call(this, files, ...rest);
    harmlessly(() => [this, ...this.projects].forEach(prepare));
    if (settings.only) harmlessly(() => dropCoverage(this));
    return runFiles.call(this, choose(files), ...rest).finally(() => {
      harmlessly(() => this.state.getFiles().forEach(reportFile));
      harmlessly(() => this.projects.forEach(reportImportedData));
      finish();
    });
  };
}

/** Vitest exports its main class only from a chunk. That is loaded long before Vitest has its server up and can run. */
async function attach(home: string): Promise<void> {
  const folder = `${home}/dist/chunks`;
  for (const chunk of fs.readdirSync(folder).filter((name) => name.startsWith('cli-api'))) {
    const exported = Object.values(await import(`${folder}/${chunk}`)) as { prototype?: Vitest }[];
    for (const each of exported) if (each?.prototype?.runFiles) watchRuns(each.prototype);
  }
}

/** Before Vitest 3 nothing exports the class, so its one instance is caught as the constructor sets its `mode`. */
function attachToOlder(): void {
  Object.defineProperty(Object.prototype, 'mode', {
    configurable: true,
    set(this: Partial<Vitest>, value: unknown) {
      Reflect.defineProperty(this, 'mode', { value, writable: true, enumerable: true, configurable: true });
      if (!this.runFiles) return;
      Reflect.deleteProperty(Object.prototype, 'mode');
      watchRuns(Object.getPrototypeOf(this) as Vitest);
    },
  });
}

function isOlderVitest(program: string): boolean {
  if (!/\/vitest(?:\.mjs)?$/.test(program)) return false;
  const { name, version } = load(`${path.dirname(fs.realpathSync(program))}/package.json`);
  return name === 'vitest' && parseInt(version) < 3;
}

/** Vitest shows itself by listening to the process, whether its own command started it or another tool did. */
export function watchVitest(): void {
  if (harmlessly(() => isOlderVitest(process.argv[1] ?? ''))) return attachToOlder();
  process.on('newListener', function listener(event: string) {
    if (event !== 'unhandledRejection' && event !== 'SIGINT') return;
    const files = harmlessly(callSites)?.map((site) => site.getFileName()) ?? [];
    const [, home] = /^file:\/\/(.*\/vitest)\/dist\/\w+\/cli-api/m.exec(files.join('\n')) ?? [];
    if (!home) return;
    process.off('newListener', listener);
    attach(decodeURIComponent(home)).catch(() => {});
  });
}
