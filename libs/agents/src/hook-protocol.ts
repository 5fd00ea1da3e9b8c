import type { AgentName } from './names';
import { jsonOf } from './presets';

/** How long an agent is told to wait for the hook. */
export const HOOK_SECONDS = 900;

/** When an agent calls `countersign hook`: as a turn starts, as it stops, and as the session ends. */
export const MOMENTS = ['start', 'stop', 'end'] as const;
export type Moment = (typeof MOMENTS)[number];

export interface HookEvent {
  cwd?: string;
  session?: string;
  /** The file in which the agent logs the session. */
  transcript?: string;
  /** When the agent says that the moment came, which is the same for each hook that it calls. */
  sentAt?: number;
  prompt?: string;
  /** The prompt is no person's: it tells the agent that something in the background has finished. */
  isWakeUp: boolean;
  lastMessage?: string;
  /** All that the agent has said since the prompt, from an agent that does not single out its last message. */
  turnText?: string;
  /** A subagent is still at work, and will wake the agent when it has finished. */
  awaitsSubagent: boolean;
  /** The agent stops only because the person or an error cut its turn short. */
  isCutShort: boolean;
  /** The prompt starts no turn: it carries a tool's result, or our own request to pass a message on. */
  isMidTurn: boolean;
  /** A hook has already kept this turn going, as far as the input shows. */
  wasSentBack: boolean;
}

export interface HookAnswer {
  /** Keeps the agent working, and is all that it reads. */
  block?: string;
  /** For the person. */
  tell?: string;
  /** For the agent, as its turn starts. */
  context?: string;
}

interface Protocol {
  /** Where `init` writes the hooks, in the repository. */
  file: string;
  /** The agent's name for each moment that it has. */
  events: { start: string; stop: string; end?: string };
  /** It runs this other agent's hooks as well as its own. */
  alsoRuns?: AgentName;
  /** It shows the person nothing that a hook says, so the agent is sent back to pass that on. */
  relays?: true;
  /** It documents no way to add to a prompt, so the MCP server's instructions say what a turn's start would. */
  isBriefedByMcp?: true;
  /** The prompt with which it also fires its start event for each tool's result. */
  toolResult?: RegExp;
  /** The JSON values to print, one a line. */
  write(answer: HookAnswer, startEvent: string): object[];
}

const decision = (block?: string): object => (block === undefined ? {} : { decision: 'block', reason: block });

const likeClaude: Protocol['write'] = ({ block, tell, context }, hookEventName) => [
  {
    ...decision(block),
    systemMessage: tell,
    hookSpecificOutput: context && { hookEventName, additionalContext: context },
  },
];

const RELAY = 'This is for the person. Change nothing, repeat it to them word for word, and stop:';
const relayed = ({ block, tell }: HookAnswer): string | undefined => block ?? (tell && `${RELAY}\n\n${tell}`);

const USUAL = { start: 'UserPromptSubmit', stop: 'Stop' };

export const PROTOCOLS: Record<AgentName, Protocol> = {
  claude: { file: '.claude/settings.local.json', events: { ...USUAL, end: 'SessionEnd' }, write: likeClaude },
  codex: { file: '.codex/hooks.json', events: USUAL, write: likeClaude },
  gemini: {
    file: '.gemini/settings.json',
    events: { start: 'BeforeAgent', stop: 'AfterAgent', end: 'SessionEnd' },
    write: likeClaude,
  },
  copilot: {
    file: '.github/hooks/countersign.json',
    events: { start: 'userPromptSubmitted', stop: 'agentStop', end: 'sessionEnd' },
    alsoRuns: 'claude',
    // Copilot ignores `systemMessage`, and shows lines of progress that come before the answer.
    write: ({ block, tell, context }) => [
      ...(tell ? [{ type: 'progress', message: tell }] : []),
      { ...decision(block), additionalContext: context },
    ],
  },
  qwen: {
    file: '.qwen/settings.json',
    events: { ...USUAL, end: 'SessionEnd' },
    toolResult: /^\s*(?:<system-reminder>[^]*<\/system-reminder>\s*)?$/,
    write: likeClaude,
  },
  cursor: {
    file: '.cursor/hooks.json',
    events: { start: 'beforeSubmitPrompt', stop: 'stop', end: 'sessionEnd' },
    alsoRuns: 'claude',
    relays: true,
    isBriefedByMcp: true,
    write: (answer) => [{ continue: true, followup_message: relayed(answer), additional_context: answer.context }],
  },
  goose: {
    file: '.agents/plugins/countersign/hooks/hooks.json',
    events: { ...USUAL, end: 'SessionEnd' },
    relays: true,
    isBriefedByMcp: true,
    write: (answer) => [{ decision: 'allow', ...decision(relayed(answer)) }],
  },
  // Our own plugin fires these and reads the answer.
  opencode: {
    file: '.opencode/plugins/countersign.js',
    events: { start: 'prompt', stop: 'idle' },
    write: (answer) => [answer],
  },
};

/** The events to register for an agent, in its settings or in a plugin. Each runs `countersign hook MOMENT`. */
export const hookEvents = (agent: AgentName): { moment: Moment; event: string }[] =>
  MOMENTS.flatMap((moment) => {
    const event = PROTOCOLS[agent].events[moment];
    return event ? { moment, event } : [];
  });

/** Some agents hand what the hook said back to themselves as a prompt. */
const WAKE_UP = /^\s*(?:<task-notification>|<system_notification>|Countersign (?:ran|refused) )/;

/** A shell or a monitor may run for as long as the session does, so only subagents are waited for. A workflow runs several. */
function isRunningSubagent(task: unknown): boolean {
  const { type, status = 'running' } = Object(task) as Record<string, unknown>;
  return /agent$|^workflow$/.test(String(type)) && (status === 'running' || status === 'pending');
}

/** Reads what any of the agents sends. Every field is optional, so no input can keep work from being checked. */
export function readHookEvent(input: string, agent: AgentName = 'claude'): HookEvent {
  const given = Object(jsonOf(input)) as Record<string, unknown>;
  const text = (...names: string[]): string | undefined =>
    names.map((name) => given[name]).find((value): value is string => typeof value === 'string' && value.trim() !== '');
  const [prompt, lastMessage] = [text('prompt', 'message'), text('last_assistant_message')];
  return {
    cwd: text('cwd') ?? [given.workspace_roots].flat().find((root) => typeof root === 'string'),
    session: text('conversation_id', 'session_id', 'sessionId'),
    transcript: text('transcript_path', 'transcriptPath'),
    sentAt:
      new Date(typeof given.timestamp === 'number' ? given.timestamp : (text('timestamp') ?? NaN)).getTime() ||
      undefined,
    prompt,
    isWakeUp: WAKE_UP.test(prompt ?? ''),
    lastMessage,
    turnText: text('prompt_response'),
    awaitsSubagent: [given.background_tasks].flat().some(isRunningSubagent),
    isCutShort: given.status === 'aborted' || given.status === 'error',
    isMidTurn:
      typeof given.prompt === 'string' &&
      (given.prompt.startsWith(RELAY) || PROTOCOLS[agent].toolResult?.test(given.prompt) === true),
    wasSentBack: Boolean(given.loop_count) || /^\W*Countersign: /m.test(lastMessage ?? ''),
  };
}

export function writeHookAnswer(answer: HookAnswer, agent: AgentName = 'claude'): string {
  const { write, events } = PROTOCOLS[agent];
  return write(answer, events.start)
    .map((value) => JSON.stringify(value))
    .join('\n');
}
