export const AGENTS = ['claude', 'codex', 'gemini', 'copilot', 'qwen'] as const;
export type AgentName = (typeof AGENTS)[number];

export const isAgent = (name: string): name is AgentName => AGENTS.includes(name as AgentName);
