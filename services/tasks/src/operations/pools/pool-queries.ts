import { sees } from '@countersign/contracts/actor';
import type { Output } from '@countersign/contracts/operations';
import type { Pool, RunningClaim } from '@countersign/contracts/operations/inspector';
import { Problem } from '@countersign/contracts/problem';
import { PROGRESS_MS } from '@countersign/contracts/progress';
import { ALL_QUEUED, poolConsumer, poolOfConsumer, queuedOn, streams } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import type { JetStreamManager } from '@nats-io/jetstream';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Topology } from '../../relay/topology';
import { AllPools, type WaitingClaims, waitingClaims } from '../../store/pools/pools';

type Queues = Omit<Pool, 'projects'>;

/** Of all projects. */
interface Reading {
  queues: Queues[];
  runs: RunningClaim[];
}

interface Queued {
  pool: string;
  claims: number;
  messages: number;
}

const RUNS_LISTED = 200;
/** A worker that took a claim this recently has not had to say what it is doing yet. */
const JUST_TAKEN_MS = 2 * PROGRESS_MS;

const GAUGES = [
  ['queued', 'countersign_pool_queued_claims', 'Claims that no live worker holds.'],
  ['running', 'countersign_pool_running_claims', 'Claims that a live worker has taken and not finished.'],
  ['workers', 'countersign_pool_workers', 'Workers that are asking for claims.'],
] as const;

const claimsFor = (pool: string, waiting: WaitingClaims[]): number =>
  waiting.reduce((sum, each) => sum + (each.pool === pool ? each.claims : 0), 0);

/** The claims in each pool's queues, taken or not, and how many messages hold them. */
async function claimsByQueue(manager: JetStreamManager): Promise<Map<string, Queued>> {
  const { state } = await manager.streams.info(streams.claims, { subjects_filter: ALL_QUEUED });
  const queues = new Map<string, Queued>();
  for (const [subject, messages] of Object.entries(state.subjects ?? {})) {
    const { pool, lane, taskIds } = queuedOn(subject);
    const name = poolConsumer(pool, lane);
    const before = queues.get(name) ?? { claims: 0, messages: 0 };
    queues.set(name, { pool, claims: before.claims + messages * taskIds.length, messages: before.messages + messages });
  }
  return queues;
}

/** Each pool's queues, as JetStream sees them, and what its workers are doing. */
@Injectable()
export class PoolQueries implements OnModuleInit {
  private reading?: Promise<Reading>;

  constructor(
    private readonly topology: Topology,
    private readonly nats: Nats,
    private readonly stored: AllPools,
    private readonly replica: Replica,
  ) {}

  onModuleInit(): void {
    // Without NATS or Postgres the gauges are absent, and the rest of the scrape still arrives.
    const pools = (): Promise<Queues[]> =>
      this.current().then(
        (reading) => reading.queues,
        () => [],
      );
    for (const [field, name, help] of GAUGES) {
      new Gauge({
        name,
        help,
        labelNames: ['pool'],
        async collect() {
          const current = await pools();
          this.reset();
          for (const pool of current) this.set({ pool: pool.pool }, pool[field]);
        },
      });
    }
  }

  @Handles('list_pools')
  async list(_: unknown, { caller: { sight }, reads }: Call): Promise<Output<'list_pools'>> {
    const { queues, runs: all } = await this.current();
    const runs = all.filter(({ project }) => sees(sight, project));
    const pools: Pool[] = [];
    let waiting: WaitingClaims[] | undefined;
    for (const queue of queues) {
      const { pool } = queue;
      const users = this.replica.installation.pools.get(pool)?.projects ?? [];
      const projects = users.filter((project) => sees(sight, project));
      if (projects.length === 0 && sight !== 'everything') continue;
      if (projects.length === users.length) {
        pools.push({ ...queue, projects });
        continue;
      }
      // The queue's own figures would tell of the other projects' work.
      const running = runs.filter((run) => run.pool === pool).length;
      const claims = claimsFor(pool, (waiting ??= await waitingClaims(reads)));
      pools.push({ ...queue, projects, running, queued: Math.max(0, claims - running) });
    }
    return { pools, runs: runs.slice(0, RUNS_LISTED) };
  }

  private current(): Promise<Reading> {
    return (this.reading ??= this.read().finally(() => (this.reading = undefined)));
  }

  private async read(): Promise<Reading> {
    const heard = await this.stored.heard();
    const queues = await this.readQueues(heard.pools).catch(({ message }: Error) => {
      throw new Problem('E_UNAVAILABLE', `The queues cannot be read from NATS: ${message}.`);
    });
    return {
      queues: (await this.withoutTheDead(queues)).sort((a, b) => a.pool.localeCompare(b.pool)),
      runs: heard.runs.sort((a, b) => a.started_at.localeCompare(b.started_at)),
    };
  }

  /**
   * Only a worker clears a queue. Without one, a dead worker's claims would seem to run, and a cancelled task's to
   * wait, for ever. So the tasks say how many claims such a pool has. It is left out once no project may use it.
   */
  private async withoutTheDead(queues: Queues[]): Promise<Queues[]> {
    const stalled = queues.some(({ alive, queued, running }) => !alive && queued + running > 0);
    const waiting = stalled ? await this.stored.waiting() : [];
    return queues.flatMap((each) => {
      if (each.alive) return each;
      const queued = Math.min(each.queued + each.running, claimsFor(each.pool, waiting));
      const isInUse = Boolean(this.replica.installation.pools.get(each.pool)?.projects.length);
      return isInUse || queued > 0 ? { ...each, queued, running: 0 } : [];
    });
  }

  private async readQueues(heardFrom: Set<string>): Promise<Queues[]> {
    if (!this.nats.connected) throw new Error('the connection is down');
    const manager = await this.topology.manager();
    const queues = await claimsByQueue(manager);
    const pools = new Map<string, Queues>();
    const add = (pool: string, claims: number, taken = 0, pulls = 0, justTook = false): void => {
      const { queued = 0, running = 0, workers = 0, alive = heardFrom.has(pool) } = pools.get(pool) ?? {};
      // A worker keeps one pull open on each lane that it has room in.
      pools.set(pool, {
        pool,
        queued: queued + claims - taken,
        running: running + taken,
        workers: Math.max(workers, pulls),
        alive: alive || pulls > 0 || justTook,
      });
    };
    for (const pool of this.replica.installation.pools.keys()) add(pool, 0);
    for await (const consumer of manager.consumers.list(streams.claims)) {
      const { name, num_ack_pending, num_waiting, delivered } = consumer;
      const pool = poolOfConsumer(name);
      if (pool === undefined) continue;
      const { claims = 0, messages = 0 } = queues.get(name) ?? {};
      queues.delete(name);
      // JetStream counts messages, and one may hold several claims.
      const taken = Math.round((claims * num_ack_pending) / Math.max(1, num_ack_pending, messages));
      // The client's types call `last_active` a number, and the server sends a date.
      const justTook = Date.now() - new Date(delivered.last_active).getTime() < JUST_TAKEN_MS;
      add(pool, claims, taken, num_waiting, justTook);
    }
    for (const { pool, claims } of queues.values()) add(pool, claims);
    return [...pools.values()];
  }
}
