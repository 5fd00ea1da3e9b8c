import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { natsClient } from '@countersign/client/nats';
import { limits } from '@countersign/contracts/limits';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, CONTRACT, createTask } from '../support/tasks';
import { post } from './post';

// A quarter of the memory that the Helm chart gives tasks. A service that outgrew it would end, and fail what follows.
const stack = useStack({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
const create = ({ token }: TestActor, body: string | object = CONTRACT) => post(`${stack.url}/v1/tasks`, token, body);
const workers = (prefix: string, count: number) =>
  Promise.all(Array.from({ length: count }, (_, index) => stack.actor(`${prefix}-${index}`, ['worker', 'assigner'])));

/** Keeps the writer waiting, as a slow database would. Answers with the function that lets it go on. */
async function holdTheWriter() {
  const sql = await stack.sql.connect();
  await sql.query('BEGIN; LOCK countersign.events IN EXCLUSIVE MODE');
  let released: Promise<void> | undefined;
  const release = () => (released ??= sql.query('COMMIT').then(() => sql.release()));
  onTestFinished(release);
  void codeOf(createTask(stack.admin));
  const waiting = `SELECT FROM pg_locks JOIN pg_database ON database = oid AND datname = current_database() WHERE NOT granted`;
  await expect.poll(async () => (await stack.sql.query(waiting)).rowCount, { timeout: 10_000 }).toBe(1);
  return release;
}

/** Commands that queue like any other, and then write nothing. Each is tried once. */
async function flood({ token }: TestActor, count: number) {
  const client = await natsClient({ url: stack.nats.urls.orchestrator, token, retrySeconds: 0, timeoutSeconds: 60 });
  onTestFinished(() => client.close());
  return Array.from({ length: count }, () => codeOf(client.call('revoke_token', { token_id: '0'.repeat(16) })));
}

describe('past the bounds of a queue', () => {
  it('a noisy actor gets 429, and a quiet one’s command overtakes theirs', async () => {
    const [noisy, quiet] = await workers('neighbour', 2);
    const release = await holdTheWriter();
    const noise = await flood(noisy!, limits.callsPerActor + 1);
    expect(await Promise.race(noise)).toBe('E_RATE_LIMITED');
    expect(await create(noisy!)).toMatchObject({ status: 429, retryAfter: '1' });

    let answered = 0;
    for (const call of noise) void call.then(() => answered++);
    const [word] = await flood(quiet!, 1);
    await release();
    expect(await word).toBe('E_NOT_FOUND');
    expect(answered).toBeLessThan(limits.callsPerActor);
    await Promise.all(noise);
    expect((await create(noisy!)).status).toBe(201);
  });

  it('everyone gets 503, and what was let in is answered', async () => {
    const [late, ...crowd] = await workers('crowd', 1 + limits.queuedCommands / limits.callsPerActor + 1);
    const release = await holdTheWriter();
    const share = limits.queuedCommands / crowd.length + 1;
    const calls = (await Promise.all(crowd.map((actor) => flood(actor, share)))).flat();
    expect(await Promise.race(calls)).toBe('E_UNAVAILABLE');
    expect(await create(late!)).toMatchObject({ status: 503, retryAfter: '1' });

    await release();
    expect((await Promise.all(calls)).filter((code) => code === 'E_NOT_FOUND')).toHaveLength(limits.queuedCommands);
    expect((await create(late!)).status).toBe(201);
  });
});

describe('past the room for large bodies', () => {
  /** Starts a body that never ends. */
  function upload({ token }: TestActor, bytes: number, { declared = true } = {}) {
    const headers = { authorization: `Bearer ${token}`, ...(declared && { 'content-length': bytes }) };
    const sending = request(`${stack.url}/v1/tasks`, { method: 'POST', headers, agent: false }).on('error', () => {});
    sending.write(declared ? '{' : Buffer.alloc(bytes, ' '));
    onTestFinished(() => void sending.destroy());
    const refusal = once(sending, 'response').then(
      ([response]: IncomingMessage[]) => [response!.statusCode, response!.headers['retry-after']],
      () => [],
    );
    return { refusal, abandon: () => sending.destroy() };
  }

  it('an actor gets 429 and then everyone 503, until a sender gives up', async () => {
    const [first, second, late] = await workers('sender', 3);
    const uploads = [];
    for (const actor of [first!, second!]) {
      const own = [1, 2, 3].map(() => upload(actor, limits.httpBodyBytes));
      expect(await Promise.race(own.map(({ refusal }) => refusal))).toEqual([429, '1']);
      uploads.push(...own);
    }
    const large = { ...CONTRACT, description: 'x'.repeat(limits.textLength) };
    expect(await create(late!, large)).toMatchObject({ status: 503, retryAfter: '1' });
    expect(await upload(late!, 100_000, { declared: false }).refusal).toEqual([503, '1']);
    expect((await create(late!)).status).toBe(201);

    for (const { abandon } of uploads) abandon();
    await expect.poll(async () => (await create(first!, large)).status, { timeout: 10_000 }).toBe(201);
  });
});

describe('input past a limit', () => {
  const text = (length: number) => 'x'.repeat(length);
  const many = <Item>(count: number, item: Item) => Array<Item>(count).fill(item);
  const step = { type: 'command', command: 'true' };
  const task = (terms: object) => () => ['tasks', { ...CONTRACT, ...terms }] as const;
  const claim = (more: () => object) => () => ['tasks/none/claims', { summary: 'Done', ...more() }] as const;
  /** As many as the largest body has room for. */
  const crammed = (item: string) => () =>
    ['tasks', `{"title":[${item.repeat((limits.httpBodyBytes - 100) / item.length)}0]}`] as const;

  it.each([
    ['a body of empty objects', 413, crammed('{},')],
    ['a body of open brackets', 413, crammed('[')],
    ['nesting', 413, task({ description: JSON.parse('['.repeat(limits.nesting) + ']'.repeat(limits.nesting)) })],
    ['values', 413, task({ protect: many(limits.valuesPerCall, 0) })],
    ['an event', 413, task({ acceptance_criteria: many(5, text(limits.textLength)) })],
    ['steps’ files', 413, task({ verification_steps: [{ ...step, files: { a: text(limits.stepsBytes) } }] })],
    ['a name', 422, task({ assignee: text(limits.nameLength + 1) })],
    ['a title', 422, task({ title: text(limits.titleLength + 1) })],
    ['criteria', 422, task({ acceptance_criteria: many(limits.criteria + 1, 'Holds') })],
    ['criteria, each of them wrong', 422, task({ acceptance_criteria: many(limits.valuesPerCall - 10, 0) })],
    ['steps', 422, task({ verification_steps: many(limits.steps + 1, step) })],
    ['steps, each of them wrong', 422, task({ verification_steps: many(limits.valuesPerCall - 10, {}) })],
    ['a step’s time', 422, task({ verification_steps: [{ ...step, timeout: limits.stepSeconds + 1 }] })],
    ['a list', 422, task({ protect: many(limits.listItems + 1, 'tests') })],
    ['a summary', 422, claim(() => ({ summary: text(limits.textLength + 1) }))],
    ['a wait', 422, claim(() => ({ wait: limits.waitSeconds + 1 }))],
    [
      'pieces of evidence',
      422,
      claim(() => ({ evidence: many(limits.evidenceItems + 1, { kind: 'test', text: '' }) })),
    ],
    ['a plan', 422, () => ['plans', { name: 'big', tasks: many(limits.tasksPerPlan + 1, { ...CONTRACT, key: 'a' }) }]],
  ] as const)('%s is refused with %i', async (_, status, request) => {
    const [path, body] = request();
    const answer = await post(`${stack.url}/v1/${path}`, stack.admin.token, body);
    expect(answer.status, answer.detail).toBe(status);
    expect(answer.detail!.length).toBeLessThan(2000);
  });

  it('evidence is refused with 413', async () => {
    const [builder] = await workers('builder', 1);
    const { id } = await createTask(stack.admin, { assignee: builder!.name });
    const evidence = [{ kind: 'test', text: text(limits.evidenceBytes + 1) }];
    expect(await codeOf(builder!.call('claim_done', { task_id: id, summary: 'Done', evidence }))).toBe('E_TOO_LARGE');
  });
});
