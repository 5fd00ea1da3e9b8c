import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { customRunner, type Runner } from '@countersign/agents/presets';
import { runAgent } from '@countersign/agents/run-agent';
import { onTestFinished } from 'vitest';
import { provideAgent } from '../../../scripts/agent-programs';
import { cli } from '../../support/cli';
import type { Stack } from '../../support/stack';
import { makeShop, total } from '../shop';
import { CLIS } from './clis';
import { type Reply, type Request, startModel } from './scripted-model';

type Step = Reply | ((request: Request) => Reply | Promise<Reply>);

/** Answers with each step in turn. A request with no tools is the CLI's own, as for a title, and takes no step. */
export const inTurn =
  (...steps: Step[]) =>
  (request: Request): Reply | Promise<Reply> => {
    const step = request.tools.length > 0 ? (steps.shift() ?? { say: 'The script has ended.' }) : { say: 'A title' };
    return typeof step === 'function' ? step(request) : step;
  };

export const writeTotal = (body: string): string => `printf '${total(body)}' > total.js`;

/** A shop, and a real CLI that has a home folder of its own and can reach only the scripted model. */
export async function makeDesk(stack: Stack, name: keyof typeof CLIS) {
  const { agent, command, env, files } = CLIS[name];
  let script = inTurn();
  const [shop, model] = await Promise.all([makeShop(stack), startModel((request) => script(request))]);
  onTestFinished(model.stop);
  const { url, requests } = model;
  const HOME = dirname(shop.root);
  for (const [path, content] of Object.entries(files?.(url, shop.root) ?? {})) {
    mkdirSync(dirname(join(HOME, path)), { recursive: true });
    writeFileSync(join(HOME, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const fenced = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost', npm_config_registry: url };
  const settings = { HOME, PATH: await provideAgent(name), NO_COLOR: '1', ...fenced, ...env(url) };

  const ending = new AbortController();
  onTestFinished(() => ending.abort());
  const run = (runner: Runner, prompt: string) =>
    runAgent(runner, { prompt, cwd: shop.root, env: settings, seconds: 300, signal: ending.signal });
  const shell = (line: string, input = '') => run(customRunner(name, `${line} 2>&1`), input);

  return {
    ...shop,
    home: HOME,
    /** What the model was asked with tools to hand. */
    asked: () => requests.filter(({ tools }) => tools.length > 0),
    run,
    shell,
    follow: (next: typeof script) => void (script = next),
    /** Takes one turn, and answers with all that the CLI printed. */
    prompt: (prompt: string, args = '') => shell(`${command} ${args}`, prompt),
    async init(as = agent) {
      const args = ['init', '--agent', as, '--no-try', '--test', 'node --test', '--setup', ''];
      const env = { HOME, XDG_CONFIG_HOME: undefined, COUNTERSIGN_DATA: shop.data, USER: 'lead' };
      const { code, stderr } = await cli(args, { url: stack.url, token: stack.admin.token, cwd: shop.root, env });
      if (code !== 0) throw new Error(stderr);
    },
  };
}
