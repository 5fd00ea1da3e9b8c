import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { SandboxLimits } from './settings';
import type { Lifeline } from './lifeline';
import { outputPipes } from './output-pipes';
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
  /** Mounts and variables. They travel through a pipe, so that lent values never show in the process list. */
  options: string[];
  command: string;
  input?: string;
  /** The folders that count towards the disk limit. The first is ours, and output pipes are made in it. */
  folders: [string, ...string[]];
  limits: SandboxLimits;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** The host user and group that commands run as when the worker is root. Otherwise they run as the worker's user. */
export const SANDBOX_ID = process.getuid?.() === 0 ? 65534 : undefined;

const FD = { options: 3, info: 4, mapped: 5, notes: 6 };
const HANDSHAKE = `--info-fd ${FD.info}${SANDBOX_ID === undefined ? '' : ` --userns-block-fd ${FD.mapped}`}`;
const MAX_NOTES_LENGTH = 4096;

// Each sandbox has a user namespace of its own, in which the kernel counts its processes apart from any other's.
const ISOLATE = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --hostname sandbox';
const CONFINE = '--die-with-parent --new-session --cap-drop ALL';

// Root must make the mounts, since only it can reach a toolchain under /root, and gives itself up right after.
const AS_ROOT = '--cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_SETPCAP --cap-add CAP_DAC_READ_SEARCH';
const LEAVE_ROOT = `/usr/bin/setpriv --reuid ${SANDBOX_ID} --regid ${SANDBOX_ID} --clear-groups --inh-caps=-all --bounding-set=-all --no-new-privs`;

const PRELUDE = [
  // Descriptors that the worker was itself started with are passed down by Node and bubblewrap alike.
  `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3 || fd == ${FD.notes})) || exec {fd}>&-; done; unset fd`,
  // The first note says that the sandbox was built, which tells the command's exit code from bubblewrap's.
  `echo >&${FD.notes}`,
  `command_not_found_handle() { echo "$1" >&${FD.notes}; echo "$1: command not found" >&2; return 127; }`,
].join('; ');

function argumentsFor({ command, limits }: Launch): string[] {
  const words = [
    `${ISOLATE} ${CONFINE} --args ${FD.options}`,
    SANDBOX_ID === undefined ? '--' : `${AS_ROOT} -- ${LEAVE_ROOT}`,
    '/bin/bash --norc -o pipefail -c',
  ];
  // The watchdog ends a sandbox at its limits; these only bound what can happen between two of its looks.
  const bounds = `ulimit -u ${limits.processes * 2} -f ${Math.ceil(limits.diskBytes / 1024)} -c 0 || exit`;
  return [...words.join(' ').split(' '), `${bounds}; ${PRELUDE}\n${command}`, 'bash'];
}

/** Readies the sandbox's first process, which as root waits for this before it goes on. */
function admit(init: number, mapped: Duplex): void {
  try {
    writeFileSync(`/proc/${init}/oom_score_adj`, '1000');
  } catch {
    // Should the host run out of memory, the kernel is to take a step before a server. Not every host allows it.
  }
  if (SANDBOX_ID === undefined) return;
  for (const map of ['uid_map', 'gid_map']) writeFileSync(`/proc/${init}/${map}`, '0 0 65536');
  mapped.end('1');
}

/** Runs one command under bubblewrap. By the time this settles, every process that it started is gone. */
export async function bubblewrap(launch: Launch): Promise<CommandResult> {
  const { folders, limits, signal } = launch;
  if ([launch.command, ...launch.options].some((text) => text.includes('\0'))) {
    throw new Inconclusive(
      'The command, or one of its variables, holds a NUL character, which no program can be given.',
    );
  }
  let ended: Limit | 'time' | 'abort' | undefined;
  let init: number | undefined;
  const end = (reason: typeof ended): void => {
    ended ??= reason;
    // Killing the first process of a PID namespace kills the rest, and bubblewrap exits only after they have.
    if (init !== undefined && child.exitCode === null && child.signalCode === null) killQuietly(init);
  };

  const pipes = await outputPipes(folders[0], limits.outputBytes, () => end('output'));
  const stdin = launch.input === undefined ? 'ignore' : 'pipe';
  const child = spawn(launch.bwrap, argumentsFor(launch), {
    // Detached, so that Ctrl-C reaches the worker alone and does not pass for a failure of the command.
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: [stdin, ...pipes.writers, 'pipe', 'pipe', 'pipe', 'pipe'],
  });
  const output = pipes.collect();
  const closed = once(child, 'close') as Promise<[number | null, NodeJS.Signals | null]>;
  const done = new AbortController();
  if (child.pid) launch.lifeline.tie(child.pid, done.signal);
  const timer = setTimeout(end, launch.timeoutMs, 'time');
  signal?.addEventListener('abort', () => end('abort'), { signal: done.signal });
  try {
    await Promise.race([once(child, 'spawn'), closed]);
    // A pipe breaks when its reader has exited, and the exit says why.
    const stream = (fd: number): Duplex => (child.stdio[fd] as Duplex).on('error', () => {});
    if (launch.input !== undefined) stream(0).end(launch.input);
    // Should the worker die before the lifeline is tied, bubblewrap gets none of these, and so fails without waiting.
    const options = [...HANDSHAKE.split(' '), ...launch.options];
    stream(FD.options).end(options.map((option) => `${option}\0`).join(''));
    let notes = '';
    stream(FD.notes).on('data', (chunk) => (notes = `${notes}${chunk}`.slice(0, MAX_NOTES_LENGTH)));

    init = Number(/"child-pid": (\d+)/.exec(await text(stream(FD.info)))?.[1]) || undefined;
    if (init !== undefined) {
      admit(init, stream(FD.mapped));
      if (ended || signal?.aborted) end('abort');
      // The watchdog fails only when the folders are already gone.
      watch(init, folders, limits, done.signal).then(
        (limit) => limit && end(limit),
        () => {},
      );
    }
    const [[code, killedBy], [stdout = '', stderr = '']] = await Promise.all([closed, output]);
    signal?.throwIfAborted();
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
  } catch (cause) {
    end('abort');
    child.kill('SIGKILL');
    await Promise.allSettled([closed, output]);
    signal?.throwIfAborted();
    throw new Inconclusive(`The sandbox failed: ${(cause as Error).message}`, { cause });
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
