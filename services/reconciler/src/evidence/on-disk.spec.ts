import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { WatchedTask } from '@countersign/contracts/operations/reconciler';
import { afterAll, expect, it } from 'vitest';
import { Disk } from './on-disk';

const folder = mkdtempSync(join(tmpdir(), 'countersign-disk-'));
const at = (path: string) => join(folder, path);
const task = { id: 'report', created_at: '2001-01-01T00:00:00Z' } as WatchedTask;
const look = (path: string) => new Disk([at('root')], at('root/own')).evidenceAt(`${folder}/${path}`, task);

for (const path of ['root/own', 'root-2']) mkdirSync(at(path), { recursive: true });
const modes = { 'root/done': 0o644, 'root/private': 0o600, 'root/own/file': 0o644, 'root-2/file': 0o644 };
for (const [path, mode] of Object.entries(modes)) {
  writeFileSync(at(path), '\ufeffreport\r\n');
  chmodSync(at(path), mode);
}
symlinkSync('done', at('root/latest'));
symlinkSync('../root-2', at('root/out'));
symlinkSync('loop', at('root/loop'));
execFileSync('mkfifo', [at('root/pipe')]);
afterAll(() => rmSync(folder, { recursive: true }));

it.each(['root/done', 'root/latest'])('reads %s', async (path) => {
  expect(await look(path)).toMatchObject([{ strength: 'artifact' }]);
});

it.each(['absent', 'private', 'own', 'own/file', 'out/file', 'loop', 'pipe'])('sees no file at %s', async (path) => {
  expect(await look(`root/${path}`)).toEqual([]);
});

it.each(['root-2/file', 'root/../root-2/file', 'root-2/absent'])('does not look for %s', async (path) => {
  await expect(look(path)).rejects.toThrow('outside COUNTERSIGN_ARTIFACT_ROOTS');
});
