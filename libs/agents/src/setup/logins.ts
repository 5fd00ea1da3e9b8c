import { join } from 'node:path';
import type { AgentName } from '../names';
import { userFile } from './user-hooks';

/** A person's own agent CLI, as a reviewer. */
export interface OwnReviewer {
  name: AgentName;
  env: Record<string, string>;
  /** For each path in the reviewer's home, the person's file that is copied there if it exists. */
  logins: Record<string, string>;
}

/** The variables and the files with which each CLI finds its login, its provider and its model. */
const LOGINS: Partial<Record<AgentName, { variables: RegExp; files: string[] }>> = {
  claude: {
    variables:
      /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|DISABLE_\w+)|DISABLE_(TELEMETRY|AUTOUPDATER)|AWS_(BEARER_TOKEN_BEDROCK|REGION))$/,
    files: ['.credentials.json', 'settings.json'],
  },
  codex: { variables: /^(OPENAI_\w+|CODEX_API_KEY)$/, files: ['auth.json', 'config.toml'] },
  gemini: {
    variables: /^(GEMINI_(API_KEY|MODEL)|GOOGLE_(API_KEY|GEMINI_BASE_URL|CLOUD_(PROJECT|LOCATION)|GENAI_\w+))$/,
    files: ['oauth_creds.json', 'settings.json', '.env'],
  },
  copilot: {
    variables: /^(COPILOT_(GITHUB_TOKEN|PROVIDER_\w+|MODEL|OFFLINE)|GH_(TOKEN|HOST)|GITHUB_TOKEN)$/,
    files: ['config.json', 'settings.json'],
  },
  qwen: { variables: /^(OPENAI|DASHSCOPE)_\w+$/, files: ['oauth_creds.json', 'settings.json', '.env'] },
};

const PROXIES = /^(https?|no)_proxy$/i;

/** Nothing for an agent whose login is not known. */
export function ownReviewer(name: AgentName): OwnReviewer | undefined {
  const login = LOGINS[name];
  if (!login) return undefined;
  const env = Object.entries(process.env).filter(
    ([key, value]) => value && (login.variables.test(key) || PROXIES.test(key)),
  );
  const logins = login.files.map((file) => [join(`.${name}`, file), userFile(name, file)]);
  // A key from Anthropic's console is kept here, beside the folder unless that has been moved.
  if (name === 'claude')
    logins.push(['.claude.json', userFile(name, `${process.env.CLAUDE_CONFIG_DIR ? '' : '../'}.claude.json`)]);
  return { name, env: Object.fromEntries(env) as OwnReviewer['env'], logins: Object.fromEntries(logins) };
}

/** A refresh token works once, so a reviewer that used its copy would log the person out. Their turn has just renewed the other token. */
export const withoutRefreshTokens = (text: string): string =>
  text.replace(/("refresh_?token"\s*:\s*")[^"]+/gi, '$1withheld');
