import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { natsClient, serviceClient } from '@countersign/client/nats';
import type { CloudEvent } from '@countersign/contracts/event';
import type { Dispatch } from '@countersign/contracts/run';
import { poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { signingKey, tokenId } from '@countersign/contracts/token';
import { startChild } from '@countersign/local/child';
import { natsAccounts } from '@countersign/local/nats-accounts';
import { natsLogins, type NatsUser } from '@countersign/local/nats-users';
import { freePort } from '@countersign/local/ports';
import { findNatsServer } from '@countersign/local/programs';
import { whyNotReady } from '@countersign/local/service';
import { closedFolder } from '@countersign/local/testing/processes';
import { connectNats } from '@countersign/messaging/connect';
import { KEY_HEADER, SIGNATURE_HEADER, signMessage } from '@countersign/messaging/signing';
import { AckPolicy, type Consumer, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { headers, type NatsConnection } from '@nats-io/transport-node';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, createTask } from '../support/tasks';
import { JETSTREAM, RULES } from './subject-rules';

const stack = useStack({
  services: ['verifier', 'reconciler', 'escalation'],
  pools: ['vault', 'busy', 'late', 'down', 'lent', 'tried'],
  orchestrators: 'shop,bank,audit=bank,audit=shop,home=default',
  env: { COUNTERSIGN_POOL_DOWN_AFTER: '1s', COUNTERSIGN_WATCH_EVERY: '1s' },
});
const STEPS = { verification_steps: [{ type: 'command' as const, command: 'true' }] };
const soon = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000 });

/** Each leads a project, and does its work too. */
let shop: TestActor, bank: TestActor;

async function connectAs(user: NatsUser) {
  const connection = await connectNats(stack.nats.urls[user]!);
  onTestFinished(() => connection.close());
  return connection;
}

/** All that arrives on these subjects from now on, and those that NATS refused. */
async function listen(nats: NatsConnection, ...wanted: string[]) {
  const [heard, refused]: [string[], string[]] = [[], []];
  for (const subject of wanted) {
    nats.subscribe(subject, {
      callback: (error, message) =>
        void (error ? refused.push(subject) : heard.push(`${message.subject} ${message.string()}`)),
    });
  }
  await nats.flush();
  return { heard, refused };
}

async function consumerOf(nats: NatsConnection, project: string, after?: number) {
  const body = after === undefined ? '' : JSON.stringify({ after });
  const answer = await nats.request(subjects.consumer(project), body, { timeout: 30_000 });
  const { stream, consumer, problem } = answer.json<{ stream: string; consumer: string; problem?: { code: string } }>();
  if (problem) throw problem;
  return jetstream(nats).consumers.get(stream, consumer);
}

/** Up to the first event about this task. */
async function readUntil(consumer: Consumer, task: string) {
  const events: CloudEvent[] = [];
  while (events.at(-1)?.subject !== task) {
    const message = await consumer.next();
    if (!message) continue;
    events.push(message.json());
    expect(message.seq).toBe(Number(events.at(-1)!.sequence));
    if (message.info.consumer.startsWith('orchestrator-')) await message.ackAck();
  }
  return events;
}

const stored = async (project: string, upTo: CloudEvent) =>
  (
    await stack.sql.query(
      'SELECT event FROM countersign.events WHERE project = $1 AND position <= $2 ORDER BY position',
      [project, Number(upTo.sequence)],
    )
  ).rows.map(({ event }) => JSON.parse(event));

const give = (name: string, ...projects: string[]) => stack.admin.call('save_pool', { name, projects });

/** From the log, since the list leaves out a pool that has neither a project nor a worker. */
async function owners() {
  const { rows } = await stack.sql.query(
    `SELECT event FROM countersign.events WHERE type = 'pool.saved' ORDER BY position`,
  );
  return Object.fromEntries(
    rows.map(({ event }) => JSON.parse(event).data).map(({ name, projects }) => [name, projects]),
  );
}

async function claim(actor: Pick<TestActor, 'call'>, id: string, pool: string) {
  await createTask(actor as TestActor, { id, pool, ...STEPS });
  return actor.call('claim_done', { task_id: id, summary: 'Done' });
}

describe('with one project', () => {
  it('sets no disk aside for projects, and gives the shared user the whole log', async () => {
    const own = await listen(await connectAs('orchestrator-home'), subjects.projectEvent('default', 'task.*', '*'));
    await createTask(stack.admin, { id: 'alone' });
    const log = await readUntil(
      await jetstream(await connectAs('orchestrator')).consumers.get(streams.events),
      'alone',
    );
    expect(log.map(({ type }) => type)).toEqual(expect.arrayContaining(['actor.saved', 'pool.saved', 'task.created']));
    await soon(() => own.heard.join()).toContain('countersign.projects.default.events.task.created.alone');
    const { streams: all } = await jetstreamManager(await connectAs('tasks'));
    expect(await all.names().next()).not.toContain(streams.projects);
  });

  it('gives an orchestrator a consumer of its own when it asks', async () => {
    const events = await readUntil(await consumerOf(await connectAs('orchestrator-home'), 'default'), 'alone');
    expect(events).toEqual(await stored('default', events.at(-1)!));
  });

  it('gives `default` the pools that an earlier version knew, and brings its streams up to date', async () => {
    const { streams: all, consumers } = await jetstreamManager(await connectAs('tasks'));
    const filter_subject = subjects.claim('opened', 'http', '*');
    const queue = { durable_name: poolConsumer('opened', 'http'), filter_subject, ack_policy: AckPolicy.Explicit };
    await consumers.add(streams.claims, queue);
    await all.update(streams.claims, { subjects: [subjects.claim('*', '*', '*')] });
    await stack.sql.query(`UPDATE countersign.tasks SET pool = 'named' WHERE id = 'alone'`);
    onTestFinished((await stack.start('tasks', { COUNTERSIGN_POOLS: 'set' })).stop);

    await soon(owners).toMatchObject({ set: ['default'], named: ['default'], opened: ['default'] });
    await soon(async () => (await all.info(streams.claims)).config.subjects).toHaveLength(2);
  });
});

describe('with several projects', () => {
  beforeAll(async () => {
    [shop, bank] = (await Promise.all(
      ['shop', 'bank'].map(async (project) => {
        await stack.admin.call('create_project', { name: project });
        const name = `${project}-lead`;
        const { token } = await stack.admin.call('create_actor', { name, projects: { [project]: ['admin'] } });
        return Object.assign(stack.client(token!), { name, token: token! });
      }),
    )) as [TestActor, TestActor];
    await Promise.all([give('vault', 'bank'), give('default', 'default', 'shop', 'bank')]);
  });

  it('has a rule for every subject', () => {
    expect(Object.keys(RULES).toSorted()).toEqual(Object.keys(subjects).toSorted());
  });

  it.each([
    ['orchestrator-shop', 'shop'],
    ['orchestrator-home', 'default'],
    ['orchestrator', 'default'],
  ] as const)('shows %s nothing of another project, on any subject or in JetStream', async (user, project) => {
    const [stranger, isShared] = [await connectAs(user), user === 'orchestrator'];
    const isDenied = (subject: string) =>
      stranger.request(subject, '{}', { timeout: 30_000 }).then(
        () => false,
        (error) => /Permissions Violation/i.test(String(error)),
      );
    const rules = Object.values(RULES);
    const own = [`${subjects.inbox(user)}.>`, ...(isShared ? [] : [subjects.projectEvent(project, '*.*', '*')])];
    const { heard, refused } = await listen(stranger, ...own, ...rules.flatMap(({ theirs }) => theirs));
    expect(refused).toEqual(rules.flatMap((rule) => (rule.isShared && isShared ? [] : rule.theirs)));
    for (const subject of rules.flatMap(({ theirs, isOpen }) => (isOpen ? [] : theirs)))
      if (!/[*>]/.test(subject)) expect(await isDenied(subject), subject).toBe(true);
    for (const { subject, stream } of JETSTREAM)
      if (!isShared || stream !== streams.events) expect(await isDenied(subject), subject).toBe(true);

    const witness = await listen(await connectAs('tasks'), 'countersign.>', `${subjects.inbox('orchestrator-bank')}.>`);
    const { token } = bank;
    for (const durable of [false, true]) {
      const client = await natsClient({ url: stack.nats.urls['orchestrator-bank']!, token, durable });
      const [task_id, pool] = [`bank-${user}-${durable}`, durable ? 'vault' : 'default'];
      await claim(client, task_id, pool);
      if (durable) await stack.admin.call('cancel_task', { task_id });
      else expect((await bank.waitForVerdict(task_id)).claims).toMatchObject([{ result: { outcome: 'passed' } }]);
      await client.close();
    }
    await consumerOf(await connectAs('orchestrator-bank'), 'bank');
    await stack.admin.call('create_actor', { name: `bank-${user}`, projects: { bank: ['viewer'] } });
    const last = (await createTask(stack.admin, { project })).id;

    await soon(() => heard.join()).toContain(last);
    const consumer = isShared ? jetstream(stranger).consumers.get(streams.events) : consumerOf(stranger, project, 0);
    const history = await readUntil(await consumer, last);
    expect(JSON.stringify([heard, history])).not.toMatch(/bank/);
    const areas = witness.heard.filter((line) => line.includes('bank')).map((line) => line.split('.')[1]);
    expect([...new Set(areas)].toSorted()).toEqual(
      expect.arrayContaining(['claims', 'from', 'held', 'orchestrator-bank', 'projects', 'services', 'voided']),
    );
  });

  it.each([
    ['orchestrator-shop', subjects.requests],
    ['orchestrator-shop', subjects.commands],
    ['orchestrator', subjects.requests],
    ['orchestrator', subjects.commands],
  ] as const)('answers %s on %s in nobody else’s inbox', async (user, subject) => {
    const [sender, theirs] = [await connectAs(user), `${subjects.inbox('orchestrator-bank')}.mine`];
    const other = await listen(await connectAs('orchestrator-bank'), theirs);
    const mine = `${subjects.inbox(user)}.mine`;
    const own = await listen(sender, mine);
    for (const [reply_to, reply] of [[theirs, theirs], [undefined, theirs], [mine]]) {
      const calls = [{ id: 'k', operation: 'whoami' }];
      const body = Buffer.from(JSON.stringify({ issued_at: new Date().toISOString(), reply_to, calls }));
      const signature = headers();
      signature.set(KEY_HEADER, tokenId(shop.token));
      signature.set(SIGNATURE_HEADER, signMessage(signingKey(shop.token), subject, body));
      sender.publish(subject, body, { reply, headers: signature });
    }
    await soon(() => own.heard.join()).toContain('shop-lead');
    expect(other.heard).toEqual([]);
  });

  it('keeps each orchestrator’s own place in a project, with no hole and no double, also when the stream is lost', async () => {
    const [first, second] = [await connectAs('orchestrator-bank'), await connectAs('orchestrator-audit')];
    await createTask(bank, { id: 'bank-1' });
    const before = await readUntil(await consumerOf(first, 'bank', 0), 'bank-1');
    await Promise.all([createTask(shop), createTask(bank, { id: 'bank-2' })]);
    const since = await readUntil(await consumerOf(first, 'bank'), 'bank-2');
    await (await jetstreamManager(await connectAs('tasks'))).streams.delete(streams.projects);
    await createTask(bank, { id: 'bank-3' });
    const after = await readUntil(await consumerOf(first, 'bank', Number(since.at(-1)!.sequence)), 'bank-3');

    const all = await stored('bank', after.at(-1)!);
    expect([...before, ...since, ...after]).toEqual(all);
    expect(await readUntil(await consumerOf(second, 'bank'), 'bank-3')).toEqual(all);
    await expect(jetstream(second).consumers.get(streams.projects, 'orchestrator-bank_bank')).rejects.toThrow(/Permis/);
    expect(await codeOf(consumerOf(first, 'bank', 10 ** 9))).toBe('E_VALIDATION');
  });

  describe('a shared pool', () => {
    /** Takes runs as a worker with one slot would, and passes each. */
    async function workerOf(pool: string) {
      const nats = await connectAs(`verifier-${pool}`);
      const tasks = serviceClient(nats, subjects.pool(pool));
      await tasks.call('open_pool', {});
      const queue = await jetstream(nats).consumers.get(streams.claims, poolConsumer(pool));
      return async (count: number) => {
        const taken: string[] = [];
        while (taken.length < count) {
          const message = await queue.next();
          for (const { task_id, claim, run, steps } of message?.json<Dispatch[]>() ?? []) {
            if (task_id === undefined) continue;
            const passed = steps.map(({ name }) => ({ name, status: 'passed' as const }));
            const result = { outcome: 'passed' as const, worker: 'w', steps: passed, findings: [], disclosures: [] };
            await tasks.call('report_run', { task_id, claim, run, ...result });
            taken.push(task_id);
          }
          await message?.ackAck();
        }
        return taken;
      };
    }

    async function backlog(pool: string, count: number) {
      const client = await natsClient({ url: stack.nats.urls['orchestrator-shop']!, token: shop.token });
      for (let from = 0; from < count; from += 100)
        await Promise.all(Array.from({ length: 100 }, (_, at) => claim(client, `shop-${pool}-${from + at}`, pool)));
      await client.close();
    }

    const stillHeld = async (pool: string) =>
      Object.keys(
        (
          await (
            await jetstreamManager(await connectAs('tasks'))
          ).streams.info(streams.claims, { subjects_filter: subjects.held(pool, '*', '*', '*') })
        ).state.subjects ?? {},
      );

    it('takes one project’s claim ahead of another’s thousand, and counts for each only its own', async () => {
      await give('busy', 'shop', 'bank');
      const take = await workerOf('busy');
      await backlog('busy', 1000);
      await claim(bank, 'bank-single', 'busy');
      const busy = async (actor: TestActor) =>
        (await actor.call('list_pools', {})).pools.find(({ pool }) => pool === 'busy');
      expect(await busy(bank)).toMatchObject({ projects: ['bank'], queued: 1 });
      expect(await busy(shop)).toMatchObject({ projects: ['shop'], queued: 1000 });
      await soon(() => busy(stack.admin)).toMatchObject({ projects: ['shop', 'bank'], queued: 1001 });
      expect(JSON.stringify(await shop.call('list_pools', {}))).not.toMatch(/bank|vault/);

      await soon(async () => (await stillHeld('busy')).join()).toContain('bank-single');
      expect(await take(4)).toContain('bank-single');
      await stack.admin.call('reconcile', {});
      expect((await shop.call('get_task', { task_id: 'shop-busy-999' })).claims).toMatchObject([{ run: 1 }]);
    });

    it('makes a backlog from before it was shared wait its turn, and loses none of it', async () => {
      await give('late', 'shop');
      const take = await workerOf('late');
      await backlog('late', 100);
      await give('late', 'shop', 'bank');
      await soon(async () => (await stillHeld('late')).length).toBe(84);
      await claim(bank, 'bank-late', 'late');
      const taken = await take(101);
      expect(taken.slice(0, 20)).toContain('bank-late');
      expect(new Set(taken).size).toBe(101);
    });

    it('makes trials wait for their project’s turn, and still finds them', async () => {
      await give('tried', 'shop', 'bank');
      const take = await workerOf('tried');
      const trial = { repository: { name: 'till', url: stack.folder }, pool: 'tried', project: 'shop' };
      // A trial is lost where no worker asks for work.
      const nats = await connectAs('verifier-tried');
      const asking = await (
        await jetstream(nats).consumers.get(streams.claims, poolConsumer('tried', 'http'))
      ).consume({ callback: () => {} });
      onTestFinished(() => asking.stop());
      for (let count = 0; count < 5; count++)
        expect(await stack.admin.call('start_trial', trial)).toMatchObject({ status: 'queued' });
      await claim(bank, 'bank-tried', 'tried');
      await soon(async () => (await stillHeld('tried')).length).toBe(5);
      const held = (await stillHeld('tried')).find((subject) => subject.includes('.shop._'))!;
      expect(await stack.admin.call('get_trial', { id: held.split('._')[1]! })).toEqual({
        id: expect.any(String),
        status: 'queued',
      });
      expect(await take(1)).toEqual(['bank-tried']);
      expect(await stillHeld('tried')).not.toEqual([]);
    });

    it('tells each project that waits for it, and only of its own claims, when it is down', async () => {
      await give('down', 'default', 'shop', 'bank');
      await Promise.all([claim(shop, 'shop-a', 'down'), claim(shop, 'shop-b', 'down')]);
      await claim(bank, 'bank-a', 'down');
      const told = async (actor: TestActor) =>
        (await actor.call('get_inbox', {})).notices.filter(({ pool }) => pool === 'down');
      await soon(() => told(bank)).toMatchObject([{ project: 'bank', detail: expect.stringContaining('1 is') }]);
      await soon(() => told(shop)).toMatchObject([{ project: 'shop' }]);
      expect(JSON.stringify(await told(shop))).not.toContain('bank');
      const { rows } = await stack.sql.query(`SELECT project FROM countersign.notices WHERE pool = 'down' ORDER BY 1`);
      expect(rows).toEqual([{ project: 'bank' }, { project: 'shop' }]);
    });
  });

  it('runs nothing more for a project that has lost a pool, and tells no other pool', async () => {
    await give('lent', 'shop');
    const [own, other] = await Promise.all(
      ['lent', 'vault'].map(async (pool) => listen(await connectAs(`verifier-${pool}`), subjects.voided(pool))),
    );
    const events = [subjects.event('task.cancelled', '*'), subjects.projectEvent('shop', 'task.cancelled', '*')];
    expect((await listen(await connectAs('verifier-vault'), ...events)).refused).toEqual(events);
    await claim(shop, 'shop-lost', 'lent');
    await soon(async () => (await shop.call('list_pools', {})).pools).toContainEqual(
      expect.objectContaining({ pool: 'lent', queued: 1 }),
    );
    await give('lent', 'bank');

    expect(await shop.waitForVerdict('shop-lost')).toMatchObject({ status: 'escalated', strikes: 0 });
    expect([own!.heard, other!.heard]).toEqual([[expect.stringContaining('shop-lost')], []]);
    const repository = { name: 'till', url: stack.folder };
    await stack.admin.call('register_repository', { ...repository, project: 'shop' });
    for (const call of [
      stack.admin.call('start_trial', { repository, pool: 'lent' }),
      shop.call('run_base_early', { name: 'till', base: 'b'.repeat(40), pool: 'lent' }),
    ].map((each) => each.catch((error) => error.message)))
      expect(await call).toContain('may not use a pool lent');
    expect(await codeOf(shop.call('save_pool', { name: 'lent', projects: ['shop'] }))).toBe('E_FORBIDDEN');
  });

  it('keeps the bundles that two projects send under one unregistered name apart', async () => {
    const commit = 'c'.repeat(40);
    const bytes = Buffer.from(`# v2 git bundle\n${commit} HEAD\n\nPACK\0\0\0\x02\0\0\0\x01`, 'latin1');
    const bundle = { name: 'unregistered', digest: hash('sha256', bytes) };
    await bank.call('send_bundle_part', { ...bundle, part: 0, content: bytes.toString('base64') });
    await bank.call('finish_bundle', { ...bundle, commits: [commit] });
    const held = async (actor: TestActor) =>
      (await actor.call('find_bundled', { name: bundle.name, commits: [commit] })).held;
    expect(await shop.call('remove_bundles', { name: bundle.name })).toEqual({ removed: 0 });
    expect([await held(bank), await held(shop)]).toEqual([[commit], []]);
  });

  it('gives no project a pool that only a setting names', async () => {
    await stack.start('tasks', { COUNTERSIGN_POOLS: 'unsaved,vault' });
    await soon(owners).toMatchObject({ unsaved: [], set: ['default'], vault: ['bank'] });
  });
});

it('says why a worker is not ready whose pool came by a reload of NATS 2.10', async () => {
  const [folder, port] = [closedFolder(), await freePort()];
  const config = join(folder, 'nats.json');
  function configure(...pools: string[]) {
    const accounts = natsAccounts(natsLogins({ pools }, String));
    writeFileSync(config, JSON.stringify({ listen: `127.0.0.1:${port}`, jetstream: { store_dir: folder }, accounts }));
  }
  configure('default');
  const command = [await findNatsServer({ clustered: true }), '--config', config];
  const server = await startChild({ name: 'NATS', command, log: join(folder, 'log'), env: process.env });
  onTestFinished(server.stop);
  await server.until(() => server.output().includes('Server is ready'));
  configure('default', 'gpu');
  process.kill(server.pid, 'SIGHUP');
  await server.until(() => server.output().includes('Reloaded server configuration'));

  const NATS_URL = `nats://verifier-gpu:verifier-gpu@127.0.0.1:${port}`;
  const worker = await stack.start('verifier', { COUNTERSIGN_POOL: 'gpu', NATS_URL });
  onTestFinished(worker.stop);
  await soon(() => whyNotReady(worker.port)).toMatch(/JetStream does not answer.*restart NATS/);
});
