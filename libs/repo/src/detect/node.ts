import { posix } from 'node:path';
import { asWord } from '../shell/quote';
import type { Checks } from './checks';
import { type Manager, managerOf } from './node-manager';
import {
  dependsOn,
  type Manifest,
  manifestIn,
  reachedFrom,
  type Scripts,
  scriptsOf,
  textFrom,
  watches,
  withoutWatching,
} from './node-scripts';
import type { ProjectFiles } from './project-files';

interface Project {
  files: ProjectFiles;
  manifest: Manifest;
  manager: Manager;
  scripts: Scripts;
  /** Those of the other packages, where the project is a workspace. */
  members: Scripts[];
}

/** A way to run one of the project's tasks. */
interface Task {
  command: string;
  /** The scripts that it leads to. */
  names: string[];
  /** What those run. */
  text: string;
}

// Of each list of scripts, the first that will do is taken.
const TESTS = ['test', 'test:ci', 'test:run', 'test:once', 'test:unit', 'tests', 'unit'];
const GENERATORS = ['generate', 'codegen', 'gen'];
const BUILDS = ['build', 'compile'];
const LINTS = ['lint:check', 'lint:ci', 'lint', 'check:lint', 'test:lint', 'eslint'];
const TYPES = 'typecheck type-check check-types check:types check:type test:types lint:types types tsc'.split(' ');

const REWRITES = /--(?:fix|write|apply)\b(?![-=](?:dry-run|false))|\bprettier\b[^&;|\n]* -w\b/;
const AVA_BEFORE_MORE = /(?<=^|\s)ava(?= [^&;|]*&&| ?&&)/;
const TEST_FILE = /(?:[._](?:test|spec)|(?:^|\/)(?:test|__tests__)\/.*)\.[cm]?[jt]sx?$/;
/** For a project without a script, by the package that it depends on. */
const RUNNERS = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha', '@playwright/test': 'playwright test' };

export function node(files: ProjectFiles): Checks | undefined {
  if (!files.has('package.json')) return undefined;
  const project = projectOf(files);
  const tests = testsOf(project);
  if (!tests) return undefined;
  const { name, setup, exec } = project.manager;
  const preparing = [GENERATORS, BUILDS].flatMap((names) => taskFor(project, names, (text) => !watches(text)) ?? []);
  const build = notAmong(preparing, tests).map(({ command }) => command);
  const checks: Checks = {
    name,
    setup,
    test: tests.command,
    otherTests: otherTestsOf(project, tests),
    build: build.join(' && ') || undefined,
    linters: lintersOf(project, tests),
  };
  if (!needsBrowsers(files, tests)) return checks;
  return { ...checks, setup: `${setup} && ${exec}playwright install`, otherwise: [{ setup, test: tests.command }] };
}

function projectOf(files: ProjectFiles): Project {
  const manifest = manifestIn(files, '.');
  const isWorkspace = Boolean(manifest.workspaces) || /^packages:/m.test(files.read('pnpm-workspace.yaml'));
  const members = (isWorkspace ? files.paths : [])
    .filter((path) => path.endsWith('/package.json'))
    .map((path) => scriptsOf(manifestIn(files, posix.dirname(path))));
  return { files, manifest, manager: managerOf(files, manifest), scripts: scriptsOf(manifest), members };
}

/** The task of the first of these names that is `fit`: a script at the top, or else one in the workspace's packages. */
function taskFor(project: Project, names: string[], isFit: (text: string) => boolean): Task | undefined {
  const { scripts, members, manager } = project;
  const describe = (command: string, reached: string[], holders: Scripts[]): Task => ({
    command,
    names: reached,
    text: holders.flatMap((each) => reached.map((name) => textFrom(each, name))).join('\n'),
  });
  const atTop = names
    .filter((name) => scripts.has(name))
    .map((name) => describe(manager.run(name), [...reachedFrom(scripts, name).keys()], [scripts, ...members]));
  const inMembers = names
    .filter((name) => !scripts.has(name) && members.some((each) => each.has(name)))
    .map((name) => describe(everywhere(project, name), [name], members));
  return [...atTop, ...inMembers].find(({ text }) => isFit(text));
}

/** A task runner knows what must be built before what. */
function everywhere({ files, manifest, manager }: Project, name: string): string {
  const isTurboTask = ['turbo.json', 'turbo.jsonc'].some((path) => files.read(path).includes(`"${name}"`));
  if (isTurboTask && dependsOn(manifest, 'turbo')) return `${manager.exec}turbo run ${name}`;
  if (files.has('nx.json') && dependsOn(manifest, 'nx')) return `${manager.exec}nx run-many -t ${name}`;
  return manager.runEverywhere(name);
}

function testsOf(project: Project): Task | undefined {
  const { files, manifest, manager, scripts } = project;
  const task = taskFor(project, TESTS, (text) => !watches(text));
  // No probe fits AVA, but it can print TAP.
  if (task && /(?:^|\s)ava(?: [^&;|]*)?$/.test(scripts.get(task.names[0] ?? '') ?? ''))
    return { ...task, command: `${task.command}${manager.name === 'npm' ? ' --' : ''} --tap` };
  const spelt = (text: string): string => `${files.has('.yarnrc.yml') ? 'yarn exec' : 'npx -c'} ${asWord(text)}`;
  // An argument reaches only a script's last command, so a script with AVA before that is spelt out.
  if (task?.names[0] === 'test' && AVA_BEFORE_MORE.test(scripts.get('test') ?? '')) {
    const text = ['pretest', 'test'].flatMap((name) => scripts.get(name) ?? []).join(' && ');
    return { ...task, command: spelt(text.replace(AVA_BEFORE_MORE, '$& --tap')) };
  }
  if (task) return task;

  const plain = (command: string): Task => ({ command, names: [], text: command });
  const once = ['pretest', 'test'].flatMap((name) => scripts.get(name) ?? []).map(withoutWatching);
  if (scripts.has('test') && !watches(textFrom(new Map(scripts).set('test', once.join(' && ')), 'test'))) {
    return plain(spelt(once.join(' && ')));
  }
  const testFiles = files.paths.filter((path) => TEST_FILE.test(path));
  if (testFiles.length === 0) return undefined;
  // Nx infers its targets from files of settings, so they need be in no script.
  if (files.has('nx.json') && dependsOn(manifest, 'nx')) return plain(everywhere(project, 'test'));
  const [, runner] = Object.entries(RUNNERS).find(([name]) => dependsOn(manifest, name)) ?? [];
  if (runner) return plain(`${manager.exec}${runner}`);
  if (manager.name === 'bun') return plain('bun test');
  return testFiles.some((path) => /\.test\.[cm]?js$/.test(path)) ? plain('node --test') : undefined;
}

/** The other scripts that run tests once and need no browser, with those that are meant for CI first. */
function otherTestsOf({ scripts, manager }: Project, tests: Task): string[] {
  const names = [...scripts.keys()].filter((name) => /^test[:_-]/.test(name) && name !== tests.names[0]);
  const isFit = (name: string): boolean =>
    !/lint|type|browser|e2e|update|watch/.test(name) && !watches(textFrom(scripts, name));
  const isForCi = (name: string): number => Number(/\bci\b/.test(name));
  return names
    .filter(isFit)
    .sort((a, b) => isForCi(b) - isForCi(a))
    .map(manager.run);
}

/** Those of the tasks that neither the tests nor another of them runs already. */
function notAmong(tasks: Task[], tests: Task): Task[] {
  const includes = (outer: Task, inner: Task): boolean =>
    outer.names.includes(inner.names[0] ?? '') ||
    inner.text.split(/\n|&&/).every((part) => outer.text.includes(part.trim()));
  return tasks.filter(
    (task, at) =>
      !includes(tests, task) &&
      !tasks.some((other, place) => place !== at && includes(other, task) && (place < at || !includes(task, other))),
  );
}

function lintersOf(project: Project, tests: Task): Record<string, string> {
  const { files, manifest, manager } = project;
  const onlyChecks = (text: string): boolean => !watches(text) && !REWRITES.test(text);
  const lint = taskFor(project, LINTS, onlyChecks);
  const hasTypeScript = files.has('tsconfig.json') && dependsOn(manifest, 'typescript');
  const isChecked = [tests, lint].some((task) => /\btsc\b/.test(task?.text ?? ''));
  const tsc: Task = { command: `${manager.exec}tsc --noEmit`, names: [], text: 'tsc --noEmit' };
  const types = taskFor(project, TYPES, onlyChecks) ?? (hasTypeScript && !isChecked ? tsc : undefined);
  const kept = notAmong([lint ?? [], types ?? []].flat(), tests);
  return Object.fromEntries(kept.map((task) => [task === lint ? 'lint' : 'types', task.command]));
}

/** Whether the tests ask for Playwright's own builds of browsers, and not for one that is installed. */
function needsBrowsers({ list, read }: ProjectFiles, tests: Task): boolean {
  const settings = read(list('.').find((name) => name.startsWith('playwright.config.')) ?? '').replace(
    /^\s*\/\/.*/gm,
    '',
  );
  return (
    tests.text.includes('playwright test') &&
    /\bbrowserName\b|\bdevices\[/.test(settings) &&
    !/\b(?:executablePath|channel)\b/.test(settings)
  );
}
