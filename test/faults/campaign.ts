import { chmodSync, cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpClient } from '@countersign/client/http';
import type { Role } from '@countersign/contracts/actor';
import { LOOPBACK } from '@countersign/local/ports';
import { connectNats } from '@countersign/messaging/connect';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { inspect } from './check/inspect';
import { queueStates } from './check/queue-states';
import type { Violation } from './check/violation';
import { copyBundle, type Mutation } from './cluster/bundle';
import { Cluster } from './cluster/cluster';
import { Doors } from './load/doors';
import { Load } from './load/load';
import { PullRequests } from './load/pull-requests';
import { Subscriber } from './load/subscriber';
import { Takers } from './load/takers';
import { openWorks } from './load/work';
import { Random } from './random';
import { loadFaults, schedule } from './schedule';

/** A round that is this late has failed anyway, so the next one does not wait for it. */
const PAST_THE_LIMIT_MS = 3000;
const TAKERS = 4;

export interface Plan {
  seed: string;
  kinds: string[];
  faults: number;
  /** The most faults that strike at once. */
  together: number;
  /** The load goes on after the last fault until this many have ended. */
  lifecycles: number;
  perSecond: number;
  /** No round starts later than this, whatever is left. */
  minutes: number;
  /** The longest that work may take to resume after a round. */
  resumeWithinMs: number;
  /** How long to wait for what should have happened by now. */
  patienceMs: number;
  mutation?: Mutation;
  /** A folder that takes the logs of every process. */
  logs?: string;
}

export type Outcome = Awaited<ReturnType<typeof strikeAndInspect>>;
type Closing = (() => unknown)[];

/** One run: a new cluster, the load, the faults, and the inspection. */
export async function campaign(plan: Plan): Promise<Outcome> {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-faults-'));
  // Under root, sandboxes run as another user.
  chmodSync(folder, 0o711);
  const closing: Closing = [() => removeTree(folder)];
  const close = async (): Promise<void> => {
    while (closing.length > 0) await closing.pop()!();
  };
  const interrupt = (): void => void close().finally(() => process.exit(130));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    const cluster = new Cluster(folder, copyBundle(folder, plan.mutation));
    closing.push(() => plan.logs && cpSync(cluster.logs, plan.logs, { recursive: true }));
    closing.push(() => cluster.stop());
    await cluster.start();
    return await strikeAndInspect(plan, cluster, await openClients(plan, cluster, folder, closing));
  } finally {
    await close();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

async function openClients({ seed }: Plan, cluster: Cluster, folder: string, closing: Closing) {
  const keep = <Open extends { close(): unknown }>(open: Open): Open => (closing.push(() => open.close()), open);
  const replicas = cluster.all('tasks').map(({ port }) => `http://${LOOPBACK}:${port}`);
  const natsUrl = cluster.natsUrl('orchestrator', await cluster.linkToNats());
  const admin = keep(httpClient({ url: replicas[0]!, token: cluster.adminToken }));
  const enrol = async (name: string, role: Role): Promise<Doors> =>
    keep(await Doors.open(replicas, natsUrl, (await admin.call('create_actor', { name, roles: [role] })).token!));
  const [lead, builder] = [await enrol('lead', 'assigner'), await enrol('builder', 'worker')];
  const works = keep(await openWorks(admin, folder));
  const load = new Load(lead, builder, works, new Random(seed).fork('load'));
  const workers = await Promise.all(Array.from({ length: TAKERS }, (_, index) => enrol(`taker-${index}`, 'worker')));
  const takers = new Takers(lead, workers, works.http, new Random(seed).fork('takers'));
  closing.push(() => Promise.all([load.finish(0), takers.finish(0)]));
  const pullRequests = await new PullRequests(cluster.forgeHost, new Random(seed).fork('pull requests')).register(
    admin,
  );
  closing.push(() => pullRequests.finish().catch(() => {}));
  const nats = keep(await connectNats(cluster.natsUrl('orchestrator')));
  return { admin, nats, load, takers, pullRequests, subscriber: new Subscriber(nats) };
}

async function strikeAndInspect(plan: Plan, cluster: Cluster, clients: Awaited<ReturnType<typeof openClients>>) {
  const { load, takers, pullRequests } = clients;
  const { patienceMs } = plan;
  const random = new Random(plan.seed);
  const rounds = schedule(await loadFaults(plan.kinds), plan.faults, plan.together, random.fork('schedule'));
  await load.probe(60_000);
  const started = performance.now();
  const seconds = (): number => Math.round((performance.now() - started) / 1000);
  const hasTime = (): boolean => seconds() < plan.minutes * 60;
  load.start(plan.perSecond, plan.perSecond * plan.minutes * 60);
  takers.start();
  pullRequests.start();

  const struck: string[] = [];
  const resumeMs: number[] = [];
  const late: Violation[] = [];
  for (const [index, round] of rounds.entries()) {
    if (!hasTime()) break;
    await sleep(random.between(300, 800));
    const strikes = round.map(async ({ name, strike }) => {
      const own = random.fork(`${index} ${name}`);
      await sleep(own.between(0, 500));
      return `${name} (${await strike(cluster, own)})`;
    });
    await Promise.allSettled(strikes);
    const what = (await Promise.all(strikes)).join(' + ');
    const times = await load.probe(plan.resumeWithinMs + PAST_THE_LIMIT_MS);
    const ms = Math.max(...Object.values(times));
    struck.push(...round.map(({ name }) => name));
    resumeMs.push(ms);
    console.log(`${seconds()} s, ${load.ended} lifecycles: ${what}; resumed in ${Object.values(times).join('/')} ms`);
    if (ms < plan.resumeWithinMs) continue;
    late.push({ of: 'work resumes', detail: `${JSON.stringify(times)} ms after ${what}` });
    console.log((await queueStates(cluster.natsUrl('tasks'))).join('\n'));
  }
  while (load.ended < plan.lifecycles && hasTime()) await sleep(200);
  await Promise.all([load.finish(patienceMs), takers.finish(patienceMs), pullRequests.finish()]);

  const { history } = load;
  const took = seconds();
  const { log, violations } = await inspect({ ...clients, cluster, history, patienceMs });
  return {
    history,
    queue: takers.history,
    pullRequests: pullRequests.history,
    log,
    struck,
    resumeMs,
    seconds: took,
    violations: [...violations, ...late],
  };
}
