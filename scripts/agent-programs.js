import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cacheFolder } from '../libs/local/src/folders.js';
import { provide } from '../libs/local/src/provide.js';
import { run } from '../libs/local/src/run.js';

const GOOSE = `@aaif/goose-binary-${process.platform}-${process.arch}`;

/** What `npm run test:agents` runs, each from its makers' own package. */
export const agentPackages = {
  claude: '@anthropic-ai/claude-code@2.1.358',
  codex: '@openai/codex@0.177.4',
  gemini: '@google/gemini-cli@0.72.0',
  copilot: '@github/copilot@1.0.102',
  qwen: '@qwen-code/qwen-code@0.24.4',
  opencode: '@opencode/cli@2.2.5',
  'opencode 1': 'opencode-ai@1.19.5',
  goose: `${GOOSE}@1.52.0`,
};

/**
 * Qwen needs a newer Node than Countersign does.
 * @type {import('../libs/local/src/provide.js').Program}
 */
const newerNode = {
  name: 'node-22',
  commands: ['node'],
  source: 'conda-forge',
  packages: ['nodejs=22'],
  probe: ['--version'],
  answer: /^v(2[2-9]|[3-9]\d)\./,
};

/**
 * Installs a private copy of an agent's CLI, once, and answers with the PATH on which it runs.
 * @param {keyof typeof agentPackages} agent
 */
export async function provideAgent(agent) {
  const name = agentPackages[agent];
  const folder = join(cacheFolder(), 'npm', name.replace('/', '+'));
  const done = join(folder, 'installed');
  if (!existsSync(done)) {
    console.error(`Installing ${name} into ${folder}`);
    await run('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', '--no-update-notifier', name]);
    writeFileSync(done, '');
  }
  // Goose's package links its command under another name.
  const commands = join(folder, 'node_modules', agent === 'goose' ? `${GOOSE}/bin` : '.bin');
  return [commands, await provide(newerNode), process.env.PATH].join(delimiter);
}
