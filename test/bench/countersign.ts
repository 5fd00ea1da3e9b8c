import type { Role } from '@countersign/contracts/actor';
import { streams } from '@countersign/contracts/subjects';
import { SERVICES } from '@countersign/local/service';
import { type Local, startLocal } from '@countersign/local/start-local';
import { connectNats } from '@countersign/messaging/connect';
import { jetstreamManager } from '@nats-io/jetstream';
import type { Scope } from './scope';
import { connect, expectCount, httpClient, natsClient, secondsUntil, type System } from './system';

async function anchoredPosition({ urls }: Local): Promise<number> {
  const metrics = await (await fetch(`${urls.reconciler}/metrics`)).text();
  const position = /^countersign_anchored_position\S* (\S+)$/m.exec(metrics)?.[1];
  if (position === undefined) throw new Error('The reconciler does not say how far the log is signed.');
  return Number(position);
}

export interface CountersignOptions {
  door?: 'http' | 'nats';
  /** Default: a new folder. */
  data?: string;
  env?: NodeJS.ProcessEnv;
}

export type Countersign = Awaited<ReturnType<typeof startCountersign>>;

/** What `countersign up` runs, with an assigner named lead and a worker named builder. */
export async function startCountersign(scope: Scope, { door = 'http', data, env }: CountersignOptions = {}) {
  const local = await startLocal({ data: data ?? scope.folder(), port: 0, env, report: console.error });
  scope.defer(local.stop);
  const { url, admin_token, database_url, nats_url, orchestrator_nats_url } = local.connection;
  const sql = connect(scope, database_url);

  async function client(token: string, through = door) {
    const made =
      through === 'http' ? httpClient({ url, token }) : await natsClient({ url: orchestrator_nats_url, token });
    scope.defer(() => made.close());
    return made;
  }
  const admin = await client(admin_token, 'http');
  const { actors } = await admin.call('list_actors', {});
  async function tokenOf(name: string, role: Role) {
    const { token } = actors.some((actor) => actor.name === name)
      ? await admin.call('issue_token', { name })
      : await admin.call('create_actor', { name, roles: [role] });
    return token!;
  }
  const tokens = { assigner: await tokenOf('lead', 'assigner'), worker: await tokenOf('builder', 'worker') };
  const head = async () => Number((await sql.query('SELECT max(position) FROM countersign.events')).rows[0].max);

  const system: System = {
    assigner: await client(tokens.assigner),
    worker: await client(tokens.worker),
    processes: Object.fromEntries(
      [...SERVICES, 'postgres' as const, 'nats' as const].map((name) => [name, local.pid(name)]),
    ),
    sql,

    async catchUp() {
      const [position, nats] = await Promise.all([head(), connectNats(nats_url)]);
      scope.defer(() => nats.close());
      const manager = await jetstreamManager(nats);
      const [relay, checkpoint] = await Promise.all([
        secondsUntil('The relay', async () => (await manager.streams.info(streams.events)).state.last_seq >= position),
        secondsUntil('The checkpoint', async () => (await anchoredPosition(local)) >= position),
      ]);
      return { relay, checkpoint };
    },

    async checkCounts(lifecycles) {
      await expectCount(sql, 'countersign.tasks', lifecycles);
      await expectCount(sql, `countersign.tasks WHERE status = 'verified'`, lifecycles);
      await expectCount(sql, 'countersign.claims WHERE verifier IS NOT NULL', lifecycles);
      await expectCount(sql, `countersign.events WHERE type = 'claim.verified'`, lifecycles);
      await expectCount(sql, 'countersign.events', await head());
    },
  };
  return { ...system, local, admin, tokens, client, head };
}
