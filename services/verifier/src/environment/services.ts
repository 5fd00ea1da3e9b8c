import { Inconclusive } from '@countersign/proof/inconclusive';
import type { Sandbox } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { type Launch, Server, ServiceFailed } from './server';

export interface ServicesOptions {
  launches: Launch[];
  secrets: string[];
  signal: AbortSignal;
}

/** One run of a step, as the services see it. */
export interface Turn<Step> {
  step: Step;
  /** The steps on whose work it may rely, such as a migration. */
  before: Step[];
  /** The mutant that stands in the checkout. */
  patch?: object;
  runAgain(step: Step): Promise<unknown>;
}

const START_SECONDS = 90;
const LEAST_MUTANT_START_SECONDS = 10;

/**
 * The services of one checkout. Each run of a step finds in them what the steps before it left, and nothing else:
 * a row that an earlier try left behind would fail a retry, or pass for the work of a mutant.
 */
export class Services<Step extends { name: string; within?: number }> {
  private servers: Server[] = [];
  /** It stays rejected, so that no later step waits again for a service that does not start. */
  private started: Promise<void> | undefined;
  private usualStartSeconds = 0;
  private patch: object | undefined;
  /** The steps that were seen to connect to anything, and the runs of those since the services started. */
  private readonly connecting = new Set<string>();
  private history: string[] = [];
  private connections = '';

  constructor(
    private readonly host: SandboxHost,
    private readonly sandbox: Sandbox,
    private readonly options: ServicesOptions,
  ) {}

  /** `work` is told when a service dies, since tests that wait for it would take their whole timeout. */
  async during<Result>(turn: Turn<Step>, work: (deaths: AbortSignal[]) => Promise<Result>): Promise<Result> {
    const { name } = turn.step;
    await this.rewind(turn);
    try {
      return await work(turn.patch ? [] : this.servers.map(({ ended }) => ended));
    } finally {
      if (await this.sawConnections()) this.connecting.add(name);
      if (this.connecting.has(name)) this.history.push(name);
      await this.requireAlive();
    }
  }

  async stop(): Promise<void> {
    const { servers } = this;
    [this.servers, this.started, this.history] = [[], undefined, []];
    await Promise.all(servers.map((server) => server.stop()));
  }

  private async rewind({ step, before, patch, runAgain }: Turn<Step>): Promise<void> {
    const needed = before.filter(({ name }) => this.connecting.has(name));
    // A step with `within` waits for something to come about, which a new start would undo.
    if (step.within && !patch && this.history.at(-1) === step.name) return void this.history.pop();
    const isStale = patch !== this.patch && this.options.launches.some(({ offers }) => !offers);
    if (isStale || this.history.some((name, at) => name !== needed[at]?.name)) await this.stop();
    this.patch = patch;
    await (this.started ??= this.start());
    for (const earlier of needed.slice(this.history.length)) {
      await runAgain(earlier);
      await this.sawConnections();
      this.history.push(earlier.name);
    }
  }

  private async start(): Promise<void> {
    const { launches, ...rest } = this.options;
    const began = performance.now();
    const forMutant = Math.ceil(Math.max(LEAST_MUTANT_START_SECONDS, 3 * this.usualStartSeconds));
    for (const launch of launches) {
      const folder = await this.host.shareFolder();
      await launch.prepare?.(folder.directory).catch(async (error: unknown) => {
        await folder.dispose();
        throw error;
      });
      const server = new Server(launch, this.sandbox, folder, { ...rest, limits: this.host.limits });
      this.servers.push(server);
      await server
        .untilReady(
          this.patch && this.usualStartSeconds ? forMutant : Math.min(START_SECONDS, launch.seconds ?? Infinity),
        )
        .catch((error: unknown) => {
          // No code of the checkout has run by the time that a preset starts, so no version of it is to blame.
          if (launch.offers && error instanceof ServiceFailed) throw new Inconclusive(error.message);
          this.excuseMutant(error);
        });
    }
    this.usualStartSeconds ||= (performance.now() - began) / 1000;
    await this.sawConnections();
  }

  private async requireAlive(): Promise<void> {
    try {
      for (const server of this.servers) await server.requireAlive('died');
    } catch (error) {
      await this.stop();
      this.excuseMutant(error);
    }
  }

  /** A mutant may well bring down a server that runs it. What counts is whether the tests then notice. */
  private excuseMutant(error: unknown): void {
    if (!this.patch || !(error instanceof ServiceFailed)) throw error;
  }

  /** Whether the kernel has counted a new TCP connection to the sandbox's loopback since it was last asked. */
  private async sawConnections(): Promise<boolean> {
    const { signal } = this.options;
    const { stdout } = await this.sandbox.run({
      command: 'echo "$(</proc/net/snmp)"',
      timeoutSeconds: START_SECONDS,
      signal,
    });
    const [names = [], counts = []] = (stdout.match(/^Tcp:.*/gm) ?? []).map((line) => line.split(' '));
    const before = this.connections;
    this.connections = counts[names.indexOf('PassiveOpens')] ?? '';
    return this.connections !== before || this.connections === '';
  }
}
