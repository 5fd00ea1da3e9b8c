export const AGENTS = ['claude', 'codex', 'gemini', 'copilot', 'qwen', 'cursor', 'goose', 'opencode'] as const;
export type AgentName = (typeof AGENTS)[number];

export const isAgent = (name: string): name is AgentName => AGENTS.includes(name as AgentName);
