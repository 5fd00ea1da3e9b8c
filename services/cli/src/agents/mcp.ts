import { PROTOCOLS } from '@countersign/agents/hook-protocol';
import type { AgentName } from '@countersign/agents/names';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { type Call, createServer } from '@countersign/mcp/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { chosenProject, withClient } from '../connection';
import { agentTarget } from './agent-target';
import type { DataOptions } from './project';
import { BRIEF } from './turn-messages';

export interface McpOptions extends DataOptions {
  agent?: AgentName;
  workGate: boolean;
}

/** Outlasts a restart of the server, and with the longest wait still ends before a client gives up. */
const RETRY_SECONDS = 3;
/** Codex gives up on a server whose tools are not listed in ten seconds, and listing them takes a call. */
const START_SECONDS = 8;

export async function mcp(options: McpOptions): Promise<void> {
  const reach = await agentTarget(options, options.agent);
  const call: Call = async (operation, input) => {
    const target = await reach(START_SECONDS).catch(({ message }: Error) => {
      throw new Problem('E_UNAVAILABLE', message);
    });
    return withClient((client) => client.call(operation, input as never), {
      ...target,
      project: chosenProject(),
      retrySeconds: RETRY_SECONDS,
    });
  };
  const brief = options.agent && PROTOCOLS[options.agent].isBriefedByMcp && BRIEF;
  serveStdio(() => createServer(call, { ...options, brief }), {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: limits.httpBodyBytes }),
    onerror: ({ message }) => console.error(message),
  });
}
