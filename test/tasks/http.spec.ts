import type { Client } from '@countersign/client/client';
import { readFileSync } from 'node:fs';
import { Parser } from '@asyncapi/parser';
import { limits } from '@countersign/contracts/limits';
import { Task } from '@countersign/contracts/task';
import { validate } from '@readme/openapi-parser';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, CONTRACT, createTask } from '../support/tasks';

const stack = useStack();
let builder: TestActor, auditor: TestActor;

beforeAll(async () => {
  [builder, auditor] = await Promise.all([stack.actor('builder', ['worker']), stack.actor('auditor', ['verifier'])]);
});

async function http(method: string, path: string, body?: unknown, { token = stack.admin.token, headers = {} } = {}) {
  const raw = typeof body === 'string' || body instanceof Buffer;
  const response = await fetch(stack.url + path, {
    method,
    headers: { authorization: `Bearer ${token}`, ...headers },
    body: raw ? body : JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

it('takes a task from creation to verdict with the documented statuses', async () => {
  const created = await http('POST', '/v1/tasks', CONTRACT);
  const path = `/v1/tasks/${created.body.id}`;
  const claimed = await http('POST', `${path}/claims`, { summary: 'Fixed' }, builder);
  const waiting = http('GET', `${path}?wait=60`);
  const own = await http('POST', `${path}/verdicts`, { verdict: 'verified' }, builder);
  const verdict = await http('POST', `${path}/verdicts`, { verdict: 'verified', notes: 'Ran it' }, auditor);
  expect([created, claimed, own, verdict].map(({ status }) => status)).toEqual([201, 202, 403, 201]);
  expect(own.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  expect(own.body).toMatchObject({ code: 'E_SELF_VERIFY', status: 403 });
  const task = Task.parse((await waiting).body);
  expect(task.status).toBe('verified');
  expect(task.history.map(({ type }) => type)).toEqual([
    'task.created',
    'claim.submitted',
    'command.refused',
    'claim.verified',
  ]);
});

describe('an idempotency key', () => {
  it('gets the first result, also after the task has moved on', async () => {
    const { id: task_id } = await createTask(stack.admin);
    const claim = () => builder.call('claim_done', { task_id, summary: 'Fixed' }, { idempotencyKey: task_id });
    const [first, ...together] = await Promise.all([claim(), claim(), claim()]);
    await auditor.call('verify', { task_id, verdict: 'rejected', notes: 'Not yet' });
    expect([...together, await claim()]).toEqual([first, first, first]);
    expect((await builder.call('get_task', { task_id })).claims).toHaveLength(1);
  });

  it('gets the first result from a replica that has seen no repeat, where the command itself would be refused', async () => {
    const create = (client: Client) =>
      client.call('create_task', { ...CONTRACT, id: 'once' }, { idempotencyKey: 'id' });
    const first = await create(stack.admin);
    const fresh = await stack.start('tasks');
    expect(await create(stack.client(stack.admin.token, fresh.url))).toEqual(first);
    await fresh.stop();
  });

  it('is scoped to its caller, and refuses another request', async () => {
    const owner = await stack.actor('owner', ['assigner']);
    const create = (by: TestActor, title: string) =>
      by.call('create_task', { ...CONTRACT, title }, { idempotencyKey: 'one' });
    expect((await create(owner, 'A')).id).not.toBe((await create(stack.admin, 'A')).id);
    expect(await codeOf(create(owner, 'B'))).toBe('E_IDEMPOTENCY_CONFLICT');
  });

  it('never gives a token a second time', async () => {
    const create = () =>
      stack.admin.call('create_actor', { name: 'once', roles: ['viewer'] }, { idempotencyKey: 'actor' });
    const { token, ...rest } = await create();
    expect([token, await create()]).toEqual([expect.stringMatching(/^cst_/), rest]);
  });
});

it('pages through a filtered list, newest first', async () => {
  const ids = [];
  await stack.admin.call('save_pool', { name: 'paged', projects: ['default'] });
  for (let index = 0; index < 5; index++) ids.unshift((await createTask(stack.admin, { pool: 'paged' })).id);
  await stack.admin.call('cancel_task', { task_id: ids[2]! });
  const first = await auditor.call('list_tasks', { pool: 'paged', limit: 3 });
  const second = await auditor.call('list_tasks', { pool: 'paged', limit: 3, cursor: first.next_cursor });
  expect([[...first.tasks, ...second.tasks].map(({ id }) => id), second.next_cursor]).toEqual([ids, undefined]);
  expect((await auditor.call('list_tasks', { pool: 'paged', status: 'cancelled' })).tasks).toMatchObject([
    { id: ids[2] },
  ]);
});

it('follows a plan with the ready list, the roll-up and the lineage', async () => {
  const tasks = [{ key: 'all' }, { key: 'api', parent: 'all' }, { key: 'ui', parent: 'all', depends_on: ['api'] }].map(
    (task) => ({ ...CONTRACT, ...task }),
  );
  await stack.admin.call('apply_plan', { name: 'shop', tasks });
  const ready = async () => (await builder.call('list_tasks', { plan: 'shop', ready: true })).tasks.map(({ id }) => id);
  expect(await ready()).toEqual(['shop-api']);
  await stack.admin.call('cancel_task', { task_id: 'shop-api' });
  const { id: task_id } = await createTask(stack.admin, { supersedes: 'shop-api' });
  await builder.call('claim_done', { task_id, summary: 'Built' });
  expect(await builder.call('get_rollup', { plan: 'shop' })).toEqual({
    total: 3,
    verified: 0,
    by_status: { pending: 2, claimed: 1 },
  });
  await auditor.call('verify', { task_id, verdict: 'verified' });
  expect(await ready()).toEqual(['shop-ui']);
  expect(await builder.call('get_rollup', { parent: 'shop-all' })).toMatchObject({ total: 2, verified: 1 });
  for (const from of ['shop-api', task_id]) {
    expect((await builder.call('get_lineage', { task_id: from })).tasks.map(({ id }) => id)).toEqual([
      'shop-api',
      task_id,
    ]);
  }
});

it('streams events, and resumes from Last-Event-ID', async () => {
  const { id: task_id, position } = await createTask(stack.admin);
  const headers = { authorization: `Bearer ${auditor.token}`, 'last-event-id': String(position) };
  const response = await fetch(`${stack.url}/v1/events/stream?task_id=${task_id}`, { headers });
  await builder.call('accept_task', { task_id });
  let text = '';
  for await (const chunk of response.body!.pipeThrough(new TextDecoderStream()))
    if ((text += chunk).includes('task.accepted')) break;
  const frames = [...text.matchAll(/^id: (\d+)\ndata: (.+)$/gm)].map(([, id, data]) => [
    Number(id) - position,
    JSON.parse(data!).type,
  ]);
  expect(frames).toEqual([
    [1, 'task.assigned'],
    [2, 'task.accepted'],
  ]);
});

describe('bad input', () => {
  const step = (more: object) => ({ ...CONTRACT, verification_steps: [{ type: 'command', command: 'true', ...more }] });

  it.each([
    ['no criteria', { title: 'T' }, '/acceptance_criteria'],
    ['a blank criterion', { title: 'T', acceptance_criteria: [' \u200b'] }, '/acceptance_criteria/0'],
    ['a misspelt field', { ...CONTRACT, verfy_by: 'steps' }, '/verfy_by'],
    ['a misspelt field of a step', step({ expects: 'contains:x' }), '/verification_steps/0/expects'],
    ['an unknown expectation', step({ expect: 'contain:x' }), '/verification_steps/0/expect'],
    ['a regex that is not linear', step({ expect: 'regex:(a)\\1' }), '/verification_steps/0/expect'],
    ['an http step without a URL', step({ type: 'http' }), '/verification_steps/0/command'],
    ['a file outside the checkout', step({ files: { '../x': '' } }), '/verification_steps/0/files/..~1x'],
    ['an unknown assignee', { ...CONTRACT, assignee: 'nobody' }, '/assignee'],
    ['a base that is no full id', { ...CONTRACT, repository: { name: 'r', base: 'main' } }, '/repository/base'],
    [
      'accepting synthetic data in advance',
      { ...CONTRACT, accept_disclosures: ['synthetic_data'] },
      '/accept_disclosures/0',
    ],
    ['a deadline in the year 0', { ...CONTRACT, deadline: '0000-01-01T00:00:00Z' }, '/deadline'],
  ])('%s is refused with a pointer to it', async (_, body, pointer) => {
    expect(await http('POST', '/v1/tasks', body)).toMatchObject({ status: 422, body: { errors: [{ pointer }] } });
  });

  it.each([
    ['broken JSON', '{"title":', 400],
    ['a list', '[]', 400],
    ['bytes that are not UTF-8', Buffer.from([0x22, 0xff, 0x22]), 400],
    ['deep nesting', `{"title":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, 413],
    ['a million values', { ...CONTRACT, acceptance_criteria: Array(1e6).fill(1) }, 413],
    [
      'a contract past the size of an event',
      { ...CONTRACT, acceptance_criteria: Array(10).fill('x'.repeat(10_000)) },
      413,
    ],
    ['hidden files past their limit', step({ hidden: true, files: { a: 'x'.repeat(limits.stepsBytes) } }), 413],
    ['null for a field that is not set', { ...CONTRACT, assignee: null }, 201],
    ['a byte order mark', `\ufeff${JSON.stringify(CONTRACT)}`, 201],
  ])('%s answers %#', async (_, body, status) => {
    expect((await http('POST', '/v1/tasks', body)).status).toBe(status);
  });

  it('is told its size and the limit of its route', async () =>
    expect((await http('POST', '/session', 'x'.repeat(5000))).body.detail).toBe(
      'A request body may hold at most 4096 bytes, and this one has 5000.',
    ));

  it('is a problem at the door too', async () => {
    const answers = await Promise.all([
      http('GET', '/v1/tasks', undefined, { token: 'wrong' }),
      http('GET', '/v1/nothing'),
      http('GET', '/v1/tasks/%zz'),
      http('GET', '/v1/tasks/absent'),
      http('GET', '/v1/tasks?limit=many'),
      http('POST', '/v1/tasks', { ...CONTRACT, agent_id: 'builder' }),
    ]);
    expect(answers.map(({ body }) => body.code)).toEqual([
      'E_UNAUTHENTICATED',
      'E_NOT_FOUND',
      'E_MALFORMED',
      'E_NOT_FOUND',
      'E_VALIDATION',
      'E_IDENTITY_MISMATCH',
    ]);
  });

  it('fails alone in its batch', async () => {
    const oversized = { acceptance_criteria: Array(10).fill('x'.repeat(10_000)) };
    const codes = await Promise.all(
      [{}, oversized, {}, { supersedes: 'absent' }, {}].map((terms) => codeOf(createTask(stack.admin, terms))),
    );
    expect(codes).toEqual(['ok', 'E_TOO_LARGE', 'ok', 'E_VALIDATION', 'ok']);
  });

  it('of any text is stored, with stand-ins for NUL and lone surrogates', async () => {
    const unit = fc.oneof(
      fc.constantFrom('\0', '\ud800', '\udfff', '\n', '\\', '"', '\x1b[2J', '$1'),
      fc.string({ unit: 'grapheme', maxLength: 1 }),
    );
    const stored = async (text: string) => {
      const { id } = await createTask(stack.admin, { description: text });
      const { rows } = await stack.sql.query(
        `SELECT state::jsonb ->> 'description' AS text FROM countersign.tasks WHERE id = $1`,
        [id],
      );
      expect(rows[0].text).toBe(text.replaceAll('\0', '␀').toWellFormed());
    };
    await fc.assert(fc.asyncProperty(fc.string({ unit }), stored), { seed: 7, numRuns: 50 });
  });
});

describe('the references', () => {
  it('serves an OpenAPI document that validates', async () => {
    const { body } = await http('GET', '/openapi.json');
    expect(body.paths['/v1/tasks/{task_id}/claims'].post.responses).toHaveProperty('202');
    expect(await validate(body)).toMatchObject({ valid: true });
  });

  it('has an AsyncAPI document that its official parser accepts', async () => {
    const { document, diagnostics } = await new Parser().parse(readFileSync('docs/asyncapi.json', 'utf8'));
    expect(diagnostics.filter(({ severity }) => severity === 0).map(({ message }) => message)).toEqual([]);
    expect(document?.channels().get('events')?.messages().has('claim.rejected')).toBe(true);
  });
});
