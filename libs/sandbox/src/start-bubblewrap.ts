import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Lifeline } from './lifeline';
import { SANDBOX_ID } from './user';

/** The descriptors through which bubblewrap is told its options, names its first process, and waits for id maps. */
export const FD = { options: 3, info: 4, mapped: 5 };
const HANDSHAKE = `--info-fd ${FD.info}${SANDBOX_ID === undefined ? '' : ` --userns-block-fd ${FD.mapped}`}`;

type Descriptor = 'ignore' | 'pipe' | number;

export interface Start {
  /** A command line that runs bubblewrap with `--args` on `FD.options`. */
  argv: string[];
  /** They travel through a pipe, so that lent values never show in the process list. */
  options: string[];
  stdio: Descriptor[];
  /** The descriptors after those of `FD`. */
  more?: Descriptor[];
  lifeline: Lifeline;
}

export interface Started {
  child: ChildProcess;
  stream(fd: number): Duplex;
  /** The id of the first process inside, or nothing if bubblewrap failed before it had one. */
  first: Promise<number | undefined>;
  closed: Promise<[code: number | null, killedBy: NodeJS.Signals | null]>;
}

/** Starts bubblewrap so that it cannot outlive this process, whenever that is killed. */
export function startBubblewrap({
  argv: [program = '', ...args],
  options,
  stdio,
  more = [],
  lifeline,
}: Start): Started {
  const child = spawn(program, args, {
    // Detached, so that Ctrl-C reaches the worker alone and does not pass for a failure of the command.
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: [...stdio, 'pipe', 'pipe', 'pipe', ...more],
  });
  const closed = once(child, 'close') as Started['closed'];
  const gone = new AbortController();
  const untie = (): void => gone.abort();
  if (child.pid) lifeline.tie(child.pid, gone.signal);
  closed.then(untie, untie);
  // A pipe breaks when its reader has exited, and the exit says why.
  const stream = (fd: number): Duplex => (child.stdio[fd] as Duplex).on('error', () => {});

  async function greet(): Promise<number | undefined> {
    await Promise.race([once(child, 'spawn'), closed]);
    // Should the worker die before the lifeline is tied, bubblewrap gets none of these, and so fails without waiting.
    stream(FD.options).end([...HANDSHAKE.split(' '), ...options].map((option) => `${option}\0`).join(''));
    const info = await text(stream(FD.info)).catch(() => '');
    return Number(/"child-pid": (\d+)/.exec(info)?.[1]) || undefined;
  }
  return { child, stream, first: greet(), closed };
}
