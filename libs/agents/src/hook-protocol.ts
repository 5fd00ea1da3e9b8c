import { jsonOf } from './presets';

/** How long an agent is told to wait for the hook. */
export const HOOK_SECONDS = 900;

export interface HookEvent {
  cwd?: string;
  session?: string;
  prompt?: string;
  lastMessage?: string;
}

export interface HookAnswer {
  /** Keeps the agent working, and is all that it reads. */
  block?: string;
  /** For the person. */
  tell?: string;
}

/** Reads what any of the five agents sends. Every field is optional, so no input can keep work from being checked. */
export function readHookEvent(input: string): HookEvent {
  const given = Object(jsonOf(input)) as Record<string, unknown>;
  const text = (...names: string[]): string | undefined =>
    names.map((name) => given[name]).find((value): value is string => typeof value === 'string' && value.trim() !== '');
  return {
    cwd: text('cwd'),
    session: text('session_id', 'sessionId'),
    prompt: text('prompt'),
    lastMessage: text('last_assistant_message', 'prompt_response'),
  };
}

export function writeHookAnswer({ block, tell }: HookAnswer, agent?: string): string {
  if (block !== undefined) return JSON.stringify({ decision: 'block', reason: block });
  // Copilot ignores `systemMessage`, and shows lines of progress that come before the answer.
  if (agent === 'copilot' && tell) return `${JSON.stringify({ type: 'progress', message: tell })}\n{}`;
  return JSON.stringify({ systemMessage: tell });
}
