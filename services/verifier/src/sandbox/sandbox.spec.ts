import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { MiB } from '@countersign/sandbox/settings';
import { step, tempFolder, type TestContext, testContext } from '../testing/context';
import { processesWith } from '../testing/processes';
import { listen } from '../testing/server';
import type { SandboxCommand } from '@countersign/sandbox/sandbox';

let context: TestContext;
let home: string;
const run = (command: string, more: Partial<SandboxCommand> = {}) =>
  context.sandbox.run({ command, timeoutSeconds: 30, ...more });

// The operator's home is closed to others, as root's is, and holds toolchains with credentials beside them.
beforeAll(async () => {
  home = await tempFolder();
  const files = {
    '.nvm/versions/node/v1/bin/nvm-tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/answer"',
    '.nvm/versions/node/v1/lib/answer': 'nvm ',
    '.nvm/versions/node/v1/etc/npmrc': 'private',
    '.pyenv/shims/shimmed': `#!/bin/sh\nexec ${home}/.pyenv/versions/1/bin/real`,
    '.pyenv/versions/1/bin/real': '#!/bin/sh\nprintf "pyenv "',
    '.pyenv/pyenv.d/exec/pip-rehash.bash': 'private',
    '.local/share/pipx/tool/bin/linked': '#!/bin/sh\nprintf pipx',
    '.local/share/keyrings/login': 'private',
    '.cargo/bin/crate': '#!/bin/sh\n',
    '.cargo/credentials.toml': 'private',
    'conda/bin/snake': '#!/bin/sh\n',
    'conda/.condarc': 'private',
    'conda/share/countersign/connection.json': 'private',
    'conda/share/license-key': 'private',
    '.ssh/id': 'private',
  };
  for (const [path, bytes] of Object.entries(files)) await writeInside(home, path, { bytes, mode: '100755' });
  await writeInside(home, '.local/bin/linked', { bytes: '../share/pipx/tool/bin/linked', mode: '120000' });
  const bins = ['.nvm/versions/node/v1/bin', '.pyenv/shims', '.local/bin', '.cargo/bin', 'conda/bin', '.'];
  context = await testContext({
    data: join(home, 'conda/share/countersign'),
    hidden: [join(home, 'conda/share/license-key')],
    environment: { HOME: home, PATH: bins.map((bin) => join(home, bin)).join(':'), NATS_URL: 'nats://private' },
    limits: { memoryBytes: 150 * MiB, processes: 40, diskBytes: 16 * MiB, outputBytes: MiB },
  });
});
afterAll(() => context.close().finally(() => removeTree(home)));

describe('what a command sees', () => {
  it('has no privileges, an empty home and only its own processes', async () => {
    const { stdout } = await run('id -u; grep -E "CapEff|NoNewPrivs" /proc/self/status; ls -A ~; echo /proc/[0-9]*');
    expect(stdout).toMatch(/^[1-9]\d*\nCapEff:\t0+\nNoNewPrivs:\t1\n\/proc\/1 \/proc\/2\n$/);
  });

  it('cannot raise its bounds on processes, file size and core dumps', async () => {
    expect((await run('ulimit -u 81; ulimit -Hu; ulimit -Hf; ulimit -Hc')).stdout).toBe('80\n16384\n0\n');
  });

  it('runs toolchains from a closed home folder, and cannot change them', async () => {
    expect((await run('nvm-tool; shimmed; linked')).stdout).toBe('nvm pyenv pipx');
    const { stdout } = await run(`for d in ${home}/.pyenv/shims /usr/bin /etc / /dev; do touch $d/x && echo $d; done`);
    expect(stdout).toBe('');
  });

  it('finds neither credentials beside a toolchain nor the data folder inside one', async () => {
    const { stdout } = await run(`grep -rl private ${home}; ls -A ${home}/conda/share/countersign; ls ${home}/conda`);
    expect(stdout).toBe('bin\nshare\n');
  });

  it("inherits none of the worker's environment or files", async () => {
    vi.stubEnv('WORKER_ONLY', 'private');
    const { stdout } = await run(`env; cat /proc/*/environ; ls ${import.meta.dirname} /etc/shadow /var`);
    expect(stdout).toContain('HOME=/home/sandbox');
    expect(stdout).not.toMatch(/private|sandbox\.spec|shadow|\/var/);
  });

  it("cannot see another claim's files", async () => {
    const [checkout, name] = [await context.checkouts.empty(), randomUUID()];
    await run(`touch ${name} ~/${name} /tmp/${name} /dev/shm/${name}`, { checkout });
    const search = `find / -name ${name} -print -o \\( -path /usr -o -path /proc \\) -prune`;
    expect((await run(search, { checkout })).stdout.split('\n').sort()).toEqual([
      '',
      `/home/sandbox/${name}`,
      `/workspace/${name}`,
    ]);
    expect((await run(search)).stdout).toBe('');
    await checkout.dispose();
  });

  it("has a loopback of its own, and reaches the host's only when given the network", async () => {
    const server = await listen((_request, response) => response.end());
    const connect = `exec 7<>/dev/tcp/127.0.0.1/${server.port}`;
    expect((await run(connect)).stderr).toContain('Connection refused');
    expect((await run(connect, { network: true })).exitCode).toBe(0);
  });

  it('passes files through mounts, input through stdin, and output through /dev/stderr', async () => {
    const [given, taken] = [await context.sandbox.shareFolder({ 'a/in': 'one ' }), await context.sandbox.shareFolder()];
    const mounts = [
      { source: given.directory, target: '/countersign/in' },
      { source: taken.directory, target: '/countersign/out', writable: true },
    ];
    const command = 'cd /countersign; cat in/a/in - > out/text; rm -f in/a/in 2>&- || echo "$WORD" > /dev/stderr';
    const { stderr } = await run(command, { mounts, input: 'two', env: { WORD: 'read-only' } });
    expect([await taken.read('text'), stderr]).toEqual(['one two', 'read-only\n']);
    await Promise.all([given.dispose(), taken.dispose()]);
  });
});

describe('how a command ends', () => {
  it('ends at its timeout, with every process that it started', async () => {
    const mark = randomUUID();
    const result = await run(
      `trap '' TERM; (exec -a ${mark} sleep 600) & setsid bash -c 'exec -a ${mark} sleep 600' & wait`,
      {
        timeoutSeconds: 0.3,
      },
    );
    expect(result.timedOut).toBe(true);
    expect(processesWith(mark)).toEqual([]);
  });

  it('does not wait for a server that it left running', async () => {
    const mark = randomUUID();
    expect(await run(`(exec -a ${mark} sleep 600) & echo started`)).toMatchObject({ exitCode: 0, stdout: 'started\n' });
    expect(processesWith(mark)).toEqual([]);
  });

  it('ends when its signal fires, and leaves no folder', async () => {
    const [mark, abort] = [randomUUID(), new AbortController()];
    const running = run(`exec -a "$MARK" sleep 600`, { env: { MARK: mark }, signal: abort.signal });
    await vi.waitUntil(() => processesWith(mark).length > 0, 20_000);
    abort.abort(new Error('stop'));
    await expect(running).rejects.toThrow('stop');
    expect(processesWith(mark)).toEqual([]);
    expect(readdirSync(join(context.settings.data, 'workers/default.0/scratch')).sort()).toEqual([
      'group',
      'hosts',
      'passwd',
    ]);
  });

  it.each([
    ['processes', 'for i in $(seq 60); do sleep 600 & done; wait'],
    ['memory', `node -e 'globalThis.kept = Buffer.alloc(200e6, 1); setInterval(() => {}, 1000)'`],
    ['disk', 'for i in $(seq 200); do head -c 2M /dev/urandom > /tmp/$i; sleep 0.02; done; sleep 600'],
    ['output', 'yes'],
  ])('is ended when it goes past the limit on %s', async (limit, command) => {
    const result = await run(command);
    expect(result).toMatchObject({ exceeded: limit, timedOut: false });
    expect(result.stdout.length).toBeLessThanOrEqual(MiB);
  });

  it("does not use up another command's processes", async () => {
    const crowd = 'for i in $(seq 30); do sleep 0.5 & done; wait';
    const results = await Promise.all([run(crowd), run(crowd), run(crowd), run(crowd)]);
    expect(results.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual(Array(4).fill([0, '']));
  });

  it('refuses NUL, which would end one of its arguments and start another', async () => {
    await expect(run('true', { env: { A: 'a\0--share-net' } })).rejects.toThrow('NUL');
    await expect(run('true\0')).rejects.toThrow('NUL');
  });

  it("tells the sandbox's own failure from the command's", async () => {
    expect((await run('echo "bwrap: pretend" >&2; exit 1')).exitCode).toBe(1);
    await expect(run('true', { mounts: [{ source: join(home, 'absent'), target: '/x' }] })).rejects.toThrow(
      Inconclusive,
    );
  });
});

describe('without a working sandbox', () => {
  it.each([
    ['is missing', undefined, /ENOENT/],
    ['is refused', 'echo "bwrap: No permissions to create new namespace" >&2; exit 1', /No permissions/],
    ['leaves the network open', 'exec "$REAL" "$@" 3< <(sed -z /^--unshare-net$/d <&3)', /shares the worker's network/],
  ])('runs HTTP steps and no command when bubblewrap %s', async (name, script, fault) => {
    const bytes = `#!/bin/bash\nREAL=${context.settings.bwrap}\n${script}`;
    if (script) await writeInside(home, name, { bytes, mode: '100755' });
    const broken = await testContext({ bwrap: join(home, name) });
    const server = await listen((_request, response) => response.end());
    expect(broken.sandboxFault).toMatch(fault);
    await expect(broken.steps.run(step(`touch ${home}/ran`), {})).rejects.toThrow(Inconclusive);
    expect(existsSync(`${home}/ran`)).toBe(false);
    expect((await broken.steps.run(step(server.url, { type: 'http' }), {})).status).toBe('passed');
    await broken.close();
  });
});
