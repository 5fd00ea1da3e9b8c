import { natsClient } from '@countersign/client/nats';
import { Role } from '@countersign/contracts/actor';
import type { Operations } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';
import { subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import type { Outcomes } from '@countersign/messaging/envelope';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, it, onTestFinished } from 'vitest';
import { useStack } from '../support/stack';
import { codeOf } from '../support/tasks';

const stack = useStack();
const all = Object.entries(operations as Operations);

/** Written out here, so that widening an operation's roles has to be done twice. Any actor gets past the door of the rest. */
const RESERVED: Record<string, string[]> = {
  admin: [
    'create_project',
    'save_pool',
    'update_project',
    'create_actor',
    'update_actor',
    'issue_token',
    'disable_actor',
    'enable_actor',
    'register_repository',
    'update_repository',
    'set_floor',
    'forget_in_repository',
    'start_trial',
    'get_trial',
    'remove_bundles',
    'set_policy',
    'acknowledge_restore',
    'rebuild_projections',
    'reconcile',
    'list_failed_deliveries',
  ],
  assigner: [
    'apply_plan',
    'accept_proposal',
    'find_bundled',
    'send_bundle_part',
    'finish_bundle',
    'run_base_early',
    'check_commit',
  ],
  'assigner worker': ['create_task'],
  worker: ['accept_task', 'start_task', 'block_task', 'heartbeat', 'claim_done', 'take_task', 'propose_task'],
};

function admits(role: string, name: string) {
  if (!(operations as Operations)[name]?.route) return false;
  const [holders] = Object.entries(RESERVED).find(([, names]) => names.includes(name)) ?? [role];
  return role === 'admin' || holders.split(' ').includes(role);
}

/** Input that no operation takes, so that a call that gets past the door ends there and changes nothing. */
const PROBE = { unknown_field: true };
const verdictOn = (admitted: boolean) => (admitted ? 'E_VALIDATION' : 'E_FORBIDDEN');

async function overHttp(route: string, token: string) {
  const [method, path] = route.replace(/\{\w+\}/g, 'x').split(' ');
  const response = await fetch(`${stack.url}${path}?unknown_field=true`, {
    method,
    headers: { authorization: `Bearer ${token}` },
  });
  return (await response.json()).code;
}

it.each(Role.options)('holds the role %s to the same operations over HTTP, NATS and MCP', async (role) => {
  const { token } = await stack.actor(`the-${role}`, [role]);
  const clients = await Promise.all(
    [false, true].map((durable) => natsClient({ url: stack.nats.urls.orchestrator, token, durable })),
  );
  const mcp = new McpClient({ name: 'walker', version: '1' });
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', stack.url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  onTestFinished(async () => void (await Promise.all([mcp, ...clients].map((client) => client.close()))));

  const seen: Record<string, string[]> = {};
  const expected: Record<string, string[]> = {};
  for (const [name, { route }] of all) {
    const answers = [
      ...clients.map((client) => codeOf(client.call(name as never, PROBE as never))),
      ...(route ? [overHttp(route, token)] : []),
    ];
    seen[name] = [...new Set(await Promise.all(answers))];
    expected[name] = [verdictOn(admits(role, name))];
  }
  expect(seen).toEqual(expected);

  const { tools } = await mcp.listTools();
  expect(tools.length).toBeGreaterThanOrEqual(5);
  for (const { name } of tools) {
    const { isError, content } = await mcp.callTool({ name, arguments: PROBE });
    expect([name, isError, JSON.stringify(content)]).toEqual([
      name,
      true,
      expect.stringContaining(verdictOn(admits(role, name))),
    ]);
  }
});

it('lets nobody without a token through any route', async () => {
  const routes = [...all.flatMap(([, { route }]) => route ?? []), 'GET /v1/events/stream', 'POST /mcp'];
  expect(new Set(await Promise.all(routes.map((route) => overHttp(route, 'none'))))).toEqual(
    new Set(['E_UNAUTHENTICATED']),
  );
});

it.each([
  ['verifier-default', subjects.pool('default'), 'service:verifier'],
  ['reconciler', subjects.reconciler, 'service:reconciler'],
  ['escalation', subjects.escalation, 'service:escalation'],
  ['forge', subjects.forge, 'service:forge'],
] as const)('gives the NATS user %s no command of an actor’s', async (user, subject, role) => {
  const nats = await connectNats(stack.nats.urls[user]!);
  onTestFinished(() => nats.close());
  for (const [operation, { kind, route, roles }] of all) {
    const body = JSON.stringify({ issued_at: new Date().toISOString(), calls: [{ id: 'k', operation, input: PROBE }] });
    const { outcomes } = (await nats.request(subject, body, { timeout: 30_000 })).json<Outcomes>();
    const admitted = roles.includes(role) && (!(route && kind === 'command') || operation === 'check_commit');
    expect([operation, outcomes]).toMatchObject([operation, [{ problem: { code: verdictOn(admitted) } }]]);
  }
});
