import { setTimeout as sleep } from 'node:timers/promises';
import { excerpt } from '@countersign/contracts/excerpt';
import { shellQuote } from '@countersign/local/run';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { CommandResult } from '@countersign/sandbox/bubblewrap';
import type { Sandbox, SandboxCommand } from '@countersign/sandbox/sandbox';
import type { SandboxHost, SharedFolder } from '@countersign/sandbox/sandbox-host';
import { describeEnd } from '../steps/command-outcome';
import { cleanLog } from '../steps/log';

/** A service did not start, or died, and the code in its checkout may be why. */
export class ServiceFailed extends Inconclusive {
  override readonly culprit = 'service';

  constructor(
    readonly headline: string,
    log = '',
  ) {
    super(log ? `${headline} Its log:\n${log}` : headline);
  }
}

/** Where a server finds the folder that it has to itself. */
export const OWN = '/countersign/service';

/** How to start one service. */
export interface Launch extends Pick<SandboxCommand, 'command' | 'env' | 'mounts' | 'path'> {
  name: string;
  ready: string;
  /** How long it may take to be ready, if less than usual. */
  seconds?: number;
  /** What a preset tells the steps. A service without it has a command, which may run the checkout's code. */
  offers?: Record<string, string>;
  /** Fills the server's own folder before it starts. */
  prepare?(folder: string): Promise<void>;
}

const LIFETIME_SECONDS = 7 * 24 * 3600;
const LOOK_MS = 10;
const LOG_BYTES = 2000;

/** `ready` is tried beside the server, so that it sees the same /tmp. Exit code 127 says that it can never pass. */
const scriptOf = ({ command, ready }: Launch): string =>
  [
    `exec >${OWN}/log 2>&1`,
    `(for ((tries = 0; ; tries++)); do bash -o pipefail -c ${shellQuote(ready)} >${OWN}/trying 2>&1; code=$?`,
    `mv ${OWN}/trying ${OWN}/tried; ((code % 127)) || break; ((tries < 25)) && sleep 0.02 || sleep 0.25; done`,
    `echo $code >${OWN}/ready) & disown`,
    `bash -o pipefail -c ${shellQuote(command)}`,
  ].join('\n');

/** One service, from its start to its end, as a command that runs beside the steps of its sandbox. */
export class Server {
  private readonly stopping = new AbortController();
  /** Fires when the server dies or is stopped. */
  readonly ended = this.stopping.signal;
  private readonly finished: Promise<unknown>;
  private end: { result: CommandResult } | { error: unknown } | undefined;

  constructor(
    readonly launch: Launch,
    sandbox: Sandbox,
    private readonly folder: SharedFolder,
    private readonly options: { limits: SandboxHost['limits']; secrets: string[]; signal: AbortSignal },
  ) {
    const { env, path, mounts = [] } = launch;
    this.finished = sandbox
      .run({
        ...{ command: scriptOf(launch), env, path, timeoutSeconds: LIFETIME_SECONDS },
        mounts: [...mounts, { source: folder.directory, target: OWN, writable: true }],
        signal: AbortSignal.any([options.signal, this.stopping.signal]),
      })
      .then(
        (result) => (this.end = { result }),
        (error: unknown) => (this.end = { error }),
      )
      .finally(() => this.stopping.abort());
  }

  async untilReady(seconds: number): Promise<void> {
    const deadline = performance.now() + seconds * 1000;
    let code: string | undefined;
    while (!(code = await this.folder.read('ready')) && performance.now() < deadline) {
      await this.requireAlive('did not start');
      await sleep(LOOK_MS);
    }
    if (Number(code) === 0) return;
    const why = code ? 'its `ready` command names a program that is missing' : `it was not ready after ${seconds} s`;
    throw await this.failure(`did not start: ${why}`, await this.folder.read('tried'));
  }

  async requireAlive(otherwise: string): Promise<void> {
    if (!this.end) return;
    if ('error' in this.end) throw this.end.error;
    const { result } = this.end;
    const advice = result.exitCode === 0 ? '. It must stay in the foreground' : '';
    throw await this.failure(`${otherwise} (${describeEnd(result, LIFETIME_SECONDS, this.options.limits)})${advice}`);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.finished;
    await this.folder.dispose();
  }

  private async failure(what: string, tried = ''): Promise<ServiceFailed> {
    const log = `${(await this.folder.read('log')) ?? ''}${tried && `\nready: ${tried}`}`;
    const shown = excerpt(cleanLog(log, this.options.secrets).trim(), LOG_BYTES);
    return new ServiceFailed(`The service ${this.launch.name} ${what}.`, shown);
  }
}
