import { join, relative } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { writeInside } from './disk/confined-files';
import { removeTree } from './disk/folders';
import { findOomCounter } from './oom-counter';
import { SandboxError } from './sandbox-error';
import { tempFolder, type TestHost, testHost } from './testing/host';

it.each([
  ['its cgroup, version 2', '0::/system.slice/worker', 'sys/fs/cgroup/system.slice/worker/memory.events'],
  ['a parent that controls memory for it', '0::/system.slice/worker', 'sys/fs/cgroup/system.slice/memory.events'],
  ['its cgroup, version 1', '5:pids:/\n4:memory:/worker\n0::/', 'sys/fs/cgroup/memory/worker/memory.oom_control'],
  ['a container that sees its cgroup at the top', '4:memory:/docker/1', 'sys/fs/cgroup/memory/memory.oom_control'],
  ['the machine', '0::/', 'proc/vmstat'],
])('finds the count of %s', async (_name, groups, counter) => {
  const root = tempFolder();
  onTestFinished(() => removeTree(root));
  await writeInside(root, 'proc/self/cgroup', { bytes: `${groups}\n` });
  for (const path of ['proc/vmstat', counter]) await writeInside(root, path, { bytes: 'oom 3\noom_kill 0\n' });
  expect(relative(root, findOomCounter(root))).toBe(counter);
});

describe('a command that loses a process', () => {
  // The command stands in for the kernel: it raises the count in a file of the test's, and kills.
  const kill = (victim: string) => `echo "oom_kill $(($(cut -d' ' -f2 /kernel/events) + 1))" > /kernel/next;
    cat /kernel/next > /kernel/events; kill -KILL ${victim}`;
  let sandboxes: TestHost;
  let kernel: string;
  const run = (command: string) =>
    sandboxes.run(command, { mounts: [{ source: kernel, target: '/kernel', writable: true }] });

  beforeAll(async () => {
    kernel = tempFolder();
    await writeInside(kernel, 'events', { bytes: 'oom_kill 7\n' });
    sandboxes = await testHost({ oomCounter: join(kernel, 'events') });
    await sandboxes.host.handOver(kernel);
  });
  afterAll(() => Promise.all([sandboxes.close(), removeTree(kernel)]));

  it.each([
    ['its own shell', kill('$$')],
    ['a worker, whose runner then fails', `sleep 600 & ${kill('$!')}; wait $! || exit 1`],
    ['a program whose failure it wants', `sleep 600 & ${kill('$!')}; ! wait $!`],
  ])('has no result when the kernel killed %s', async (_name, command) => {
    const error = await run(command).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(SandboxError);
    expect(String(error)).toContain('ran out of memory');
  });

  it('gains nothing by killing itself, whatever it prints and whatever was killed before', async () => {
    expect((await run('echo "Out of memory: Killed process" >&2; kill -KILL $$')).exitCode).toBe(137);
  });
});
