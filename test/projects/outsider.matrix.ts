import { natsClient } from '@countersign/client/nats';
import type { Operations } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';
import type { Problem } from '@countersign/contracts/problem';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { useStack } from '../support/stack';
import { createTask } from '../support/tasks';
import { inputsOf } from './inputs';
import { furnish, MARK } from './victim';

type Answer = { code: string; text: string };
type Door = (operation: string, input: Record<string, unknown>) => Promise<Answer | undefined>;

const reachable = Object.entries(operations as Operations).filter(([, { route }]) => route);
const [queries, commands] = (['query', 'command'] as const).map((kind) =>
  reachable.filter(([, operation]) => operation.kind === kind),
) as [typeof reachable, typeof reachable];

/** These fields name something new. Names are unique across projects, so another's is refused where a free one is taken. */
const NEW_NAMES = [
  'create_task id',
  'apply_plan name',
  'create_actor name',
  'register_repository name',
  'register_repository url',
  'update_repository url',
  'start_trial repository',
  ...['find_bundled', 'send_bundle_part', 'finish_bundle', 'remove_bundles'].map((name) => `${name} name`),
];

/** All projects share one clock and one chain, so these move with the work of any. */
const steady = (text: string) =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
    .replace(/(\\?"(?:position|head|checked|spans|next_cursor)\\?":)\d+/g, '$1N')
    .replace(/\[\d[\d,]*\]/g, (spans) => String((JSON.parse(spans) as number[]).reduce((sum, count) => sum + count)))
    .replace(/"seconds":\d+/, 'SPAN')
    .replace(/link=[\w-]+/, 'LINK');

const answerOf = (call: Promise<unknown>): Promise<Answer> =>
  call.then(
    (result) => ({ code: 'ok', text: steady(JSON.stringify(result)) }),
    (problem: Problem) => ({ code: problem.code, text: steady(problem.message) }),
  );

describe.each([
  ['default', 'rivals'],
  [`${MARK}-project`, 'default'],
])('with the things of %s, an admin of %s', { timeout: 180_000 }, (theirs, ours) => {
  const stack = useStack();
  let [own, victim] = [] as Awaited<ReturnType<typeof furnish>>[];
  const doors: Record<string, Door> = {};
  const before: Record<string, Answer | undefined> = {};
  const closing: { close(): Promise<void> }[] = [];
  const inputs = ([name, operation]: (typeof reachable)[number], things: NonNullable<typeof victim>['things'] = []) =>
    inputsOf(name, operation, own!, things);

  beforeAll(async () => {
    for (const name of [theirs, ours]) if (name !== 'default') await stack.admin.call('create_project', { name });
    own = await furnish(stack, ours, 'our');
    const { boss } = own;
    const nats = await natsClient({ url: stack.nats.urls.orchestrator, token: boss.token, retrySeconds: 0 });
    const mcp = new McpClient({ name: 'outsider', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${boss.token}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit }));
    closing.push(nats, mcp);
    const tools = (await mcp.listTools()).tools.map(({ name }) => name);
    doors.HTTP = (name, input) => answerOf(boss.call(name as never, input as never));
    doors.NATS = (name, input) => answerOf(nats.call(name as never, input as never));
    doors.MCP = async (name, input) => {
      if (!tools.includes(name)) return undefined;
      const { isError, content } = await mcp.callTool({ name, arguments: input });
      return { code: isError ? 'refused' : 'ok', text: steady(JSON.stringify(content)) };
    };
    for (const query of queries) before[query[0]] = await doors.HTTP(query[0], inputs(query).least);
    victim = await furnish(stack, theirs, MARK);
  });
  afterAll(() => Promise.all(closing.map((each) => each.close())));

  /** Each call that tells one of their things from one that does not exist. */
  async function telling(way: string, walked: typeof reachable) {
    const door = doors[way]!;
    // The doors differ only in how a call arrives, so one of them tries every name.
    const things =
      way === 'HTTP' ? victim!.things : victim!.things.filter(({ name }) => /-(open|repository)$/.test(name));
    const found: string[] = [];
    let asked = 0;
    for (const entry of walked) {
      const [name, { kind }] = entry;
      const pairs = inputs(entry, things).pairs.filter(({ field }) => !NEW_NAMES.includes(`${name} ${field}`));
      const ask = async ({ thing, theirs, nobodys }: (typeof pairs)[number]) => {
        const [seen, unseen] = [await door(name, theirs), await door(name, nobodys)];
        if (!seen || !unseen) return;
        asked++;
        const isSame =
          seen.code === unseen.code &&
          ((kind === 'command' && seen.code === 'ok') ||
            seen.text === unseen.text.replaceAll(thing.stranger, thing.name));
        if (!isSame)
          found.push(`${name} ${JSON.stringify(theirs)}: ${seen.text.slice(0, 200)} | ${unseen.text.slice(0, 200)}`);
      };
      if (kind === 'query') await Promise.all(pairs.map(ask));
      else for (const pair of pairs) await ask(pair);
    }
    expect(asked).toBeGreaterThan(5);
    return found;
  }

  const theirRecord = async () => (await victim!.boss.call('list_events', { limit: 1000 })).events;

  it('reads just what they read before those things existed', async () => {
    const after: typeof before = {};
    for (const query of queries) after[query[0]] = await doors.HTTP!(query[0], inputs(query).least);
    expect(after).toEqual(before);
    expect(before.list_tasks?.text).toContain('our-open');
    expect(JSON.stringify(await victim!.boss.call('list_tasks', {}))).toContain(`${MARK}-open`);
  });

  it.each(['HTTP', 'NATS', 'MCP'])('cannot tell them from nothing by any query over %s', async (door) => {
    expect(await telling(door, queries)).toEqual([]);
  });

  it('hears none of their events as server-sent events', async () => {
    const stopping = new AbortController();
    const headers = { authorization: `Bearer ${own!.boss.token}` };
    const { body } = await fetch(`${stack.url}/v1/events/stream`, { headers, signal: stopping.signal });
    await createTask(victim!.boss, { id: `${MARK}-late` });
    await createTask(own!.boss, { id: 'our-last' });
    let heard = '';
    for await (const text of body!.pipeThrough(new TextDecoderStream()))
      if ((heard += text).includes('our-last')) break;
    stopping.abort();
    expect(heard).toContain('our-open');
    expect(heard).not.toContain(MARK);
  });

  it.each(['HTTP', 'NATS', 'MCP'])('can neither tell nor touch them by any command over %s', async (door) => {
    const record = await theirRecord();
    expect(await telling(door, commands)).toEqual([]);
    expect(await theirRecord()).toEqual(record);
  });

  it('is refused where it gives something new one of their names', async () => {
    const { task, repository } = victim!;
    const url = `https://git.invalid/${MARK}.git`;
    const taken: Record<string, unknown> = {
      'create_task id': task,
      'apply_plan name': MARK,
      'create_actor name': `${MARK}-maker`,
      'register_repository url': url,
      'update_repository url': url,
      'start_trial repository': { name: 'unregistered', url },
    };
    const record = await theirRecord();
    for (const entry of NEW_NAMES) {
      const [name, field] = entry.split(' ') as [string, string];
      const { least } = inputs([name, (operations as Operations)[name]!]);
      const tasks = least.tasks && (least.tasks as object[]).map((each) => ({ ...each, key: 'open' }));
      const projects = name === 'create_actor' ? { [ours]: ['viewer'] } : undefined;
      const answer = await doors.HTTP!(name, { ...least, tasks, projects, [field]: taken[entry] ?? repository });
      expect([entry, answer?.code]).toEqual([entry, expect.stringMatching(/EXISTS|NOT_FOUND|FORBIDDEN/)]);
    }
    expect(await theirRecord()).toEqual(record);
  });
});
