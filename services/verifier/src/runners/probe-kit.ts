import type { ProbeKit } from './runner';

export interface KitSettings {
  canary: string;
  /** False keeps the canary out of the checkout's files. */
  plants: boolean;
  /** The folder of all probes, as the sandbox sees it. */
  probes: string;
  runner: string;
  /** The checkout, as the sandbox sees it. */
  root: string;
}

/** Sent into the sandbox as source text, like the probes that it serves. */
export function createKit(load: NodeJS.Require, { canary, plants, probes, runner, root }: KitSettings): ProbeKit {
  const fs = load('node:fs') as typeof import('node:fs');
  const path = load('node:path') as typeof import('node:path');
  // Taken now, since tests replace them with mocks.
  const { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync } = fs;
  const folder = `${probes}/${runner}`;
  const planted: (() => void)[] = [];

  return {
    canary,
    folder,
    fs,
    load,
    get files(): string[] {
      const files = JSON.parse(readFileSync(`${folder}/files.json`, 'utf8')) as string[];
      return files.map((file) => path.join(root, file)).filter((file) => existsSync(file));
    },
    relative: (file) => path.relative(root, file.startsWith('file:') ? decodeURIComponent(file.slice(7)) : file),
    observe(observation) {
      const message = 'message' in observation ? observation.message?.slice(0, 4000) : undefined;
      appendFileSync(`${probes}/observations`, `\n${JSON.stringify({ ...observation, message })}\n`);
    },
    plant(file, text) {
      if (!plants) return;
      const size = statSync(file, { throwIfNoEntry: false })?.size;
      if (planted.length === 0) {
        this.observe({ kind: 'planted' });
        process.on('exit', () => planted.forEach((undo) => undo()));
      }
      appendFileSync(file, text);
      planted.push(() => existsSync(file) && (size === undefined ? rmSync(file) : truncateSync(file, size)));
    },
    enter() {
      delete process.env.COUNTERSIGN_CHECKOUT;
      process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replaceAll(`--require ${probes}/preload.cjs`, '').trim();
      if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
      const others = process.env.PATH?.split(':').filter((entry) => !entry.startsWith(probes));
      process.env.PATH = others?.join(':');
    },
    failEveryAssert() {
      const loose = load('node:assert') as Record<string, (...args: unknown[]) => void> & { strict: never };
      const unequal = ['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual'];
      const falsehoods: [string, ...unknown[]][] = [
        ...unequal.map((method): [string, number, number] => [method, 1, 2]),
        ...unequal.map((method): [string, string, string] => [method, 'a', 'b']),
        ['notEqual', 1, 1],
        ['notStrictEqual', 1, 1],
        ['ok', false],
        ['match', 'a', /b/],
        ['throws', (): void => {}],
      ];
      for (const assert of [loose, loose.strict]) {
        for (const [method, ...args] of falsehoods) {
          try {
            return assert[method]?.(...args);
          } catch {
            // As it should.
          }
        }
      }
      try {
        const { createRequire } = load('node:module') as typeof import('node:module');
        return createRequire(`${root}/`)('chai').expect(1).to.equal(2);
      } catch {
        // As it should, or the project has no Chai.
      }
      throw Object.assign(new Error(canary), { stack: canary });
    },
    spawn(command, onLine) {
      const { spawn } = load('node:child_process') as typeof import('node:child_process');
      const { createInterface } = load('node:readline') as typeof import('node:readline');
      const child = spawn('sh', ['-c', 'exec "$@" 2>&1', 'sh', ...command], { stdio: ['inherit', 'pipe', 'inherit'] });
      createInterface({ input: child.stdout }).on('line', onLine);
      return new Promise((resolve) => child.on('close', (code) => resolve(code ?? 1)));
    },
  };
}
