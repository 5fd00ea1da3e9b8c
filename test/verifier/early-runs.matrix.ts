import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { serviceClient } from '@countersign/client/nats';
import type { EarlyRun } from '@countersign/contracts/base-run';
import { subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { processesWith } from '@countersign/sandbox/testing/processes';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { makeShop } from '../agents/shop';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({ services: ['verifier'], pools: ['gpu'], env: { COUNTERSIGN_CONCURRENCY: '1' } });

let builder: TestActor;
beforeAll(async () => void (builder = await stack.actor('builder', ['worker'])));

const until = <Value>(check: () => Value | Promise<Value>) => vi.waitUntil(check, { timeout: 30_000, interval: 50 });

/** A command that passes, on a base only once the test lets it. So a claim that ran its base again would never end. */
function gate() {
  const mark = randomUUID();
  const processes = () => processesWith(`${mark}-runs`).map(Number);
  return {
    command: `name=${mark}; grep -q open hours.txt || (exec -a "$name-runs" sleep 600) || true`,
    processes,
    reached: () => until(() => processes()[0]),
    open: () => processes().forEach((pid) => process.kill(pid)),
  };
}

async function shop(...commands: string[]) {
  const name = randomUUID();
  const { url, base, commit } = await makeRepository(mkdtempSync(join(stack.folder, name)), { 'hours.txt': 'shut' });
  const default_steps = commands.map((command) => ({ type: 'command' as const, command }));
  await stack.admin.call('register_repository', { name, url, default_steps });
  const terms = { title: 'Open up', acceptance_criteria: ['It is open.'] };
  const create = async (at: object = { base }) =>
    (await stack.admin.call('create_task', { ...terms, repository: { name, ...at } })).id;
  return {
    ...{ name, url, base, default_steps, create },
    runEarly: () => stack.admin.call('run_base_early', { name, base }),
    async claim(given?: string) {
      const claimed = await commit({ 'hours.txt': 'open' });
      const task_id = given ?? (await create());
      await builder.call('claim_done', { task_id, summary: 'Opened.', commit: claimed });
      return task_id;
    },
  };
}

const outcomeOf = async (task_id: string) =>
  (await builder.call('get_task', { task_id, wait: 30 })).claims[0]?.result?.outcome;
const shared = async (): Promise<number> => (await stack.sql.query('SELECT FROM countersign.base_runs')).rows.length;

async function connect(user: string) {
  const nats = await connectNats(stack.nats.urls[user as 'tasks']);
  onTestFinished(() => nats.close());
  return nats;
}

it('runs one base once for many tasks, niced, and a claim that comes meanwhile waits for that run', async () => {
  const base = gate();
  const { create, claim, name } = await shop(base.command);
  const [nats, heard] = [await connect('tasks'), [] as string[]];
  nats.subscribe(subjects.early('*'), {
    callback: (_, each) => void heard.push(each.json<EarlyRun>().repository.name),
  });
  await nats.flush();
  const [first] = await Promise.all(Array.from({ length: 20 }, () => create({ follow: 'main' })));
  const pid = await base.reached();
  expect(getPriority(pid)).toBe(Math.min(19, getPriority() + 10));

  const task_id = await claim(first);
  await until(async () => (await builder.call('get_task', { task_id })).progress);
  expect(base.processes()).toEqual([pid]);
  base.open();
  expect([await outcomeOf(task_id), heard]).toEqual(['passed', [name]]);
});

it('gives its slot to a claim on another base, and goes on afterwards', async () => {
  const base = gate();
  const [expected, urgent] = [await shop(base.command), await shop('true')];
  await expected.runEarly();
  const pid = await base.reached();
  expect(await outcomeOf(await urgent.claim())).toBe('passed');
  await until(() => base.processes().some((each) => each !== pid));
  expect(base.processes()).not.toContain(pid);
  base.open();
});

it('keeps no failure that only the low priority caused', async () => {
  const again = gate();
  const { runEarly, claim } = await shop(
    `grep -q open hours.txt && exit; [[ $(nice) == ${getPriority()} ]] || exit 1; ${again.command}`,
  );
  await runEarly();
  const pid = await again.reached();
  again.open();
  const task_id = await claim();
  await until(() => again.processes().some((each) => each !== pid));
  again.open();
  expect(await outcomeOf(task_id)).toBe('passed');
});

it('takes a passing trial for the first base', async () => {
  const base = gate();
  const { name, url, default_steps, claim } = await shop('true', base.command);
  const { id } = await stack.admin.call('start_trial', { repository: { name, url, default_steps } });
  await base.reached();
  base.open();
  const { result } = await stack.admin.call('get_trial', { id, wait: 30 });
  await stack.admin.call('update_repository', result!.repository);
  expect(await outcomeOf(await claim())).toBe('passed');
});

it('runs the files on which a turn starts, and its stop finds that run', async () => {
  const base = gate();
  const folder = await makeShop(stack, { 'hours.txt': 'shut' });
  await folder.init('--test', `${base.command}; git log -1`, '--setup', '');
  folder.write({ 'notes.txt': 'The person’s own, not committed.' });
  await folder.start('Open the shop');
  await base.reached();
  base.open();
  folder.write({ 'hours.txt': 'open' });
  await folder.stop();
  expect((await folder.task()).claims[0]?.result?.outcome).toBe('passed');
});

it('gives a run to the pool’s next worker, and to no other pool', async () => {
  const base = gate();
  const { runEarly, claim } = await shop(base.command);
  await runEarly();
  await base.reached();
  await stack.sql.query('DELETE FROM countersign.base_runs');
  base.open();
  await until(shared);
  await stack.processes.verifier.stop();
  await stack.start('verifier');
  expect(await outcomeOf(await claim())).toBe('passed');

  const { key } = (await stack.sql.query('SELECT key FROM countersign.base_runs')).rows[0];
  const [own, other] = await Promise.all(
    ['default', 'gpu'].map(async (pool) => serviceClient(await connect(`verifier-${pool}`), subjects.pool(pool))),
  );
  const { content } = await own!.call('read_base_run', { keys: [key] });
  expect([typeof content, await other!.call('read_base_run', { keys: [key] })]).toEqual(['string', {}]);
  await other!.call('share_base_run', { key, content: btoa('forged') });
  expect(await own!.call('read_base_run', { keys: [key] })).toEqual({ content });
});
