import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { COPY_FILTER } from './copy-filter';
import type { Mounted } from './layers';
import type { Lifeline } from './lifeline';
import type { Loopback } from './loopback';
import { outputPipes } from './output-pipes';
import type { SandboxLimits } from './settings';
import { FD, startBubblewrap } from './start-bubblewrap';
import { SAME_IDS, SANDBOX_ID } from './user';
import { type Limit, watch } from './watchdog';

export interface CommandResult {
  /** 128 plus the signal's number for a command that was killed. */
  exitCode: number;
  timedOut: boolean;
  /** The limit for which the command was ended. */
  exceeded?: Limit;
  stdout: string;
  stderr: string;
  /** Programs that the command's own shell, rather than a script it called, looked for and did not find. */
  notFound: string[];
}

export interface Launch {
  bwrap: string;
  lifeline: Lifeline;
  loopback: Loopback;
  mounted?: Mounted;
  /** The host's network, instead of the loopback. */
  network?: boolean;
  /** Mounts and variables. */
  options: string[];
  command: string;
  input?: string;
  niced?: boolean;
  /** The folders that count towards the disk limit. The first is ours, and output pipes are made in it. */
  folders: [string, ...string[]];
  limits: SandboxLimits;
  timeoutMs: number;
  signal: AbortSignal;
}

const [NOTES_FD, USER_FD, NET_FD, MOUNT_FD, FILTER_FD] = [6, 7, 8, 9, 10];
const MAX_NOTES_LENGTH = 4096;

// Each command has a user namespace of its own, in which the kernel counts its processes apart from any other's.
const ISOLATE = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --hostname sandbox';
const CONFINE = '--die-with-parent --new-session --cap-drop ALL';

// A worker that is not root passes for root in the loopback's namespace, and a command gets its real ids back.
const AS_WORKER = `--uid ${process.getuid?.()} --gid ${process.getgid?.()}`;

// Root must make the mounts, since only it can reach a toolchain under /root, and gives itself up right after.
const AS_ROOT = '--cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_SETPCAP --cap-add CAP_DAC_READ_SEARCH';
const LEAVE_ROOT = `/usr/bin/setpriv --reuid ${SANDBOX_ID} --regid ${SANDBOX_ID} --clear-groups --inh-caps=-all --bounding-set=-all --no-new-privs`;

// Only a process in the parent of a user namespace may map its ids, and that parent is the loopback's. So a shell
// there is sent the first process's id, maps it, and lets bubblewrap go on by ending.
const MAP_IDS = `exec "$@" ${FD.mapped}< <(exec ${FD.info}>&-; read -r pid <&${FD.mapped} && for map in uid_map gid_map; do echo ${SAME_IDS} > /proc/$pid/$map; done)`;

/** Before the shell runs, a variable such as LD_PRELOAD would reach setpriv, which is still root. So it comes under another name. */
export const DEFERRED = 'COUNTERSIGN_SET_';

const PRELUDE = [
  `for _name in \${!${DEFERRED}@}; do export "\${_name#${DEFERRED}}=\${!_name}"; unset $_name; done; unset _name`,
  // Descriptors that the worker was itself started with are passed down by Node and bubblewrap alike.
  `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3 || fd == ${NOTES_FD})) || exec {fd}>&-; done; unset fd`,
  // The first note says that the sandbox was built, which tells the command's exit code from bubblewrap's.
  `echo >&${NOTES_FD}`,
  `command_not_found_handle() { echo "$1" >&${NOTES_FD}; echo "$1: command not found" >&2; return 127; }`,
].join('; ');

function commandLine({ bwrap, network, niced, mounted, command, limits }: Launch): string[] {
  const join = `nsenter --preserve-credentials --user=/proc/self/fd/${USER_FD}`;
  const words = [
    `${ISOLATE} ${CONFINE} --args ${FD.options}${mounted ? ` --seccomp ${FILTER_FD}` : ''}`,
    SANDBOX_ID === undefined ? `${AS_WORKER} --` : `${AS_ROOT} -- ${LEAVE_ROOT}`,
    '/bin/bash --norc -o pipefail -c',
  ];
  // The watchdog ends a command at its limits; these only bound what can happen between two of its looks.
  const bounds = `ulimit -u ${limits.processes * 2} -f ${Math.ceil(limits.diskBytes / 1024)} -c 0 || exit`;
  return [
    ...(niced ? ['nice'] : []),
    ...(network ? join : `${join} --net=/proc/self/fd/${NET_FD}`).split(' '),
    ...(mounted ? [`--mount=/proc/self/fd/${MOUNT_FD}`] : []),
    ...(SANDBOX_ID === undefined ? [] : ['/bin/bash', '--norc', '-c', MAP_IDS, 'bash']),
    bwrap,
    ...words.join(' ').split(' '),
    `${bounds}; ${PRELUDE}\n${command}`,
    'bash',
  ];
}

/** Should the host run out of memory, the kernel is to take a step before a server. */
function offerToKernel(init: number): void {
  try {
    writeFileSync(`/proc/${init}/oom_score_adj`, '1000');
  } catch {
    // Not every host allows it.
  }
}

/** Runs one command under bubblewrap. By the time this settles, every process that it started is gone. */
export async function bubblewrap(launch: Launch): Promise<CommandResult> {
  const { folders, limits, signal, options, lifeline, loopback, mounted } = launch;
  if ([launch.command, ...options].some((text) => text.includes('\0')))
    throw new Error('the command, or one of its variables, holds a NUL character, which no program can be given');
  let ended: Limit | 'time' | 'abort' | undefined;
  let init: number | undefined;
  const end = (reason: typeof ended): void => {
    ended ??= reason;
    // Killing the first process of a PID namespace kills the rest, and bubblewrap exits only after they have.
    if (init !== undefined && child.exitCode === null && child.signalCode === null) killQuietly(init);
  };

  const pipes = await outputPipes(folders[0], limits.outputBytes, () => end('output'));
  const { child, stream, first, closed } = startBubblewrap({
    argv: commandLine(launch),
    options,
    stdio: [launch.input === undefined ? 'ignore' : 'pipe', ...pipes.writers],
    more: ['pipe', loopback.user, loopback.net, ...(mounted ? ([mounted.namespace, 'pipe'] as const) : [])],
    lifeline,
  });
  if (mounted && child.pid) stream(FILTER_FD).end(COPY_FILTER);
  const output = pipes.collect();
  let notes = '';
  child.stdio.at(NOTES_FD)?.on('data', (chunk) => (notes = `${notes}${chunk}`.slice(0, MAX_NOTES_LENGTH)));
  const done = new AbortController();
  const timer = setTimeout(end, launch.timeoutMs, 'time');
  signal.addEventListener('abort', () => end('abort'), { signal: done.signal });
  try {
    init = await first;
    if (init !== undefined) offerToKernel(init);
    stream(FD.mapped).end(init === undefined || SANDBOX_ID === undefined ? '' : `${init}\n`);
    if (launch.input !== undefined) stream(0).end(launch.input);
    if (init !== undefined) {
      if (ended || signal.aborted) end('abort');
      // The watchdog fails only when the folders are already gone.
      watch(init, folders, limits, done.signal).then(
        (limit) => limit && end(limit),
        () => {},
      );
    }
    const [[code, killedBy], [stdout = '', stderr = '']] = await Promise.all([closed, output]);
    signal.throwIfAborted();
    if (notes === '' && ended !== 'time') throw new Error(stderr.trim() || `bubblewrap exited with code ${code}`);
    if (killedBy) throw new Error(`bubblewrap was killed from outside, by ${killedBy}`);
    return {
      exitCode: code ?? 128 + constants.signals.SIGKILL,
      timedOut: ended === 'time',
      exceeded: ended === 'time' || ended === 'abort' ? undefined : ended,
      stdout,
      stderr,
      notFound: notes.split('\n').filter(Boolean),
    };
  } catch (error) {
    end('abort');
    child.kill('SIGKILL');
    await Promise.allSettled([closed, output]);
    throw error;
  } finally {
    clearTimeout(timer);
    done.abort();
  }
}

function killQuietly(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just exited by itself.
  }
}
