import { shellLine } from '@countersign/repo/shell/quote';
import { HOOK_SECONDS, hookEvents, type Moment, PROTOCOLS } from '../hook-protocol';
import type { AgentName } from '../names';
import { type Edit, putInList, setFields, setTomlTable } from './edit-config';
import { opencodePlugin } from './opencode-plugin';

/** The words that start Countersign, and the options that each of its commands needs on this machine. */
export interface Invocation {
  program: string[];
  options: string[];
  /** What a hook's line starts with, to end it where it has nothing to do. */
  guard?: string;
}

export interface AgentConfig {
  /** By path in the repository. */
  edits: Record<string, Edit[]>;
  /** Those edits that add the hooks and nothing else. */
  hooks: Edit[];
  /** What the person must do before the agent heeds the files. */
  note?: string;
}

/** What tells an agent to call `countersign hook` when a turn starts and ends, and to start `countersign mcp`. */
export function configFor(agent: AgentName, { program, options, guard = '' }: Invocation): AgentConfig {
  const words = (...command: string[]): string[] => [...program, ...command, '--agent', agent, ...options];
  const [command, ...args] = words('mcp');
  const mcp = setFields(['mcpServers', 'countersign'], { command, args });

  const lineFor = (moment: Moment): string => guard + shellLine(words('hook', moment));
  const hooksAs = (entry: (line: string) => object): Edit[] =>
    hookEvents(agent).map(({ moment, event }) =>
      putInList(['hooks', event], entry(lineFor(moment)), (item) =>
        JSON.stringify(item).includes(` hook ${moment} --agent ${agent}`),
      ),
    );
  const nested = (timeout: number) => (line: string) => ({ hooks: [{ type: 'command', command: line, timeout }] });
  const { file } = PROTOCOLS[agent];

  switch (agent) {
    case 'claude': {
      const hooks = hooksAs(nested(HOOK_SECONDS));
      const enable = putInList(['enabledMcpjsonServers'], 'countersign', (item) => item === 'countersign');
      return { hooks, edits: { [file]: [...hooks, enable], '.mcp.json': [mcp] } };
    }
    case 'codex': {
      const hooks = hooksAs(nested(HOOK_SECONDS));
      return {
        hooks,
        edits: { [file]: hooks, '.codex/config.toml': [setTomlTable('mcp_servers', 'countersign', { command, args })] },
        note: 'Codex skips hooks that you have not trusted: start it here, trust the folder, and run /hooks.',
      };
    }
    case 'gemini': {
      const hooks = hooksAs(nested(HOOK_SECONDS * 1000));
      const note = 'Gemini runs hooks only in a folder that you have trusted.';
      return { hooks, edits: { [file]: [...hooks, mcp] }, note };
    }
    case 'copilot': {
      const entry = (bash: string): object => ({ type: 'command', bash, timeoutSec: HOOK_SECONDS });
      const hooks = [...hooksAs(entry), setFields([], { version: 1 })];
      const note = 'Copilot runs hooks only in a folder that you have trusted.';
      return { hooks, edits: { [file]: hooks, '.github/mcp.json': [mcp] }, note };
    }
    case 'qwen': {
      const hooks = hooksAs(nested(HOOK_SECONDS * 1000));
      return { hooks, edits: { [file]: [...hooks, mcp] } };
    }
    case 'cursor': {
      // After five follow-ups Cursor would by default stop running the hook.
      const entry = (line: string): object => ({ command: line, timeout: HOOK_SECONDS, loop_limit: null });
      const hooks = [...hooksAs(entry), setFields([], { version: 1 })];
      const note = 'Cursor runs hooks only in a workspace that you have trusted.';
      return { hooks, edits: { [file]: hooks, '.cursor/mcp.json': [mcp] }, note };
    }
    case 'goose': {
      const hooks = hooksAs(nested(HOOK_SECONDS));
      return { hooks, edits: { [file]: hooks, '.agents/plugins/countersign/.mcp.json': [mcp] } };
    }
    case 'opencode': {
      const lines = Object.fromEntries(hookEvents(agent).map(({ moment }) => [moment, lineFor(moment)]));
      return { hooks: [() => opencodePlugin(lines)], edits: { [file]: [() => opencodePlugin(lines, words('mcp'))] } };
    }
  }
}
