import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

function contentOf(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

/** How many processes the kernel has killed for lack of memory, if the file counts them. */
export function oomKills(counter: string): number | undefined {
  const count = /^oom_kill (\d+)$/m.exec(contentOf(counter))?.[1];
  return count === undefined ? undefined : Number(count);
}

const upFrom = (path: string): string[] => (path === dirname(path) ? [path] : [path, ...upFrom(dirname(path))]);

/**
 * The narrowest count that covers this process and its children: that of its memory cgroup, in version 1 or 2, or else
 * the machine's. A container may see its own cgroup at the top, and a cgroup may leave memory to its parent.
 */
export function findOomCounter(root = '/'): string {
  const groups = contentOf(join(root, 'proc/self/cgroup'));
  const within = (line: RegExp, mount: string, file: string): string[] => {
    const group = line.exec(groups)?.[1];
    return group === undefined ? [] : upFrom(group).map((folder) => join(root, mount, folder, file));
  };
  const counters = [
    ...within(/^\d+:memory:(\/.*)$/m, 'sys/fs/cgroup/memory', 'memory.oom_control'),
    ...within(/^0::(\/.*)$/m, 'sys/fs/cgroup', 'memory.events'),
  ];
  return counters.find((counter) => oomKills(counter) !== undefined) ?? join(root, 'proc/vmstat');
}
