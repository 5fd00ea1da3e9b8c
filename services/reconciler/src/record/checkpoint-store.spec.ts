import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { CheckpointStore } from './checkpoint-store';

let folder: string;
const checkpoint = (position: number) => ({ position, hash: 'h', time: 'now', restores: [] });

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'countersign-store-'));
  return () => rmSync(folder, { recursive: true });
});

it('gives replicas that race one private key and one thinned list', async () => {
  const stores = await Promise.all([1, 2, 3].map(() => CheckpointStore.open(folder)));
  expect(new Set(stores.map(({ publicKey }) => publicKey)).size).toBe(1);
  expect(statSync(join(folder, 'signing-key.pem')).mode & 0o077).toBe(0);
  await Promise.all(
    stores.map(async (store) => {
      for (let position = 1; position <= 30; position++) await store.add(checkpoint(position));
    }),
  );
  for (const store of stores) expect((await store.list()).at(-1)?.position).toBe(30);
  expect(readdirSync(join(folder, 'checkpoints')).length).toBeLessThan(12);
});

it('refuses to start on checkpoints that its key did not sign, or on what is no key', async () => {
  await (await CheckpointStore.open(folder)).add(checkpoint(1));
  const other = join(folder, 'other.pem');
  writeFileSync(other, generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));
  await expect(CheckpointStore.open(folder, other)).rejects.toThrow('signed with another key');
  writeFileSync(other, 'not a key');
  await expect(CheckpointStore.open(folder, other)).rejects.toThrow('must hold an Ed25519 private key');
});

it('holds fingerprints across the end of their ring, and does not mistake one lap for another', async () => {
  const { fingerprints } = await CheckpointStore.open(folder);
  const [lap, a, b] = [2 ** 23, 'a'.repeat(64), 'b'.repeat(64)];
  await fingerprints.save(lap - 2, [a, a, b]);
  const asked = [lap - 1, lap, lap + 1, lap + 2, 1].map((position) => fingerprints.matches(position, a));
  expect(await Promise.all(asked)).toEqual([true, true, false, undefined, undefined]);
});
