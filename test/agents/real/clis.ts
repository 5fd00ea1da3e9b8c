// How each agent's CLI is pointed at the scripted model, with its update checks and telemetry off.
import type { AgentName } from '@countersign/agents/names';
import type { agentPackages } from '../../../scripts/agent-programs';
import type { Reply } from './scripted-model';

export interface Cli {
  agent: AgentName;
  /** Takes one turn, with every tool allowed and the prompt on standard input. */
  command: string;
  env(url: string): Record<string, string>;
  /** By path in its home folder. */
  files?(url: string, root: string): Record<string, object | string>;
  /** Whether that command prints what the hook tells the person. */
  printsVerdict: boolean;
  shell(command: string): Reply;
  /** Absent where the preset edits through the shell. */
  write?(path: string, content: string): Reply;
}

const KEY = 'no-real-key';

const bash = (command: string) => ({ tool: 'bash', input: { command, description: 'Run it' } });
const writeFile = (file_path: string, content: string) => ({ tool: 'write_file', input: { file_path, content } });

const opencode = (url: string) => ({
  '.config/opencode/opencode.json': {
    autoupdate: false,
    share: 'disabled',
    model: 'scripted/scripted',
    enabled_providers: ['scripted'],
    provider: {
      scripted: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { scripted: {} } },
    },
  },
});
const QUIET_OPENCODE = {
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_FREE_MODELS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
};

export const CLIS: Record<keyof typeof agentPackages, Cli> = {
  claude: {
    agent: 'claude',
    command: 'claude -p --verbose --output-format stream-json --allowedTools Bash,Write,Agent,EnterWorktree',
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    }),
    printsVerdict: true,
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  },
  codex: {
    agent: 'codex',
    command: 'codex exec -s danger-full-access --dangerously-bypass-hook-trust',
    env: () => ({}),
    files: (url, root) => ({
      '.codex/config.toml': `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses" }
projects.${JSON.stringify(root)}.trust_level = "trusted"
`,
    }),
    printsVerdict: false,
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  },
  gemini: {
    agent: 'gemini',
    command: 'gemini --approval-mode yolo',
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-pro' }),
    files: (_, root) => ({
      '.gemini/settings.json': {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
      },
      '.gemini/trustedFolders.json': { [root]: 'TRUST_FOLDER' },
    }),
    printsVerdict: true,
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
    write: writeFile,
  },
  copilot: {
    agent: 'copilot',
    command: 'copilot --allow-all-tools --no-auto-update --output-format json',
    env: (url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: 'scripted',
    }),
    files: (_, root) => ({ '.copilot/config.json': { trustedFolders: [root] } }),
    printsVerdict: false,
    shell: bash,
    write: (path, file_text) => ({ tool: 'create', input: { path, file_text } }),
  },
  qwen: {
    agent: 'qwen',
    command: 'qwen --approval-mode yolo',
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: 'scripted' }),
    files: () => ({
      '.qwen/settings.json': {
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        memory: { enableManagedAutoMemory: false },
        security: { auth: { selectedType: 'openai' } },
      },
    }),
    printsVerdict: true,
    shell: (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } }),
    write: writeFile,
  },
  opencode: {
    agent: 'opencode',
    command: 'opencode run --standalone --auto',
    env: () => QUIET_OPENCODE,
    files: opencode,
    printsVerdict: false,
    shell: (command) => ({ tool: 'shell', input: { command } }),
    write: (path, content) => ({ tool: 'write', input: { path, content } }),
  },
  'opencode 1': {
    agent: 'opencode',
    command: 'opencode run',
    env: () => QUIET_OPENCODE,
    files: opencode,
    printsVerdict: true,
    shell: bash,
  },
  goose: {
    agent: 'goose',
    command: 'goose run -i -',
    env: (url) => ({
      GOOSE_PROVIDER: 'openai',
      GOOSE_MODEL: 'scripted',
      OPENAI_HOST: url,
      OPENAI_API_KEY: KEY,
      GOOSE_DISABLE_KEYRING: '1',
      GOOSE_TELEMETRY_OFF: '1',
    }),
    printsVerdict: true,
    shell: (command) => ({ tool: 'shell', input: { command } }),
  },
};
