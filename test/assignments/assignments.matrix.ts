import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Client } from '@countersign/client/client';
import { natsClient } from '@countersign/client/nats';
import { queueStatement } from '@countersign/tasks/store/tasks/queue';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { makeShop } from '../agents/shop';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, CONTRACT, createTask } from '../support/tasks';
import { expectCrowdToShare } from './crowd';

const stack = useStack({ services: ['verifier', 'reconciler', 'escalation'] });
let urls: string[], lead: TestActor, ada: TestActor, bo: TestActor;
const on = (replica: number, { token }: TestActor) => stack.client(token, urls[replica % 2]);

beforeAll(async () => {
  urls = [stack.url, (await stack.start('tasks')).url];
  [lead, ada, bo] = await Promise.all([
    stack.actor('lead', ['assigner']),
    stack.actor('ada', ['worker']),
    stack.actor('bo', ['worker']),
  ]);
});

// Each test has a label of its own, and so a queue of its own.
const queue = (label: string, terms = {}) => createTask(lead, { labels: [label], ...terms });
const take = (worker: Client, label: string, more = {}) => worker.call('take_task', { labels: [label], ...more });
const typesOf = async (task_id: string) => (await lead.call('get_task', { task_id })).history.map(({ type }) => type);
const as = ({ token }: TestActor, ...args: string[]) => cli(args, { url: stack.url, token });
const post = (body: object, signal?: AbortSignal) =>
  fetch(`${stack.url}/v1/assignments`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ada.token}` },
    body: JSON.stringify(body),
    signal,
  });

it('30 workers share 600 tasks across two replicas', () =>
  expectCrowdToShare(stack, { name: 'crowd', workers: 30, tasks: 600, urls }));

describe('an assignment', () => {
  it('is 201 with the task, by priority and then by age, and then 204', async () => {
    const priorities = Array.from({ length: 40 }, (_, index) => [0, 7, -2, undefined][index % 4]);
    const tasks = priorities.map((priority, index) => ({ ...CONTRACT, key: `${index}`, labels: ['order'], priority }));
    await lead.call('apply_plan', { name: 'order', tasks });
    const first = await post({ labels: ['order'] });
    expect([first.status, await first.json()]).toMatchObject([
      201,
      { id: 'order-1', status: 'in_progress', assignee: 'ada', lease: { seconds: 900 } },
    ]);

    // These share one message and one batch, which must read further into the queue than it does at first.
    const nats = await natsClient({ url: stack.nats.urls.orchestrator, token: bo.token });
    onTestFinished(() => nats.close());
    const taken = await Promise.all(tasks.map(() => take(nats, 'order')));
    const inOrder = tasks.toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0)).map(({ key }) => `order-${key}`);
    expect(taken.map((task) => task?.id ?? null)).toEqual([...inOrder.slice(1), null]);
    const last = await post({ labels: ['order'] });
    expect([last.status, await last.text()]).toEqual([204, '']);
  });

  it('and a list both go by every label given', async () => {
    const [, both] = [await queue('gpu'), await queue('gpu', { labels: ['os:linux', 'gpu'] })];
    const labels = ['gpu', 'os:linux'];
    expect((await ada.call('list_tasks', { labels })).tasks).toMatchObject([{ id: both.id, labels: both.labels }]);
    expect((await ada.call('take_task', { labels }))?.id).toBe(both.id);
    expect(await ada.call('take_task', { labels })).toBeNull();
    expect(await codeOf(take(ada, 'two words'))).toBe('E_VALIDATION');
  });

  it('reads the queue in the order of an index', async () => {
    const { text, values } = queueStatement({ project: 'default', labels: [] }, 16);
    const { rows } = await stack.sql.query(`EXPLAIN ${text}`, values);
    expect(JSON.stringify(rows)).toMatch(/Index Scan using tasks_in_queue/);
  });

  it('takes one task under one key, on whichever replicas it waits', async () => {
    const wish = { labels: ['key'], wait: 60 };
    const waiting = [0, 1, 0, 1].map((replica) => on(replica, ada).call('take_task', wish, { idempotencyKey: 'one' }));
    const tasks = ['a', 'b', 'c'].map((key) => ({ ...CONTRACT, key, labels: ['key'] }));
    await lead.call('apply_plan', { name: 'key', tasks });
    expect((await Promise.all(waiting)).map((task) => task?.id)).toEqual(Array(4).fill('key-a'));
    expect((await take(bo, 'key'))?.id).toBe('key-b');
  });

  it('that waits on one replica gets a task that a verdict on the other makes ready', async () => {
    const first = await createTask(lead, { assignee: 'bo' });
    const { id } = await queue('later', { depends_on: [first.id] });
    const waiting = take(on(1, ada), 'later', { wait: 60 });
    await bo.call('claim_done', { task_id: first.id, summary: 'Done' });
    await lead.call('verify', { task_id: first.id, verdict: 'verified' });
    expect((await waiting)?.id).toBe(id);
    expect((await typesOf(id)).slice(-4)).toEqual(['dependency.met', 'task.ready', 'task.assigned', 'task.started']);
  });

  it('gives nothing to a caller that has hung up', async () => {
    const answered = async () =>
      /calls_total\{operation="take_task",code="ok"\} (\d+)/.exec(
        await (await fetch(`${stack.url}/metrics`)).text(),
      )?.[1];
    const [before, hangUp] = [await answered(), new AbortController()];
    const gone = post({ labels: ['gone'], wait: 600 }, hangUp.signal).catch(() => 'gone');
    await take(on(1, bo), 'gone', { wait: 0.3 });
    await bo.call('whoami', {});
    hangUp.abort();
    expect(await gone).toBe('gone');
    await expect.poll(answered, { timeout: 30_000 }).not.toBe(before);
    const { id } = await queue('gone');
    expect((await take(bo, 'gone'))?.id).toBe(id);
  });

  it('comes from all of the projects in which the caller is a worker, and from no other', async () => {
    for (const name of ['red', 'green', 'blue']) await stack.admin.call('create_project', { name });
    const projects = { red: ['worker' as const], green: ['worker' as const], blue: ['viewer' as const] };
    const roamer = stack.client((await stack.admin.call('create_actor', { name: 'roamer', projects })).token!);
    const add = (project: string, priority: number) =>
      createTask(stack.admin, { id: `${project}-${priority}`, project, priority, labels: ['teams'] });
    await Promise.all([
      add('red', 1),
      add('green', 2),
      add('red', 3),
      add('green', 4),
      add('blue', 9),
      add('default', 8),
    ]);

    expect((await take(roamer, 'teams', { project: 'red' }))?.id).toBe('red-3');
    const codes = ['blue', 'default'].map((project) => codeOf(take(roamer, 'teams', { project })));
    expect(await Promise.all(codes)).toEqual(['E_FORBIDDEN', 'E_NOT_FOUND']);
    const next = async () => (await take(roamer, 'teams'))?.id;
    expect([await next(), await next(), await next(), await next()]).toEqual([
      'green-4',
      'green-2',
      'red-1',
      undefined,
    ]);
    const waiting = take(roamer, 'teams', { wait: 60 });
    await add('green', 0);
    expect(await waiting).toMatchObject({ id: 'green-0', project: 'green' });
  });
});

describe.concurrent('a lease', () => {
  it('lapses at no strike, and its old holder hears so without a trace in the log', async () => {
    const { id: task_id } = await queue('lapse');
    await take(ada, 'lapse', { lease: 1 });
    expect(await take(on(1, bo), 'lapse', { wait: 50 })).toMatchObject({
      id: task_id,
      strikes: 0,
      makers: ['ada', 'bo'],
    });
    await expect(ada.call('claim_done', { task_id, summary: 'Done' })).rejects.toMatchObject({
      code: 'E_RELEASED',
      message: expect.stringMatching(/Your lease lapsed.*It is now bo’s/),
    });
    expect(await codeOf(ada.call('heartbeat', { task_id }))).toBe('E_RELEASED');
    expect((await typesOf(task_id)).slice(3)).toEqual(['task.released', 'task.ready', 'task.assigned', 'task.started']);
  });

  it('is renewed by a heartbeat on any replica', async () => {
    const { id: task_id } = await queue('beat');
    const taken = await take(ada, 'beat', { lease: 3 });
    // This lease ends later than the first one would have.
    await queue('silent');
    await take(ada, 'silent', { lease: 3 });
    while (!(await take(bo, 'silent', { wait: 0.3 }))) await on(1, ada).call('heartbeat', { task_id });
    const { status, lease } = await ada.call('get_task', { task_id });
    expect([status, lease!.expires_at! > taken!.lease!.expires_at!]).toEqual(['in_progress', true]);
  });

  it('gives the example in Python its lost task back', async () => {
    const env = { PATH: process.env.PATH, COUNTERSIGN_URL: stack.url, COUNTERSIGN_TOKEN: stack.admin.token };
    const { stdout } = await promisify(execFile)('python3', ['examples/orchestrator.py'], { env });
    expect(stdout).toMatch(/^database: taken by a worker that dies\n[^]*database: verified[^]*api: verified.*\n3 of 3/);
  });
});

describe.concurrent('the command line and MCP', () => {
  it('take a task, propose follow-ups and give it back, and the assigner answers from the inbox', async () => {
    const planner = await stack.actor('planner', ['assigner']);
    await as(planner, 'create', 'Tidy', '-c', 'It is tidy', '--id', 'tidy', '--labels', 'cli', '--priority', '-3');
    expect((await as(ada, 'take', '--labels', 'cli', '--lease', '2h')).stdout).toMatch(/lease +7200 s[^]*priority +-3/);
    expect(await as(bo, 'take', '--labels', 'cli')).toMatchObject({ code: 3, stdout: 'No task is ready.\n' });
    expect((await as(ada, 'propose', 'tidy', 'Sweep', '-c', 'Swept', '--run', 'test -d .')).stdout).toContain(
      'proposal 1',
    );
    await ada.call('propose_task', { task_id: 'tidy', ...CONTRACT });
    expect((await as(ada, 'release', 'tidy', 'No broom')).stdout).toBe('Task tidy is pending.\n');

    await planner.call('list_events', { task_id: 'tidy', type: 'notice.routed', after: 0, wait: 30 });
    expect((await as(planner, 'inbox')).stdout).toMatch(
      /ada proposes follow-up 1: Sweep[^]*test -d \.[^]*countersign accept-proposal tidy 1/,
    );
    expect((await as(planner, 'accept-proposal', 'tidy', '1', '--id', 'sweep')).stdout).toBe(
      'Task sweep is pending.\n',
    );
    await as(planner, 'decline-proposal', 'tidy', '2', 'Not now');
    expect((await as(ada, 'show', 'tidy')).stdout).toMatch(
      /given back, No broom[^]*accepted as sweep[^]*declined, Not now/,
    );
    expect((await planner.call('get_inbox', {})).notices).toEqual([]);
  });

  it('do so as tools', async () => {
    const mcp = new McpClient({ name: 'spec', version: '1' });
    const headers = { authorization: `Bearer ${bo.token}` };
    await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit: { headers } }));
    const say = async (name: string, input: Record<string, unknown>) =>
      ((await mcp.callTool({ name, arguments: input })).content[0] as { text: string }).text;
    expect(await say('take_task', { labels: ['mcp'] })).toContain('No task is ready');
    const waiting = say('take_task', { labels: ['mcp'], lease: '1h', wait: 45 });
    const { id: task_id } = await queue('mcp');
    expect(await waiting).toMatch(/1\. Counts multiply[^]*Your lease ends at/);
    expect(await say('heartbeat', { task_id })).toContain('expires_at');
    expect(await say('propose_task', { task_id, ...CONTRACT })).toContain('proposal 1');
    expect(await say('release_task', { task_id })).toContain('It is pending');
    await mcp.close();
  });
});

describe.concurrent('run --workers', () => {
  async function shopWith(name: string, script: string) {
    const shop = await makeShop(stack);
    await stack.admin.call('register_repository', { name, url: shop.root });
    const runners = join(shop.root, '..', 'runners.yaml');
    writeFileSync(runners, JSON.stringify({ scripted: { command: `cat > /dev/null; ${script}` } }));
    const task = (key: string, depends_on: string[] = []) => ({
      ...CONTRACT,
      key,
      depends_on,
      labels: [name],
      repository: { name, base: shop.base },
      verification_steps: [{ type: 'command' as const, command: `test -f ${name}-${key}` }],
    });
    async function run(...args: string[]) {
      const command = ['run', ...args, '--runner', 'scripted', '--runners', runners, '--json'];
      const { code, stdout, stderr } = await shop.countersign(command, ada.token);
      return { code, stderr, statuses: JSON.parse(stdout).tasks.map(({ status }: { status: string }) => status) };
    }
    return { task, run };
  }
  /** No agent ends before a second one has begun. */
  const TOGETHER = `touch "$COUNTERSIGN_TASK" "../begun.$COUNTERSIGN_TASK"
    until [ "$(ls .. | grep -c ^begun)" -ge 2 ]; do sleep 0.1; done; echo Done.`;

  it.each([
    ['plan', '--plan'],
    ['queue', '--labels'],
  ])('runs the tasks of a %s side by side, and each after what it waits on', async (kind, option) => {
    const { task, run } = await shopWith(kind, TOGETHER);
    await lead.call('apply_plan', { name: kind, tasks: [task('c', ['a', 'b']), task('a'), task('b')] });
    expect(await run('--workers', '3', option, kind)).toMatchObject({ code: 0, statuses: Array(3).fill('verified') });
  });

  it('leaves the rest of the queue alone when its agent cannot work', async () => {
    const { task, run } = await shopWith('broken', 'echo Log in first; exit 1');
    await lead.call('apply_plan', { name: 'broken', tasks: [...'abcde'].map((key) => task(key)) });
    expect(await run('--workers', '1', '--labels', 'broken')).toMatchObject({
      code: 1,
      statuses: Array(3).fill('blocked'),
      stderr: expect.stringMatching(/Log in first[^]*no more were taken/),
    });
  });
});
