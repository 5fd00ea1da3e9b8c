import { shellLine } from '@countersign/local/run';
import { HOOK_SECONDS, hookEvents, PROTOCOLS } from '../hook-protocol';
import type { AgentName } from '../names';
import { type Edit, putInList, setFields, setTomlTable } from './edit-config';

/** The words that start Countersign, and the options that each of its commands needs on this machine. */
export interface Invocation {
  program: string[];
  options: string[];
}

export interface AgentConfig {
  /** By path in the repository. */
  edits: Record<string, Edit[]>;
  /** What the person must do before the agent heeds the files. */
  note?: string;
}

/** What tells an agent to call `countersign hook` when a turn starts and ends, and to start `countersign mcp`. */
export function configFor(agent: AgentName, { program, options }: Invocation): AgentConfig {
  const words = (...command: string[]): string[] => [...program, ...command, '--agent', agent, ...options];
  const [command, ...args] = words('mcp');
  const mcp = setFields(['mcpServers', 'countersign'], { command, args });

  const hooks = (entry: (line: string) => object): Edit[] =>
    hookEvents(agent).map(({ moment, event }) =>
      putInList(['hooks', event], entry(shellLine(words('hook', moment))), (item) =>
        JSON.stringify(item).includes(` hook ${moment} --agent ${agent}`),
      ),
    );
  const nested = (timeout: number) => (line: string) => ({ hooks: [{ type: 'command', command: line, timeout }] });
  const { file } = PROTOCOLS[agent];

  switch (agent) {
    case 'claude': {
      const enable = putInList(['enabledMcpjsonServers'], 'countersign', (item) => item === 'countersign');
      const settings = [...hooks(nested(HOOK_SECONDS)), enable];
      return { edits: { [file]: settings, '.mcp.json': [mcp] } };
    }
    case 'codex':
      return {
        edits: {
          [file]: hooks(nested(HOOK_SECONDS)),
          '.codex/config.toml': [setTomlTable('mcp_servers', 'countersign', { command, args })],
        },
        note: 'Codex skips hooks that you have not trusted: start it here, trust the folder, and run /hooks.',
      };
    case 'gemini':
      return {
        edits: { [file]: [...hooks(nested(HOOK_SECONDS * 1000)), mcp] },
        note: 'Gemini runs hooks only in a folder that you have trusted.',
      };
    case 'copilot': {
      const entry = (bash: string): object => ({ type: 'command', bash, timeoutSec: HOOK_SECONDS });
      const hookFile = [...hooks(entry), setFields([], { version: 1 })];
      return {
        edits: { [file]: hookFile, '.github/mcp.json': [mcp] },
        note: 'Copilot runs hooks only in a folder that you have trusted.',
      };
    }
    case 'qwen':
      return { edits: { [file]: [...hooks(nested(HOOK_SECONDS * 1000)), mcp] } };
  }
}
