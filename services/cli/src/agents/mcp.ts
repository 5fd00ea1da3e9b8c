import { httpClient } from '@countersign/client/http';
import { limits } from '@countersign/contracts/limits';
import { type Call, createServer } from '@countersign/mcp/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { agentTarget } from './agent-target';
import type { DataOptions } from './project';

export interface McpOptions extends DataOptions {
  agent?: string;
  workGate: boolean;
}

/** Outlasts a restart of the server, and with the longest wait still ends before a client gives up. */
const RETRY_SECONDS = 3;

export async function mcp(options: McpOptions): Promise<void> {
  const client = httpClient({ ...(await agentTarget(options, options.agent)), retrySeconds: RETRY_SECONDS });
  const call: Call = (operation, input) => client.call(operation, input as never);
  serveStdio(() => createServer(call, options), {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: limits.httpBodyBytes }),
    onerror: ({ message }) => console.error(message),
  });
  process.stdin.once('end', () => void client.close());
}
