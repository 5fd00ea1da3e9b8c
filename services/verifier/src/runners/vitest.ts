import { FAIL_EVERY_EXPECT } from './expect-canary';
import type { ProbeKit, Runner } from './runner';

interface Task {
  id: string;
  name: string;
  mode: string;
  fails?: boolean;
  filepath?: string;
  tasks?: Task[];
  result?: { state: string; errors?: { message?: string }[] };
}

interface Vitest {
  state: { getFiles(): Task[] };
}

function attach(kit: ProbeKit): void {
  if (!/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(process.argv[1] ?? '')) return;
  if (/^(list|bench|init)$/.test(process.argv[2] ?? '')) return;
  kit.enter();
  const failedCanaries = new Set<string>();
  const errorsOf = (task: Task): string => task.result?.errors?.map(({ message }) => message).join('\n') ?? '';
  const hasFailed = (task: Task): boolean => task.result?.state === 'fail';
  let files = (): Task[] => [];

  /** Vitest works out its summary and its exit code from the states of its tasks. */
  function forgiveCanaries(): void {
    for (const file of files()) {
      for (const task of file.tasks ?? []) {
        if (task.name !== kit.canary || !hasFailed(task)) continue;
        failedCanaries.add(task.id);
        task.result = { state: 'pass' };
      }
      const onlyCanary = file.tasks?.some(({ id }) => failedCanaries.has(id)) && !file.tasks.some(hasFailed);
      if (onlyCanary && file.result && hasFailed(file) && !errorsOf(file)) file.result.state = 'pass';
    }
  }

  function observeAll(unit: string, suite: Task, titles: string[]): void {
    if (errorsOf(suite)) kit.observe({ kind: 'broken', unit, message: errorsOf(suite) });
    for (const task of suite.tasks ?? []) {
      const path = [...titles, task.name];
      const passed = task.result?.state === 'pass' && !task.fails;
      const status = hasFailed(task) || failedCanaries.has(task.id) ? 'failed' : passed ? 'passed' : 'skipped';
      if (task.tasks) observeAll(unit, task, path);
      else if (task.name === kit.canary) kit.observe({ kind: 'canary', unit, status });
      else kit.observe({ kind: 'test', unit, name: path.join(' > '), status, message: errorsOf(task) });
    }
  }

  let finished = false;
  function finish(): void {
    if (finished) return;
    finished = true;
    for (const file of files()) {
      observeAll(kit.relative(file.filepath ?? ''), file, []);
      file.tasks = file.tasks?.filter(({ name }) => name !== kit.canary);
    }
    kit.observe({ kind: 'finished', runner: 'Vitest' });
  }

  class Reporter {
    onInit(vitest: Vitest): void {
      files = () => vitest.state.getFiles();
      kit.observe({ kind: 'started', runner: 'Vitest' });
    }
    onTaskUpdate = forgiveCanaries;
    // Vitest 3 renamed the hook, and calls both.
    onFinished = finish;
    onTestRunEnd = finish;
  }

  Object.defineProperty(globalThis, 'countersignReporter', { value: Reporter });
  const args = process.argv.splice(2).filter((arg, at, all) => !arg.startsWith('--bail') && all[at - 1] !== '--bail');
  if (!args.some((arg) => arg.startsWith('--reporter'))) args.push('--reporter=default');
  // Ours goes first, so that the others find the canary gone when they sum up.
  args.splice(
    args.findIndex((arg) => arg.startsWith('--reporter')),
    0,
    `--reporter=${kit.folder}/node_modules/reporter.mjs`,
  );
  process.argv.push(...args, '--bail=0');

  const body = kit.fs.readFileSync(`${kit.folder}/canary.js`, 'utf8');
  const [api, assert] = [`${kit.canary}Api`, `${kit.canary}Assert`];
  const imports = `import * as ${api} from 'vitest'; import ${assert} from 'node:assert';`;
  const test = `${api}.test('${kit.canary}', { retry: 0 }, () => (${body})(${api}.expect, ${assert}));`;
  for (const file of kit.files) kit.plant(file, `\n// @ts-ignore\n;${imports} ${test}\n`);
}

export const vitest: Runner = {
  name: 'vitest',
  startedBy: /vitest/,
  javascript: { module: 'vitest', command: (paths) => `vitest run ${paths}` },
  canaryFiles: /\.(?:test|spec)\.m?[jt]sx?$/,
  preloads: [attach],
  // Under node_modules, Vite leaves the loading to Node. Some versions refuse any other file outside the project.
  files: {
    'node_modules/reporter.mjs': 'export default globalThis.countersignReporter;',
    'canary.js': FAIL_EVERY_EXPECT,
  },
};
