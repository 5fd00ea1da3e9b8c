import { join } from 'node:path';
import { findBubblewrap } from '@countersign/local/programs';
import { expect, it, onTestFinished } from 'vitest';
import { writeInside } from './disk/confined-files';
import { selfTest } from './self-test';
import { tempFolder, testHost } from './testing/host';

const without = (option: string) => `exec "$REAL" "$@" 3< <(sed -z /^${option}$/d <&3)`;

it.each([
  ['works', 'exec "$REAL" "$@"', /^$/],
  ['is missing', undefined, /ENOENT[^]*apt-get install -y bubblewrap/],
  ['is refused', 'echo "bwrap: No permissions to create new namespace" >&2; exit 1', /No permissions/],
  ['leaves the network open', without('--unshare-net'), /shares the worker's network/],
])('says what is wrong, if anything, when bubblewrap %s', async (_name, script, fault) => {
  const folder = tempFolder();
  const bytes = `#!/bin/bash\nREAL=${await findBubblewrap()}\n${script}`;
  if (script) await writeInside(folder, 'bwrap', { bytes, mode: '100755' });
  const { host, close } = await testHost({ bwrap: join(folder, 'bwrap') }, folder);
  onTestFinished(close);
  expect((await selfTest(host, folder)) ?? '').toMatch(fault);
});
