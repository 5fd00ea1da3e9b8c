import { spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Account {
  uid: number;
  gid: number;
}

export interface ChildOptions {
  /** For messages. */
  name: string;
  command: string[];
  /** The file that takes stdout and stderr. */
  log: string;
  env: NodeJS.ProcessEnv;
  cwd?: string;
  account?: Account;
  /** Becomes the child's descriptor 3. */
  descriptor?: number;
  /** What the kernel sends the child when this process ends, however it ends. */
  orphanSignal?: NodeJS.Signals;
  stopSignal?: NodeJS.Signals;
}

export interface Child {
  pid: number;
  /** Resolves to the exit code, or the name of the signal. */
  exited: Promise<number | string>;
  /** The end of what this process has written to its log. */
  output(): string;
  /** Polls `ready`. Rejects with the log's end when the process exits first, or is still not ready after `seconds`. */
  until(ready: () => boolean | Promise<boolean>, seconds?: number): Promise<void>;
  stop(): Promise<void>;
}

const STOP_GRACE_MS = 10_000;
const OUTPUT_BYTES = 4000;

function readTail(path: string, from: number): string {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(OUTPUT_BYTES);
    const start = Math.max(from, fstatSync(file).size - OUTPUT_BYTES);
    return buffer.toString('utf8', 0, readSync(file, buffer, 0, OUTPUT_BYTES, start)).trim();
  } finally {
    closeSync(file);
  }
}

/** Starts a process that cannot outlive this one. It has its own session, so Ctrl-C reaches only us and we stop it in order. */
export async function startChild(options: ChildOptions): Promise<Child> {
  const { name, command, account, descriptor, orphanSignal = 'SIGKILL', stopSignal = 'SIGTERM' } = options;
  const log = openSync(options.log, 'a', 0o600);
  const logStart = fstatSync(log).size;
  const identity = account ? [`--reuid=${account.uid}`, `--regid=${account.gid}`, '--clear-groups'] : [];
  const child = spawn('setpriv', [...identity, `--pdeathsig=${orphanSignal}`, '--', ...command], {
    cwd: options.cwd ?? '/',
    env: options.env,
    detached: true,
    stdio: ['ignore', log, log, descriptor ?? 'ignore'],
  });
  closeSync(log);
  const exited = new Promise<number | string>((resolve) =>
    child.once('exit', (code, signal) => resolve(signal ?? code ?? 1)),
  );
  const pid = await new Promise<number>((resolve, reject) => {
    child.once('spawn', () => resolve(child.pid as number));
    child.once('error', (cause) =>
      reject(new Error(`Could not start ${name} with util-linux's setpriv: ${cause.message}`)),
    );
  });

  const output = (): string => readTail(options.log, logStart);
  const failure = (what: string): Error => new Error(`${name} ${what}. From ${options.log}:\n${output()}`);

  async function stop(): Promise<void> {
    child.kill(stopSignal);
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    await exited;
    clearTimeout(timer);
  }

  async function until(ready: () => boolean | Promise<boolean>, seconds = 120): Promise<void> {
    const deadline = Date.now() + seconds * 1000;
    for (;;) {
      const ended = child.signalCode ?? child.exitCode;
      if (await ready()) return;
      if (ended !== null) throw failure(`ended (${ended}) before it was ready`);
      if (Date.now() > deadline) {
        const error = failure(`was not ready after ${seconds} s`);
        await stop();
        throw error;
      }
      await sleep(20);
    }
  }

  return { pid, exited, output, until, stop };
}
