import { ok } from 'node:assert/strict';
import type { Client } from '@countersign/client/client';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { PROGRAM } from '../../support/cli';
import type { Countersign } from '../countersign';
import type { Scope } from '../scope';
import { command } from './command';

type Fields = Record<string, unknown>;
type Caller = Pick<Client, 'call'>;

const asCaller = (call: (name: string, input: Fields) => Promise<unknown>) => ({ call }) as Caller;

async function mcp(scope: Scope, transport: Parameters<McpClient['connect']>[0]): Promise<Caller> {
  const client = new McpClient({ name: 'bench', version: '1' });
  await client.connect(transport);
  scope.defer(() => client.close());
  return asCaller(async (name, input) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    ok(!isError, JSON.stringify(content));
    return structuredContent;
  });
}

const ARGUMENTS: Record<string, (input: Fields) => unknown[]> = {
  create_task: () => ['create', '--file', '-'],
  claim_done: ({ task_id, summary }) => ['claim', task_id, '--summary', summary],
  get_task: ({ task_id }) => ['show', task_id],
  list_tasks: (filter) => [
    'list',
    ...Object.entries(filter).flatMap(([name, value]) => (value === true ? `--${name}` : [`--${name}`, value])),
  ],
};

/** For each door, how the holder of a token calls through it. */
export function callers(
  scope: Scope,
  { local, client }: Countersign,
): Record<string, (token: string) => Promise<Caller>> {
  const { url } = local.connection;
  return {
    HTTP: (token) => client(token, 'http'),
    NATS: (token) => client(token, 'nats'),
    'MCP over HTTP': (token) =>
      mcp(
        scope,
        new StreamableHTTPClientTransport(new URL('/mcp', url), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
        }),
      ),
    'MCP over stdio': (token) =>
      mcp(
        scope,
        new StdioClientTransport({
          command: process.execPath,
          args: [PROGRAM, 'mcp'],
          env: { COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token },
        }),
      ),
    CLI: async (token) =>
      asCaller(async (name, input) => {
        const args = [...ARGUMENTS[name]!(input).map(String), '--json'];
        return JSON.parse(await command(args, { url, token, input: JSON.stringify(input) }));
      }),
  };
}
