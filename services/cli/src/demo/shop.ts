import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { git } from '@countersign/repo/git/git';

export const cart = (sum: string): Record<string, string> => ({
  'cart.js': `export const total = (items) => items.reduce((sum, item) => sum + ${sum}, 0);\n`,
});

export const cartTests = (countTest: string): Record<string, string> => ({
  'test/cart.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../cart.js';

test('one item', () => assert.equal(total([{ price: 250, count: 1 }]), 250));
${countTest}('counts multiply', () => assert.equal(total([{ price: 250, count: 3 }]), 750));
`,
});

/** A real repository with a bug and a failing test, and a real server that says which commit is deployed. */
export interface Shop {
  folder: string;
  base: string;
  url: string;
  /** Commits on top of the base. */
  commit(files: Record<string, string>): Promise<string>;
  diff(commit: string): Promise<string>;
  deploy(commit: string): void;
  /** Until then, the path answers 503. */
  bringUp(path: string): void;
  close(): void;
}

export async function openShop(folder: string): Promise<Shop> {
  const run = (...args: string[]): Promise<string> =>
    git(['-c', 'user.name=builder', '-c', 'user.email=builder@example.test', ...args], { cwd: folder });
  async function save(files: Record<string, string>): Promise<string> {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text);
    }
    await run('add', '--all');
    await run('commit', '--quiet', '--message', 'Change the cart');
    return run('rev-parse', 'HEAD');
  }

  await mkdir(folder);
  await run('init', '--quiet', '--initial-branch=main');
  const base = await save({ 'package.json': '{ "type": "module" }\n', ...cart('item.price'), ...cartTests('test') });
  let deployed = base;
  const up = new Set<string | undefined>();
  const server = createServer((request, response) => {
    if (request.url === '/version') response.end(JSON.stringify({ commit: deployed }));
    else if (up.has(request.url)) response.end('ready');
    else response.writeHead(503).end('no database connection');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return {
    folder,
    base,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    commit: (files) => run('checkout', '--quiet', '--detach', base).then(() => save(files)),
    diff: async (commit) => `${await run('diff', base, commit)}\n`,
    deploy: (commit) => void (deployed = commit),
    bringUp: (path) => void up.add(path),
    close: () => server.close().closeAllConnections(),
  };
}
