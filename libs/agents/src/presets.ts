import type { AgentName } from './names';

/** How to call an agent's CLI with nobody at the keyboard. Each shell command reads its prompt on standard input. */
export interface Preset {
  /** May edit files in the folder where it starts. */
  work: string;
  /** May read and fetch, and must run nothing: it holds a model key and the network, which a claim's code may not. */
  review: string;
  /** The agent's last message, from all that the command printed. */
  answer(stdout: string): string | undefined;
}

/** Where a reviewer finds the claim. It starts elsewhere, since these CLIs read settings from where they start. */
export const REVIEW_FOLDER = '/review';

export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const at = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);

/** Reads one JSON value, a list of them, or one on each line, and takes the text of the last that is the answer. */
const lastText =
  (path: string, isAnswer: (message: unknown) => boolean) =>
  (stdout: string): string | undefined =>
    [jsonOf(stdout) ?? stdout.split('\n').map(jsonOf)]
      .flat()
      .filter(isAnswer)
      .map((message) => at(message, path))
      .findLast((text): text is string => typeof text === 'string' && text.trim() !== '');

const result = lastText('result', (message) => at(message, 'type') === 'result' && !at(message, 'is_error'));

const gooseText = lastText('content.0.text', (message) => at(message, 'role') === 'assistant');

/** OpenCode's background service would not get this environment, hence a server of its own. */
const opencodeWith = (permission: object): string =>
  `OPENCODE_CONFIG_CONTENT='${JSON.stringify({ permission })}' opencode run --standalone --format json`;
const READING = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', webfetch: 'allow' };

export const presets: Record<AgentName, Preset> = {
  claude: {
    work: 'claude -p --output-format json --permission-mode acceptEdits',
    review:
      'claude -p --output-format json --safe-mode --permission-mode dontAsk' +
      ` --tools Read,Grep,Glob,WebFetch --allowedTools WebFetch --add-dir ${REVIEW_FOLDER}`,
    answer: result,
  },
  codex: {
    work: 'codex exec --json --skip-git-repo-check -s workspace-write',
    review: 'codex exec --json --skip-git-repo-check --ephemeral -s read-only',
    answer: lastText('item.text', (message) => at(message, 'item.type') === 'agent_message'),
  },
  gemini: {
    work: 'gemini -o json --skip-trust --approval-mode auto_edit',
    review: `gemini -o json --skip-trust --approval-mode default --include-directories ${REVIEW_FOLDER}`,
    answer: lastText('response', (message) => !at(message, 'error')),
  },
  copilot: {
    work: 'copilot --output-format json --no-ask-user --no-auto-update --allow-tool write',
    review:
      'copilot --output-format json --no-ask-user --no-auto-update --no-custom-instructions --disable-builtin-mcps' +
      ` --available-tools view grep glob web_fetch --allow-all-urls --add-dir ${REVIEW_FOLDER}`,
    answer: lastText('data.content', (message) => at(message, 'type') === 'assistant.message'),
  },
  qwen: {
    work: 'qwen -o json --approval-mode auto-edit',
    review: `qwen -o json --approval-mode default --include-directories ${REVIEW_FOLDER}`,
    answer: result,
  },
  cursor: {
    work: 'cursor-agent -p --output-format stream-json --trust',
    review: 'cursor-agent -p --output-format stream-json --trust --mode ask',
    answer: lastText('message.content.0.text', (message) => at(message, 'type') === 'assistant'),
  },
  // Goose reads files only through its shell, so a worker gets that, and a reviewer gets no tool.
  goose: {
    work: 'goose run -i - --quiet --no-session --output-format json',
    review: 'GOOSE_MODE=chat goose run -i - --quiet --no-session --output-format json --no-profile',
    answer: (stdout) => gooseText(JSON.stringify(at(jsonOf(stdout), 'messages') ?? [])),
  },
  opencode: {
    work: opencodeWith({ ...READING, edit: 'allow' }),
    review: opencodeWith({ ...READING, external_directory: { [`${REVIEW_FOLDER}/*`]: 'allow' } }),
    answer: lastText('part.text', (message) => at(message, 'type') === 'text'),
  },
};

export interface Runner extends Pick<Preset, 'answer'> {
  name: string;
  command: string;
}

export const presetRunner = (name: AgentName, job: 'work' | 'review', args = ''): Runner => ({
  name,
  command: `${presets[name][job]} ${args}`.trim(),
  answer: presets[name].answer,
});

/** All that a command of the user's own prints is its answer. */
export const customRunner = (name: string, command: string): Runner => ({
  name,
  command,
  answer: (stdout) => stdout.trim() || undefined,
});
