import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { listTasksStatement } from '@countersign/tasks/store/tasks/list-tasks';
import { withTables } from '@countersign/tasks/store/reads';
import { FIND_KEYS } from '@countersign/tasks/store/idempotency';
import { useStack } from '../support/stack';
import { codeOf, CONTRACT, createTask } from '../support/tasks';

const stack = useStack();
let urls: string[];
const on = (replica: number, { token }: { token: string }) => stack.client(token, urls[replica % 2]);

beforeAll(async () => {
  urls = [stack.url, (await stack.start('tasks')).url];
});

describe('across two replicas', () => {
  it('16 concurrent claims have one winner', async () => {
    const workers = await Promise.all(
      Array.from({ length: 16 }, async (_, index) => on(index, await stack.actor(`worker-${index}`, ['worker']))),
    );
    for (let round = 0; round < 10; round++) {
      const { id: task_id } = await createTask(on(round, stack.admin));
      const codes = await Promise.all(
        workers.map((worker) => codeOf(worker.call('claim_done', { task_id, summary: 'Mine' }))),
      );
      expect(codes.toSorted()).toEqual([...Array(15).fill('E_INVALID_STATE'), 'ok']);
      expect((await stack.admin.call('get_task', { task_id })).claims).toHaveLength(1);
    }
  });

  it('one key makes one task', async () => {
    const tasks = await Promise.all(
      [0, 1, 0, 1].map((replica) =>
        on(replica, stack.admin).call('create_task', CONTRACT, { idempotencyKey: 'shared' }),
      ),
    );
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
  });

  it('a cycle is found through a long chain that only the other has in memory', async () => {
    const tasks = Array.from({ length: 1000 }, (_, index) => ({
      ...CONTRACT,
      key: `${index}`,
      depends_on: index > 0 ? [`${index - 1}`] : [],
    }));
    await on(0, stack.admin).call('apply_plan', { name: 'chain', tasks });
    expect(await codeOf(createTask(on(1, stack.admin), { parent: 'chain-0', depends_on: ['chain-999'] }))).toBe(
      'E_DEPENDENCY_CYCLE',
    );
  });

  it('a wait on one hears of a verdict on the other', async () => {
    const [builder, auditor] = await Promise.all([
      stack.actor('builder', ['worker']),
      stack.actor('auditor', ['verifier']),
    ]);
    const { id: task_id } = await createTask(stack.admin);
    await on(1, builder).call('claim_done', { task_id, summary: 'Done' });
    const waiting = on(1, builder).call('get_task', { task_id, wait: 600 });
    await on(0, auditor).call('verify', { task_id, verdict: 'verified' });
    expect((await waiting).status).toBe('verified');
  });

  it.each(['list_tasks', 'create_task'] as const)('a revoked token fails %s at once', async (operation) => {
    const actor = await stack.actor(`leaver-${operation}`, ['assigner']);
    const attempt = () => codeOf(on(1, actor).call(operation, operation === 'create_task' ? CONTRACT : {}));
    expect(await attempt()).toBe('ok');
    await on(0, stack.admin).call('revoke_token', { token_id: (await actor.call('whoami', {})).token_ids[0]! });
    expect(await attempt()).toBe('E_UNAUTHENTICATED');
  });

  it('a busy one does not starve the other, and the log has no gap or fork', async () => {
    const [busy, quiet] = [on(0, stack.admin), on(1, stack.admin)];
    let flooding = true;
    const flood = Array.from({ length: 32 }, async () => {
      while (flooding) await createTask(busy);
    });
    for (let round = 0; round < 20; round++) await createTask(quiet);
    flooding = false;
    await Promise.all(flood);
    const { rows } = await stack.sql
      .query(`SELECT count(*) FILTER (WHERE position <> number OR prevhash <> earlier)::int AS broken FROM (
      SELECT position, row_number() OVER log AS number, event::json ->> 'prevhash' AS prevhash, lag(hash) OVER log AS earlier
      FROM countersign.events WINDOW log AS (ORDER BY position)) AS links`);
    expect(rows).toEqual([{ broken: 0 }]);
  });
});

describe('Postgres itself', () => {
  it.each([
    `UPDATE countersign.events SET actor = 'x'`,
    'DELETE FROM countersign.events',
    'TRUNCATE countersign.events',
    'DELETE FROM countersign.artifacts',
    `UPDATE countersign.claims SET claimant = 'x'`,
  ])('refuses %s', (sql) => expect(stack.sql.query(sql)).rejects.toThrow(/append-only/));

  it.each([
    ['verifier = claimant', 'no_self_verification'],
    ['approver = claimant', 'no_self_verification'],
    [`status = 'verified', verifier = NULL`, 'verdict_has_verifier'],
  ])('refuses a claim with %s', (change, constraint) =>
    expect(stack.sql.query(`UPDATE countersign.claims SET ${change}`)).rejects.toMatchObject({ constraint }),
  );

  it('reads lists and keys through their indexes', async () => {
    const client = await stack.sql.connect();
    onTestFinished(() => client.release(true));
    await client.query('ANALYZE; SET enable_seqscan = off; SET enable_bitmapscan = off');
    const planOf = async ({ text, values }: { text: string; values?: unknown[] }) =>
      JSON.stringify((await client.query(`EXPLAIN ${withTables(text, 'everything')}`, values)).rows);
    for (const filter of ['assignee', 'assigner', 'pool', 'repository', 'parent', 'plan']) {
      expect(await planOf(listTasksStatement({ [filter]: 'rare' }, 100))).toContain(`tasks_by_${filter}`);
    }
    expect(await planOf(listTasksStatement({}, 100))).toContain('Index Scan Backward using tasks_by_status');
    expect(await planOf({ text: FIND_KEYS, values: ['a', 'k'] })).toContain('idempotency_keys_pkey');
  });
});
