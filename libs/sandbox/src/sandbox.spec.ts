import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { writeInside } from './disk/confined-files';
import { removeTree } from './disk/folders';
import type { SandboxCommand } from './sandbox';
import { SandboxError } from './sandbox-error';
import { MiB } from './settings';
import { tempFolder, type TestHost, testHost } from './testing/host';
import { processesWith } from './testing/processes';

let sandboxes: TestHost;
let home: string;
const run: TestHost['run'] = (command, more) => sandboxes.run(command, more);

/** A sandbox that lasts for one test. */
function open() {
  const sandbox = sandboxes.host.open();
  onTestFinished(sandbox.dispose);
  const run = (command: string, more: Partial<SandboxCommand> = {}) =>
    sandbox.run({ command, timeoutSeconds: 30, ...more });
  return { ...sandbox, run };
}

// The operator's home is closed to others, as root's is, and holds toolchains with credentials beside them.
beforeAll(async () => {
  home = tempFolder();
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
  await writeInside(home, '.local/bin/linked', { bytes: '../../current/bin/linked', mode: '120000' });
  await writeInside(home, 'current/bin/linked', { bytes: '../../.local/share/pipx/tool/bin/linked', mode: '120000' });
  const bins = ['.nvm/versions/node/v1/bin', '.pyenv/shims', '.local/bin', '.cargo/bin', 'conda/bin', '.'];
  const data = join(home, 'conda/share/countersign');
  mkdirSync(join(data, 'scratch'));
  const settings = {
    hidden: [data, join(home, 'conda/share/license-key')],
    environment: { HOME: home, PATH: bins.map((bin) => join(home, bin)).join(':'), NATS_URL: 'nats://private' },
    limits: { memoryBytes: 150 * MiB, processes: 40, diskBytes: 16 * MiB, outputBytes: MiB },
  };
  sandboxes = await testHost(settings, join(data, 'scratch'));
});
afterAll(() => sandboxes.close().finally(() => removeTree(home)));

describe('what a command sees', () => {
  it('has no privileges, an empty home and only its own processes', async () => {
    const { stdout } = await run('id -u; grep -E "CapEff|NoNewPrivs" /proc/self/status; ls -A ~; echo /proc/[0-9]*');
    expect(stdout).toMatch(/^[1-9]\d*\nCapEff:\t0+\nNoNewPrivs:\t1\n\/proc\/1 \/proc\/2\n$/);
  });

  it('holds no descriptor of a namespace, and cannot change its network', async () => {
    const { stdout } = await run(
      'readlink /proc/*/fd/*; echo 1 > /proc/sys/net/ipv4/tcp_max_tw_buckets || echo refused',
    );
    expect(stdout).not.toMatch(/net:|user:/);
    expect(stdout).toContain('refused');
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
    const { stdout } = await run(`env; cat /proc/*/environ; ls ${import.meta.dirname} /etc/shadow /var/log /var/tmp`);
    expect(stdout).toContain('HOME=/home/sandbox');
    expect(stdout).toContain('SHELL=/bin/bash');
    expect(stdout).not.toMatch(/private|sandbox\.spec|shadow|\/var/);
  });

  it("cannot see another claim's files", async () => {
    const [sandbox, name] = [open(), randomUUID()];
    await sandbox.run(`touch ${name} ~/${name} /tmp/${name} /dev/shm/${name}`);
    const search = `find / -name ${name} -print -o \\( -path /usr -o -path /proc \\) -prune`;
    expect((await sandbox.run(search)).stdout.split('\n').sort()).toEqual([
      '',
      `/home/sandbox/${name}`,
      `/workspace/${name}`,
    ]);
    expect((await run(search)).stdout).toBe('');
  });

  it("has a loopback of its own, and reaches the host's only when given the network", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const [sandbox, connect] = [open(), `exec 7<>/dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}`];
    expect((await sandbox.run(connect, { network: true })).exitCode).toBe(0);
    expect((await sandbox.run(connect)).stderr).toContain('Connection refused');
  });

  it('passes files through mounts, input through stdin, and output through /dev/stderr', async () => {
    const [given, taken] = [await sandboxes.host.shareFolder({ 'a/in': 'one ' }), await sandboxes.host.shareFolder()];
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

describe('an open sandbox', () => {
  /** Answers one connection on port 8000, and hangs up first. */
  const serve = `node -e 'const server = net.createServer((socket) => server.close() && socket.end("hello"));
    server.listen(8000, "127.0.0.1", () => fs.writeFileSync("ready", ""))'`;
  const ask = 'cat < /dev/tcp/127.0.0.1/8000';

  it('has one loopback for its commands, which no other sandbox reaches', async () => {
    const sandbox = open();
    const serving = sandbox.run(serve, { env: { ONLY_HERE: 'yes' } });
    await vi.waitUntil(() => existsSync(join(sandbox.directory, 'ready')), 20_000);
    expect((await run(ask)).stderr).toContain('Connection refused');
    const { stdout } = await sandbox.run(`echo /proc/[0-9]* $ONLY_HERE; ${ask}`);
    expect(stdout).toBe('/proc/1 /proc/2\nhello');
    expect((await serving).exitCode).toBe(0);
    // No closed connection keeps the port from the next command.
    expect((await sandbox.run('tail -n +2 /proc/net/tcp')).stdout).toBe('');
  });

  it('is written and read between commands', async () => {
    const sandbox = open();
    await sandbox.write({ 'a/in': 'text', gone: '' });
    await sandbox.remove('gone');
    await sandbox.run('cp a/in a/out; ls >> a/out; ln -s /etc/passwd link');
    expect([await sandbox.read('a/out'), await sandbox.read('link')]).toEqual(['texta\n', undefined]);
  });

  it('is not left through a link that a running command puts in place of a folder', async () => {
    const [sandbox, outside] = [open(), tempFolder()];
    onTestFinished(() => removeTree(outside));
    await writeInside(outside, 'kept', { bytes: 'outside' });
    const swap = `mkdir "a"; rename "a", "real"; symlink "${outside}", "a"; unlink "a"; rename "real", "a"`;
    const swapping = sandbox.run(`touch started; perl -e 'until (-e "stop") { ${swap} }'`);
    await expect.poll(() => sandbox.read('started')).toBe('');
    for (let tries = 0; tries < 100; tries++) {
      await sandbox.write({ 'a/new': '' }).catch(() => {});
      await sandbox.remove('a/kept').catch(() => {});
      expect(await sandbox.read('a/kept')).toBeUndefined();
    }
    await sandbox.write({ stop: '' });
    expect([(await swapping).exitCode, readdirSync(outside)]).toEqual([0, ['kept']]);
  });

  it('reads a report in UTF-16 as text, or as it is', async () => {
    const sandbox = open();
    const { stdout } = await sandbox.run(`printf '\\xff\\xfeo\\0k\\0' | tee report`);
    expect([stdout, await sandbox.read('report'), (await sandbox.readBytes('report'))?.length]).toEqual([
      'ok',
      'ok',
      6,
    ]);
  });

  it('goes on after a command that timed out, and ends the rest when it is closed', async () => {
    const [sandbox, mark] = [open(), randomUUID()];
    const descriptors = () =>
      readdirSync('/proc/self/fd').filter(
        (fd) => existsSync(`/proc/self/fd/${fd}`) && /^(net|user):/.test(readlinkSync(`/proc/self/fd/${fd}`)),
      );
    const serving = sandbox.run(`exec -a "$MARK" sleep 600`, { env: { MARK: mark } }).catch(String);
    await vi.waitUntil(() => processesWith(mark).length > 0, 20_000);
    expect((await sandbox.run('sleep 600', { timeoutSeconds: 0.1 })).timedOut).toBe(true);
    expect([processesWith(mark).length, descriptors().length]).toEqual([1, 2]);
    await sandbox.dispose();
    expect([processesWith(mark), descriptors(), existsSync(sandbox.directory)]).toEqual([[], [], false]);
    expect(await serving).toContain('closed');
    await expect(sandbox.run('true')).rejects.toThrow('closed');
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
    expect(readdirSync(sandboxes.scratch).sort()).toEqual(['gitconfig', 'group', 'hosts', 'passwd']);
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

  it('is charged once for memory that its processes share', async () => {
    // Nine processes hold one string of 24 MB while the watchdog looks several times.
    const crowd = `kept=$(head -c 24000000 /dev/zero | tr '\\0' x); for i in $(seq 8); do (sleep 1; :) & done; wait`;
    expect(await run(crowd)).toMatchObject({ exitCode: 0, exceeded: undefined });
  });

  it("does not use up another command's processes", async () => {
    const { run } = open();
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
      SandboxError,
    );
  });
});
