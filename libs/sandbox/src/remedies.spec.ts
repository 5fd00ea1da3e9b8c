import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { writeInside } from './disk/confined-files';
import { removeTree } from './disk/folders';
import { observe, remediesFor } from './remedies';
import { tempFolder } from './testing/host';

const NO_NAMESPACE = 'bwrap: No permissions to create a new namespace';
const NO_LOOPBACK = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const NO_PROC = "bwrap: Can't mount proc on /newroot/proc: Operation not permitted";

const ubuntu = { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' };
const debian = { '/proc/sys/kernel/unprivileged_userns_clone': '0\n' };
const filtered = { '/proc/self/status': 'CapEff:\t0000000000000000\nSeccomp:\t2\n' };
const root = { '/proc/self/status': 'CapEff:\t000001ffffffffff\nSeccomp:\t0\n' };
const mounted = (path: string) => ({ '/proc/self/mountinfo': `1 0 0:5 / /proc rw\n2 1 0:6 /null ${path} rw\n` });
const docker = { ...filtered, ...mounted('/proc/kcore'), '/proc/self/attr/current': 'docker-default (enforce)\n' };

const remedies = (fault: string, files: Record<string, string>, bwrap = '/usr/bin/bwrap') =>
  remediesFor({ fault, bwrap, read: (path) => files[path] });
const CHANGES = /apparmor_parser|(?<=sysctl -w |--security-opt )\S+/g;

it.each([
  ['Ubuntu 24.04', NO_LOOPBACK, ubuntu, ['apparmor_parser']],
  ['Ubuntu whose setting cannot be read', 'bwrap: setting up uid map: Permission denied', {}, ['apparmor_parser']],
  ['Ubuntu under a harmless filter', NO_LOOPBACK, { ...ubuntu, ...filtered }, ['apparmor_parser']],
  ["Debian's switch", NO_NAMESPACE, debian, ['kernel.unprivileged_userns_clone=1']],
  ['root, whom neither binds', NO_NAMESPACE, { ...ubuntu, ...debian, ...root }, []],
  ['a limit of 0', 'ENOSPC', { '/proc/sys/user/max_net_namespaces': '0\n' }, ['user.max_net_namespaces=65536']],
  ['a limit out of sight', 'max_*_namespaces exceeded (ENOSPC)', {}, ['user.max_user_namespaces=65536']],
  ['Docker', NO_NAMESPACE, docker, ['seccomp=unconfined', 'apparmor=unconfined', 'systempaths=unconfined']],
  ['a masked /proc alone', NO_PROC, { ...docker, ...ubuntu }, ['systempaths=unconfined']],
  ['Podman', NO_PROC, { ...mounted('/proc/kcore'), '/run/.containerenv': '' }, ['unmask=ALL']],
  ['another fault', 'it runs as root', { ...ubuntu, ...filtered, ...mounted('/proc/sys/fs/binfmt_misc') }, []],
])('advises only what is needed for %s', (_host, fault, files, changes) => {
  expect(remedies(fault, files).match(CHANGES) ?? []).toEqual(changes);
});

it('writes a profile for the program behind a private copy, whatever its path', async () => {
  const folder = realpathSync(tempFolder());
  onTestFinished(() => removeTree(folder));
  await writeInside(folder, 'my [1] $copy/bwrap', { bytes: '', mode: '100755' });
  await writeInside(folder, 'bwrap', {
    bytes: `#!/bin/sh\nexec '${folder}/my [1] $copy/bwrap' "$@"\n`,
    mode: '100755',
  });
  const { bwrap } = observe(NO_LOOPBACK, join(folder, 'bwrap'));
  const [writing = ''] = /printf.*(?= \| sudo tee)/.exec(remedies(NO_LOOPBACK, ubuntu, bwrap)) ?? [];
  expect(execFileSync('sh', ['-c', writing], { encoding: 'utf8' })).toBe(
    `abi <abi/4.0>,\nprofile countersign-bwrap "${folder}/my \\[1\\] $copy/bwrap" flags=(unconfined) { userns, }\n`,
  );
});
