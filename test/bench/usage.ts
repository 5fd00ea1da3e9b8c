import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { sum } from '../../services/cli/src/prove/statistics';

/** Process ids by name. */
export type Processes = Record<string, number>;

/** Linux reports CPU time in hundredths of a second, whatever the kernel's own tick. */
const TICK_MICROSECONDS = 10_000;

/** A process may end between two looks at it. */
function read(
  pid: number | string,
  file: string,
  how: (path: string, encoding: 'utf8') => string = readFileSync,
): string {
  try {
    return how(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields of /proc/PID/stat from the third on. The second is a name that may hold spaces. */
const stat = (pid: number | string): number[] => read(pid, 'stat').split(') ').at(-1)!.split(' ').map(Number);
const kibibytes = (text: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0);

/** Postgres is its first process and that one's children. */
const family = (pid: number): number[] => [
  pid,
  ...readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && stat(name)[1] === pid)
    .map(Number),
];

/** A process and all that it has started, however deep: their CPU time so far, and the folders that they are in. */
export function treeOf(root: number): { microseconds: number; folders: string[] } {
  const all = readdirSync('/proc').flatMap((name) =>
    /^\d+$/.test(name) ? { pid: Number(name), fields: stat(name) } : [],
  );
  const members = all.filter(({ pid }) => pid === root);
  for (const member of members) members.push(...all.filter(({ fields }) => fields[1] === member.pid));
  return {
    microseconds: sum(members.flatMap(({ fields }) => fields.slice(11, 15))) * TICK_MICROSECONDS,
    folders: members.map(({ pid }) => read(pid, 'cwd', readlinkSync)),
  };
}

const byName = (processes: Processes, figure: (pid: number, name: string) => number): Record<string, number> =>
  Object.fromEntries(Object.entries(processes).map(([name, pid]) => [name, figure(pid, name)]));

/** User and system time so far, of all threads and of the children that have ended. */
export const cpuMicroseconds = (processes: Processes): Record<string, number> =>
  byName(processes, (pid, name) => {
    const members = name === 'postgres' ? family(pid) : [pid];
    return sum(members.flatMap((member) => stat(member).slice(11, 15))) * TICK_MICROSECONDS;
  });

/** The peak resident size. Postgres's processes share memory, so theirs is the sum of their present shares. */
export const memoryMegabytes = (processes: Processes): Record<string, number> =>
  byName(processes, (pid, name) => {
    const size =
      name === 'postgres'
        ? sum(family(pid).map((member) => kibibytes(read(member, 'smaps_rollup'), 'Pss')))
        : kibibytes(read(pid, 'status'), 'VmHWM');
    return (size * 1024) / 1e6;
  });
