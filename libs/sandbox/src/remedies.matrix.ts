import { join } from 'node:path';
import { findBubblewrap } from '@countersign/local/programs';
import { run } from '@countersign/local/run';
import { shellLine } from '@countersign/repo/shell/quote';
import { expect, it, onTestFinished } from 'vitest';
import { removeTree } from './disk/folders';
import { tempFolder } from './testing/host';

it.each([
  ['a masked /proc', ['--ro-bind', '/dev/null', '/proc/version'], 'true', 'systempaths=unconfined'],
  ['a limit', [], 'echo 0 > /proc/sys/user/max_user_namespaces', 'user.max_user_namespaces=65536'],
])('doctor sees %s in namespaces of its own', { timeout: 60_000 }, async (_name, mounts, restrict, remedy) => {
  const data = tempFolder();
  onTestFinished(() => removeTree(data));
  const doctor = shellLine([process.execPath, 'dist/countersign.js', 'doctor', '--data', join(data, 'data')]);
  const inside = '--unshare-user --uid 1 --gid 1 --cap-drop ALL --cap-add CAP_SYS_RESOURCE --dev-bind / /'.split(' ');
  const script = `${restrict} && setpriv --inh-caps=-all --ambient-caps=-all ${doctor}; true`;
  const bwrap = await findBubblewrap();
  const env = { ...process.env, COUNTERSIGN_BWRAP: bwrap };
  expect(await run(bwrap, [...inside, ...mounts, 'sh', '-c', script], { env })).toContain(remedy);
});
