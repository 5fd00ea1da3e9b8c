import { onEachScript } from './each-script';
import type { ProbeKit, Runner } from './runner';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  message?: string;
  skip?: unknown;
  todo?: unknown;
  details?: { type?: string; error?: { failureType?: string; message: string; cause?: { message?: string } } };
}

/**
 * Listens to the runner's own event stream. Adding a reporter would not do: Node refuses one beside a
 * `--test-reporter` that has no destination, and `run()` takes none from outside.
 */
function watchResults(kit: ProbeKit): void {
  if (process.env.NODE_TEST_CONTEXT) return;
  const { prototype } = kit.load('node:events') as typeof import('node:events');
  const { resolve } = kit.load('node:path') as typeof import('node:path');
  const titles: string[] = [];
  const errors = new Map<string, string>();
  if (process.execArgv.includes('--test')) {
    kit.observe({ kind: 'started', runner: 'node:test' });
    process.on('exit', () => kit.observe({ kind: 'finished', runner: 'node:test' }));
  }

  function onEvent(type: string, { name, nesting, file = '', message, skip, todo, details }: TestEvent): void {
    const unit = file && kit.relative(file);
    if (type === 'test:stderr') errors.set(unit, `${errors.get(unit) ?? ''}${message}`.slice(-4000));
    if (type === 'test:start') titles.splice(nesting, Infinity, name);
    if (type !== 'test:pass' && type !== 'test:fail') return;

    const failed = type === 'test:fail';
    const why = details?.error?.cause?.message ?? details?.error?.message;
    if (name.startsWith(kit.canary)) {
      const status = skip ? 'skipped' : failed ? 'failed' : 'passed';
      kit.observe({ kind: 'canary', unit: name.slice(kit.canary.length + 1), status });
    } else if (nesting === 0 && kit.relative(resolve(name)) === unit) {
      // Node reports a file as a test of its own when it crashes, and as a passing one when it runs no test.
      if (failed) kit.observe({ kind: 'broken', unit, message: errors.get(unit) ?? why });
    } else if (details?.type === 'suite' && !skip) {
      if (failed && details.error?.failureType !== 'subtestsFailed')
        kit.observe({ kind: 'broken', unit, message: why });
    } else {
      const status = skip || (todo && failed) ? 'skipped' : failed ? 'failed' : 'passed';
      kit.observe({ kind: 'test', unit, name: [...titles.slice(0, nesting), name].join(' > '), status, message: why });
    }
  }

  const { emit } = prototype;
  prototype.emit = function (this: typeof prototype, type, ...args): boolean {
    if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream') {
      onEvent(type, (args as unknown[])[0] as TestEvent);
    }
    return emit.call(this, type, ...args);
  };
}

/** Each test file is a process, so each gets a canary. As a `todo` it fails without changing the exit code. */
function plantCanary(kit: ProbeKit): void {
  const file = process.argv[1] ?? '';
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  if (process.execArgv.includes('--test') && !isChild) return;
  if (!isChild && !kit.files.includes(file)) return;
  const source = kit.fs.readFileSync(file, 'utf8');
  const usesRunner = source.includes('node:test');
  if (!isChild && !usesRunner) return;
  kit.enter();
  if (process.execArgv.some((flag) => /^--test-(name-pattern|only)/.test(flag))) return;

  const unit = kit.relative(file);
  const runner = kit.load('node:test') as typeof import('node:test');
  const original = runner.test;
  const register = (caller: string): void => {
    if (caller !== unit) return;
    const test = [runner.it, runner.test].find((candidate) => candidate !== original) ?? original;
    void test(`${kit.canary} ${unit}`, { todo: true }, kit.failEveryAssert);
    // A script of bare assertions is one test, and it has passed if it gets to its last line.
    if (!usesRunner && /\bassert\b/.test(source)) kit.observe({ kind: 'test', unit, name: 'script', status: 'passed' });
  };
  Object.defineProperty(globalThis, kit.canary, { value: register });
  kit.observe({ kind: 'canary', unit, status: 'missing' });
  kit.plant(file, `\n// @ts-ignore\n;globalThis.${kit.canary}?.(${JSON.stringify(unit)});\n`);
}

/** Node 20 takes folders and no globs, later versions the reverse, so the files are named one by one. */
export function command(paths: string, script: string): string {
  const loaders = script.match(/(?:--(?:import|require|loader)|-r)[ =][\w@./-]+|--experimental-[\w-]+/g) ?? [];
  const flags = /\btsx .*--test/.test(script) ? ['--import tsx'] : loaders;
  return onEachScript(`node ${flags.join(' ')} --test`, paths);
}

export const nodeTest: Runner = {
  name: 'node-test',
  startedBy: /node (?:-\S+ (?:[^-\s]\S* )?)*--test/,
  javascript: { module: 'node:test', command },
  canaryFiles: /(?:^|[/._-])(?:tests?|spec)(?:[/._-].*)?\.[cm]?[jt]sx?$/,
  preloads: [watchResults, plantCanary],
};
