import { streams } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { jetstream } from '@nats-io/jetstream';
import { beforeAll, describe, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, CONTRACT, createTask, SECRET } from '../support/tasks';

const stack = useStack({ services: ['verifier'] });
let builder: TestActor, owner: TestActor;

beforeAll(async () => {
  [builder, owner] = await Promise.all([
    stack.actor('builder', ['worker', 'assigner']),
    stack.actor('owner', ['assigner']),
  ]);
});

/** Every row of every table, and the event stream. */
async function everythingStored({ artifacts }: { artifacts: boolean }) {
  const { rows: tables } = await stack.sql.query(
    `SELECT tablename FROM pg_tables WHERE schemaname = 'countersign' AND tablename <> 'artifacts'`,
  );
  const queries = tables.map(({ tablename }) => `SELECT row::text AS text FROM countersign.${tablename} AS row`);
  if (artifacts) queries.push(`SELECT convert_from(content, 'UTF8') FROM countersign.artifacts`);
  const texts = (await stack.sql.query(queries.join(' UNION ALL '))).rows.map(({ text }) => text);
  const { position } = await owner.call('list_events', { limit: 1000 });
  const nats = await connectNats(stack.nats.urls.orchestrator);
  for await (const message of await (await jetstream(nats).consumers.get(streams.events)).consume()) {
    texts.push(message.string());
    if (message.seq >= position) break;
  }
  await nats.close();
  return texts.join('\n') + stack.logs();
}

describe('a gate on what a claim attaches', () => {
  const marker = ['TO', 'DO'].join('');
  const evidence = [
    { kind: 'diff', text: `--- a/cart.js\n+++ b/cart.js\n@@ -1 +1,2 @@\n const a = 1;\n+// ${marker}: discounts\n` },
  ];

  it('refuses it with the findings, on the record, until the assigner waives them', async () => {
    const { id: task_id } = await createTask(owner, { assignee: 'builder' });
    const claim = () => builder.call('claim_done', { task_id, summary: 'Done', evidence });
    await expect(claim()).rejects.toMatchObject({
      details: {
        status: 409,
        code: 'E_GATE_REFUSED',
        findings: [{ code: 'debt_marker_found', path: 'cart.js', line: 2 }],
      },
    });
    expect(await owner.call('get_task', { task_id })).toMatchObject({
      status: 'assigned',
      strikes: 0,
      history: [{}, { type: 'claim.refused' }],
    });
    await owner.call('grant_waiver', { task_id, code: 'debt_marker_found', reason: 'Tracked elsewhere' });
    const [stored] = (await claim()).claims;
    expect(stored?.findings).toMatchObject([{ waived: true }]);
    expect((await owner.call('get_artifact', { task_id, digest: stored!.evidence![0]!.digest })).text).toBe(
      evidence[0]!.text,
    );
  });

  it('answers others while it reads a 10 MB log', async () => {
    const [large, small] = await Promise.all([createTask(owner), createTask(owner)]);
    const order: string[] = [];
    const claim = (task_id: string, text: string) =>
      builder
        .call('claim_done', { task_id, summary: 'Done', evidence: [{ kind: 'test', text }] })
        .then(() => order.push(task_id));
    await Promise.all([
      claim(large.id, 'ok 1 - adds the items of a cart\n'.repeat(330_000)),
      claim(small.id, 'ok 1 - adds'),
    ]);
    expect(order).toEqual([small.id, large.id]);
  });
});

it('keeps a secret out of every event, artifact, log and reply', async () => {
  await stack.admin.call('set_policy', { gates: { secret_found: 'observe' } });
  const [head, tail] = [SECRET.slice(0, 8), SECRET.slice(8)];
  const steps = [{ type: 'command', command: `a=${head}; echo "$a"'${tail}'; false` } as const];
  const { id: task_id } = await createTask(owner, { description: SECRET, verification_steps: steps });
  const replies = [
    await builder.claimAndWait({
      task_id,
      summary: `Used ${SECRET}`,
      evidence: [{ kind: 'notes', text: `token ${SECRET}` }],
    }),
    await builder.call('block_task', { task_id, reason: SECRET }),
    await createTask(owner, { verification_steps: [{ type: 'command', command: `curl -u ${SECRET}` }] }).catch(
      ({ details }) => details,
    ),
    await createTask(owner, { assignee: SECRET }).catch(({ details }) => details),
    await stack.admin
      .call('register_repository', { name: 'r', url: `https://${SECRET}@git.example/r` })
      .catch(({ details }) => details),
  ];
  expect(replies.map(({ status }) => status)).toEqual(['in_progress', 'blocked', 422, 422, 422]);
  const seen = JSON.stringify(replies) + (await everythingStored({ artifacts: true }));
  for (const secret of [SECRET, builder.token, stack.admin.token]) expect(seen).not.toContain(secret);
});

it('tells a maker only the name of a hidden step and whether it passed', async () => {
  const hidden = {
    type: 'command',
    name: 'held-out',
    hidden: true,
    command: 'cat key.txt; false # PRIVATE',
    expect: 'contains:PRIVATE',
    files: { 'key.txt': 'PRIVATE' },
  } as const;
  const { id: task_id } = await createTask(owner, { verification_steps: [hidden] });
  const task = await builder.claimAndWait({ task_id, summary: 'Done' });
  expect(task.claims[0]?.verdict?.notes).toBe('Hidden step held-out failed.');
  const digests = [
    (task.verification_steps[0] as { digest: string }).digest,
    task.claims[0]!.result!.steps[0]!.log_digest!,
  ];
  const { id: own } = await createTask(builder, { description: digests.join() });
  for (const digest of digests) {
    expect(await codeOf(builder.call('get_artifact', { task_id, digest }))).toBe('E_FORBIDDEN');
    expect(await codeOf(builder.call('get_artifact', { task_id: own, digest }))).toBe('E_NOT_FOUND');
    expect((await owner.call('get_artifact', { task_id, digest })).text).toContain('PRIVATE');
  }
  const shown = await Promise.all(
    [
      ['show', task_id],
      ['log', task_id],
      ['events', '--json'],
    ].map((args) => cli(args, { url: stack.url, token: builder.token })),
  );
  expect(JSON.stringify([task, shown]) + (await everythingStored({ artifacts: false }))).not.toContain('PRIVATE');
});

it('lets only its owner learn whether a plan’s hidden step is the same as before', async () => {
  const apply = (by: TestActor, answer: number) =>
    codeOf(
      by.call('apply_plan', {
        name: 'quiz',
        tasks: [
          {
            ...CONTRACT,
            key: 'a',
            assignee: 'builder',
            verification_steps: [{ type: 'command', command: `test ${answer}`, hidden: true }],
          },
        ],
      }),
    );
  expect([await apply(owner, 42), await apply(owner, 42), await apply(owner, 43)]).toEqual([
    'ok',
    'ok',
    'E_VALIDATION',
  ]);
  expect([await apply(builder, 42), await apply(builder, 43)]).toEqual(['E_VALIDATION', 'E_VALIDATION']);
});

it('keeps a repository’s hidden default steps from someone who only assigns a task on it', async () => {
  await stack.admin.call('register_repository', {
    name: 'shop',
    url: '/shop',
    default_steps: [{ type: 'command', command: 'true', hidden: true }],
  });
  const { id: task_id, verification_steps } = await createTask(builder, {
    repository: { name: 'shop', follow: 'main' },
  });
  expect(
    await codeOf(
      builder.call('get_artifact', { task_id, digest: (verification_steps[0] as { digest: string }).digest }),
    ),
  ).toBe('E_FORBIDDEN');
});
