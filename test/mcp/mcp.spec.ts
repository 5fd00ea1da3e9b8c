import { freePort } from '@countersign/local/ports';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, describe, expect, it } from 'vitest';
import { makeShop, testOf, total } from '../agents/shop';
import { cli, PROGRAM } from '../support/cli';
import { useStack } from '../support/stack';

const stack = useStack({ services: ['verifier'] });
const clients: Client[] = [];
afterAll(() => Promise.all(clients.map((client) => client.close())));

const transports = {
  stdio: (token: string, url = stack.url) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [PROGRAM, 'mcp'],
      env: { COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token },
    }),
  http: (token: string, query = '') =>
    new StreamableHTTPClientTransport(new URL(`/mcp${query}`, stack.url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
};
const eras = { current: { pin: '2026-07-28' }, older: 'legacy' } as const;

async function connect(transport: Parameters<Client['connect']>[0], era: keyof typeof eras = 'older') {
  const client = new Client({ name: 'spec', version: '1' }, { versionNegotiation: { mode: eras[era] } });
  clients.push(client);
  await client.connect(transport);
  return {
    tools: async () => (await client.listTools()).tools,
    async call(name: string, input: Record<string, unknown>) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      return { ...(structuredContent as { id: string }), isError, text: (content[0] as { text: string }).text };
    },
  };
}

const refusal = (code: string) => ({ isError: true, code, text: expect.stringMatching(`^${code}: `) });

describe.concurrent('two agents', { timeout: 180_000 }, () => {
  it.each([
    ['stdio', 'current'],
    ['stdio', 'older'],
    ['http', 'current'],
    ['http', 'older'],
  ] as const)('go from creation to verdict over %s, with %s clients', async (transport, era) => {
    const agent = async (name: string, roles: Parameters<typeof stack.actor>[1]) =>
      connect(transports[transport]((await stack.actor(`${name}-${transport}-${era}`, roles)).token), era);
    const [auditor, builder] = await Promise.all([
      agent('auditor', ['assigner', 'verifier']),
      agent('builder', ['worker']),
    ]);

    expect(await auditor.call('create_task', { title: 'Vague' })).toMatchObject(refusal('E_VALIDATION'));
    const { id: task_id } = await auditor.call('create_task', {
      title: 'Write the notes',
      acceptance_criteria: ['They name the date.'],
    });
    expect(await builder.call('list_tasks', { ready: true })).toMatchObject({
      tasks: expect.arrayContaining([expect.objectContaining({ id: task_id })]),
    });
    expect((await builder.call('get_task', { task_id })).text).toContain('1. They name the date.');

    const claim = { task_id, summary: 'Written.' };
    expect(await builder.call('claim_done', { ...claim, agent_id: 'admin' })).toMatchObject(
      refusal('E_IDENTITY_MISMATCH'),
    );
    expect(
      await builder.call('claim_done', { ...claim, agent_id: `builder-${transport}-${era}`, wait: 0.05 }),
    ).toMatchObject({
      status: 'claimed',
      text: expect.stringContaining(`call get_task with {"task_id":"${task_id}","wait":45}`),
    });
    expect(await builder.call('verify', { task_id, verdict: 'verified' })).toMatchObject(refusal('E_SELF_VERIFY'));
    expect(await builder.call('approve', { task_id, decision: 'approved' })).toMatchObject(refusal('E_SELF_VERIFY'));

    const waiting = builder.call('get_task', { task_id, wait: 100_000 });
    await auditor.call('verify', { task_id, verdict: 'rejected', notes: 'The date is missing.' });
    expect((await waiting).text).toMatch(/The date is missing[^]*strike 1 of 3/);
    await builder.call('claim_done', claim);
    expect((await auditor.call('get_task', { task_id })).text).toContain('names claim 2 and run 1');
    for (const stale of [
      { claim: 1, run: 1 },
      { claim: 2, run: 2 },
    ])
      expect(await auditor.call('verify', { task_id, verdict: 'verified', ...stale })).toMatchObject(
        refusal('E_INVALID_STATE'),
      );
    expect(await auditor.call('verify', { task_id, verdict: 'verified', claim: 2, run: 1 })).toMatchObject({
      status: 'verified',
      strikes: 1,
    });
  });
});

describe.concurrent('the MCP server', () => {
  it('says what to fix after a gate’s refusal and after a failed step', async () => {
    const builder = await connect(transports.http((await stack.actor('builder', ['worker'])).token));
    const verification_steps = [{ type: 'command' as const, command: 'echo Pending', expect: 'contains:Running' }];
    const { id: task_id } = await stack.admin.call('create_task', {
      title: 'Deploy',
      acceptance_criteria: ['It runs.'],
      verification_steps,
    });
    const evidence = [{ kind: 'test', text: 'Tests: 2 failed, 3 passed' }];
    expect(await builder.call('claim_done', { task_id, summary: 'Done.', evidence })).toMatchObject({
      ...refusal('E_GATE_REFUSED'),
      text: expect.stringMatching(/evidence\/test:1 +warnings_found/),
    });
    const misread = [{ kind: 'test', text: Buffer.from('\uFEFFnot ok 1 adds', 'utf16le').toString() }];
    expect(await builder.call('claim_done', { task_id, summary: 'Done.', evidence: misread })).toMatchObject(
      refusal('E_GATE_REFUSED'),
    );
    const { text } = await builder.call('claim_done', { task_id, summary: 'Done.', wait: 45 });
    expect(text).toMatch(/expected:.*Running[^]*actual:[^]*Pending/);
    expect((await builder.call('get_artifact', { task_id, digest: /digest (\w+)/.exec(text)![1] })).text).toContain(
      'Pending',
    );
  });

  it('sends a maker back from a hold that it can mend, and then says what the verdict shows', async () => {
    const maker = await connect(transports.http((await stack.actor('mender', ['worker'])).token));
    const shop = await makeShop(stack, { 'total.js': total('a + b') });
    await stack.admin.call('register_repository', { name: 'shop', url: shop.root });
    const { id: task_id } = await stack.admin.call('create_task', {
      title: 'Take one number',
      acceptance_criteria: ['The total of one number is that number.'],
      kind: 'feature',
      repository: { name: 'shop', base: shop.base },
      verification_steps: [{ type: 'test', command: 'node --test' }],
    });
    const claim = async (files: Record<string, string>) =>
      (await maker.call('claim_done', { task_id, summary: 'Done.', commit: await shop.commit(files), wait: 45 })).text;
    const code = { 'total.js': total('a + (b ?? 0)') };
    expect(await claim(code)).toMatch(/change_not_demonstrated[^]*call claim_done again/);
    expect(await claim({ ...code, 'one.test.js': testOf(2).replace('total(2, 3)', 'total(2)') })).toMatch(
      /Tests: 2 passed[^]*Nobody checked[^]*It is verified/,
    );
  });

  it('lists the core, what the roles can use, and the work gate unless it is turned off', async () => {
    const { token } = await stack.actor('reader', ['viewer']);
    const short = await (await connect(transports.http(token, '?work_gate=off'))).tools();
    expect(short.map(({ name }) => name)).toEqual([
      'create_task',
      'claim_done',
      'verify',
      'get_task',
      'list_tasks',
      'get_artifact',
    ]);
    expect(short[1]!.inputSchema).toMatchObject({ required: ['task_id', 'summary'], properties: { agent_id: {} } });

    const admin = await connect(transports.http(stack.admin.token));
    expect((await admin.tools()).map(({ name }) => name)).toEqual(
      expect.arrayContaining(['get_inbox', 'approve', 'grill_me']),
    );
    expect(await admin.call('grill_me', {})).toMatchObject({ review: 'grill_me', status: 'fail' });
    expect(await admin.call('get_inbox', {})).toMatchObject({ notices: [] });
    await expect(admin.call('create_actor', { name: 'other', roles: ['admin'] })).rejects.toThrow(
      'no tool create_actor',
    );
  });

  it('refuses a request without a token, and one from another site’s page', async () => {
    const post = async (headers: Record<string, string>) =>
      (await fetch(`${stack.url}/mcp`, { method: 'POST', headers, body: '{}' })).status;
    expect(await post({})).toBe(401);
    expect(await post({ authorization: `Bearer ${stack.admin.token}`, origin: 'https://example.test' })).toBe(403);
  });

  it('says that Countersign is down in the answer to a call', async () => {
    const agent = await connect(transports.stdio('token', `http://127.0.0.1:${await freePort()}`));
    expect(await agent.call('list_tasks', {})).toMatchObject(refusal('E_UNAVAILABLE'));
  });

  it('does not start without an identity for the agent', async () => {
    expect(await cli(['mcp'], { url: stack.url })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('COUNTERSIGN_TOKEN'),
    });
  });
});
