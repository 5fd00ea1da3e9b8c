import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentName } from '../names';
import { hasPosixShell } from './shared-invocation';

type Folder = (env: NodeJS.ProcessEnv) => string;

/** Where each agent keeps what holds for all of a person's repositories. */
const FOLDERS: Partial<Record<AgentName, Folder>> = {
  claude: (env) => env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'),
  codex: (env) => env.CODEX_HOME || join(homedir(), '.codex'),
  gemini: (env) => join(env.GEMINI_CLI_HOME || homedir(), '.gemini'),
  copilot: (env) => env.COPILOT_HOME || join(homedir(), '.copilot'),
  qwen: () => join(homedir(), '.qwen'),
  goose: () => join(homedir(), '.agents'),
  opencode: (env) => join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode'),
};

const HOOK_FILES: Partial<Record<AgentName, string>> = {
  claude: 'settings.json',
  codex: 'hooks.json',
  gemini: 'settings.json',
  copilot: 'hooks/countersign.json',
  qwen: 'settings.json',
  goose: 'plugins/countersign/hooks/hooks.json',
  opencode: 'plugins/countersign.js',
};

/** A file in the agent's own folder in the person's home. */
export function userFile(agent: AgentName, name: string): string | undefined {
  const folder = FOLDERS[agent]?.(process.env);
  return folder && join(folder, name);
}

/** The file whose hooks the agent runs in every repository, whatever becomes of the work tree's. */
export function userHookFile(agent: AgentName): string | undefined {
  const name = HOOK_FILES[agent];
  return name && hasPosixShell(agent) ? userFile(agent, name) : undefined;
}
