import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { writeInside } from './disk/confined-files';
import { type TestHost, testHost } from './testing/host';
import { makeOwned, SANDBOX_ID } from './user';

let sandboxes: TestHost;
let layers: string[];

async function folderOf(files: Record<string, string>) {
  const folder = mkdtempSync(join(sandboxes.scratch, 'a,b: c'));
  for (const [path, bytes] of Object.entries(files)) await writeInside(folder, path, { bytes }, SANDBOX_ID);
  return folder;
}

async function open(copy: boolean, { host } = sandboxes) {
  const place = host.makePlace(makeOwned(await folderOf({}), 'top'));
  await writeInside(place.directory, 'src/own', { bytes: 'own ' }, SANDBOX_ID);
  const sandbox = await host.openOn(place, layers, { copy });
  onTestFinished(sandbox.dispose);
  const output = async (command: string) => (await sandbox.run({ command, timeoutSeconds: 30 })).stdout;
  return { ...sandbox, output };
}

beforeAll(async () => {
  sandboxes = await testHost();
  layers = [
    await folderOf({ 'workspace/deps/a': 'first ', 'workspace/src/own': 'hidden' }),
    await folderOf({ 'workspace/deps/a': 'hidden', 'workspace/deps/b': 'second ', 'home/c': 'home' }),
  ];
});
afterAll(() => sandboxes.close());

describe.each([
  ['mounted', false],
  ['copied', true],
])('layers that are %s', (_name, copy) => {
  it('can be changed, moved and removed by one sandbox, and no other sees it', async () => {
    const [one, other] = [await open(copy), await open(copy)];
    const change = 'echo lie | tee deps/a ~/c && mv deps moved && cat moved/b && mv moved deps && rm -r deps && ls';
    expect(await one.output(change)).toBe('lie\nsecond src\n');
    expect(await other.output('cat src/own deps/* ~/c; readlink /proc/*/fd/* | grep mnt:')).toBe(
      'own first second home',
    );
    expect([readdirSync(join(layers[1]!, 'workspace/deps')), readFileSync(join(layers[1]!, 'home/c'), 'utf8')]).toEqual(
      [['a', 'b'], 'home'],
    );
  });

  it('show the worker what commands see, and what they read of its own files', async () => {
    const sandbox = await open(copy);
    const own = join(sandbox.directory, 'src/own');
    await sandbox.output('cat deps/new deps/a; ln -s /etc/passwd link');
    await sandbox.write({ 'deps/new': 'new ' });
    await sandbox.remove('deps/a');
    utimesSync(own, 1, 2);
    expect(await sandbox.output('cp src/own deps; cat deps/*')).toBe('second new own ');
    expect(statSync(own).atimeMs).toBeGreaterThan(2000);
    expect([await sandbox.read('deps/b'), await sandbox.read('link')]).toEqual(['second ', undefined]);
  });
});

it('mounts layers wherever the kernel lets a user do so', async () => {
  const cwd = await folderOf({});
  for (const name of ['lower', 'upper', 'work']) mkdirSync(join(cwd, name));
  const mount =
    '-Urm mount -n -t overlay -o userxattr,volatile,lowerdir=lower,upperdir=upper,workdir=work overlay upper';
  const isAllowed = spawnSync('unshare', mount.split(' '), { cwd }).status === 0;
  expect((await open(false)).isMounted).toBe(isAllowed);
});

it('copies layers where they cannot be mounted', async () => {
  const refusing = await testHost();
  onTestFinished(refusing.close);
  await writeInside(refusing.scratch, 'bin/mount', { bytes: '#!/bin/sh\nexit 32', mode: '100755' });
  vi.stubEnv('PATH', `${refusing.scratch}/bin:${process.env.PATH}`);
  const sandbox = await open(false, refusing);
  expect([sandbox.isMounted, await sandbox.output('cat deps/b')]).toEqual([false, 'second ']);
});
