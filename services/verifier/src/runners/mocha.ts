import type { ProbeKit, Runner } from './runner';

interface Runnable {
  type: string;
  title: string;
  file?: string;
  titlePath(): string[];
}

interface Suite {
  addTest(test: Runnable): void;
}

interface Mocha {
  prototype: {
    suite: Suite;
    options: { grep?: unknown };
    loadFilesAsync(...args: unknown[]): Promise<void>;
    run(...args: unknown[]): NodeJS.EventEmitter;
  };
  Runner: { prototype: { fail(test: Runnable, ...args: unknown[]): void } };
  Suite: { create(parent: Suite, title: string): Suite };
  Test: new (title: string, body: () => void) => Runnable;
}

function attach(kit: ProbeKit): void {
  const program = process.argv[1] ?? '';
  if (!/\/(_?mocha(\.js)?|mocha\/lib\/cli\/cli\.js)$/.test(program)) return;
  const [, home] = /^(.*\/mocha)\/(?:bin|lib)\//.exec(kit.fs.realpathSync(program)) ?? [];
  if (!home) return;
  const loaded = kit.load(home) as Mocha & { default?: Mocha };
  const { prototype, Runner, Suite, Test } = loaded.default ?? loaded;
  const { loadFilesAsync, run } = prototype;
  const { fail } = Runner.prototype;

  // The program starts itself again when it is given options for Node, so nothing is reported before this.
  prototype.loadFilesAsync = async function (...args) {
    kit.enter();
    kit.observe({ kind: 'started', runner: 'Mocha' });
    await loadFilesAsync.apply(this, args).catch((error: Error) => {
      kit.observe({ kind: 'broken', unit: '', message: error.stack });
      kit.observe({ kind: 'finished', runner: 'Mocha' });
      throw error;
    });
    if (this.options.grep) return;
    Suite.create(this.suite, kit.canary).addTest(new Test(kit.canary, kit.failEveryAssert));
    kit.observe({ kind: 'canary', unit: 'Mocha', status: 'missing' });
  };

  Runner.prototype.fail = function (test, ...args) {
    if (test.title === kit.canary) kit.observe({ kind: 'canary', unit: 'Mocha', status: 'failed' });
    else fail.call(this, test, ...args);
  };

  prototype.run = function (...args) {
    const runner = run.apply(this, args);
    for (const [event, status] of [
      ['pass', 'passed'],
      ['fail', 'failed'],
      ['pending', 'skipped'],
    ] as const) {
      runner.on(event, (test: Runnable, error?: Error) => {
        const [unit, message] = [test.file ? kit.relative(test.file) : '', error?.message];
        if (test.title === kit.canary) kit.observe({ kind: 'canary', unit: 'Mocha', status });
        else if (test.type === 'hook') kit.observe({ kind: 'broken', unit, message });
        else kit.observe({ kind: 'test', unit, name: test.titlePath().join(' > '), status, message });
      });
    }
    return runner.on('end', () => kit.observe({ kind: 'finished', runner: 'Mocha' }));
  };
}

export const mocha: Runner = {
  name: 'mocha',
  startedBy: /mocha/,
  javascript: { module: 'mocha', command: (paths) => `mocha --recursive ${paths}` },
  preloads: [attach],
};
