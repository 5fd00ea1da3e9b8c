import { exec } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { closedFolder } from '@countersign/local/testing/processes';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { useStack } from '../support/stack';

const stack = useStack({ services: ['verifier'] });

const LOCAL = '.claude/settings.local.json';
const LATIN_1 = Buffer.from('{\r\n\t// caf\xe9\r\n\t"mcpServers": { }\r\n}', 'latin1');

/** A home with a repository and the data folder in it. */
async function makeHome(tracked: Record<string, string> = {}) {
  const HOME = closedFolder();
  const root = join(HOME, 'shop');
  mkdirSync(root);
  const { git } = await makeRepository(root, { 'a.js': '', ...tracked });
  const env = { PATH: process.env.PATH!, HOME };
  const settings = { HOME, COUNTERSIGN_DATA: join(HOME, 'data'), USER: 'lead' };
  async function init(...args: string[]) {
    const line = ['init', '--json', ...(args.includes('--remove') ? [] : ['--test', 'true', '--no-try']), ...args];
    const { stdout, stderr } = await cli(line, { url: stack.url, token: stack.admin.token, cwd: root, env: settings });
    return stdout ? JSON.parse(stdout) : Promise.reject(new Error(stderr));
  }
  /** Runs the hook of a settings file or of the plugin as a turn starts. */
  function startHook(file: string, cwd = root) {
    const { command } = JSON.parse(readFileSync(file, 'utf8')).hooks.UserPromptSubmit[0].hooks[0];
    const running = promisify(exec)(command, { cwd, env });
    running.child.stdin!.on('error', () => {}).end(JSON.stringify({ cwd, session_id: 'one', prompt: 'Go' }));
    return running;
  }
  async function toolsOf(server: { command: string; args: string[] }, cwd = root) {
    const agent = new Client({ name: 'spec', version: '1' });
    onTestFinished(() => agent.close());
    await agent.connect(new StdioClientTransport({ ...server, cwd, env }));
    return (await agent.listTools()).tools.map(({ name }) => name);
  }
  function write(path: string, content: string | Buffer) {
    mkdirSync(dirname(resolve(root, path)), { recursive: true });
    writeFileSync(resolve(root, path), content);
  }
  return {
    HOME,
    root,
    git,
    init,
    startHook,
    toolsOf,
    write,
    read: (path: string) => readFileSync(resolve(root, path)),
  };
}

/** Every file of the person's under `folder`, with git's settings, byte for byte. */
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => !/^data|\.git\/(?!config|info\/)/.test(path) && statSync(join(folder, path)).isFile())
    .map((path) => [path, readFileSync(join(folder, path), 'latin1')]);

it('undoes init byte for byte, one agent at a time, and revokes its tokens', { timeout: 120_000 }, async () => {
  const { HOME, root, init, write, read } = await makeHome({ '.codex/config.toml': 'model = "x"' });
  write('.mcp.json', LATIN_1);
  write('.git/info/exclude', '/.mcp.json\n*.log');
  write('../.claude/settings.json', '\uFEFF{"model": "opus"}');
  const before = filesIn(HOME);

  const { tokens, repository } = await init('--agent', 'claude');
  expect(read('.mcp.json').includes(Buffer.from('// caf\xe9\r\n', 'latin1'))).toBe(true);
  expect(
    JSON.parse(
      read('.mcp.json')
        .toString()
        .replace(/\/\/ caf.*/, ''),
    ).mcpServers.countersign.args,
  ).toContain(join(HOME, 'data'));
  expect((await init('--agent', 'codex', '--review')).review.lacking).toMatch(/no reviewer.*COUNTERSIGN_REVIEWER/);
  const { person, agents } = JSON.parse(readFileSync(tokens, 'utf8'));
  const isLive = ({ token }) =>
    stack
      .client(token)
      .call('whoami', {})
      .then(Boolean, () => false);

  expect(await init('--remove', '--agent', 'codex')).toMatchObject({ revoked: ['codex@lead'] });
  expect(await Promise.all([person, agents.claude, agents.codex].map(isLive))).toEqual([true, true, false]);
  expect(read('.git/info/exclude').toString()).toBe(`/.mcp.json\n*.log\n/${LOCAL}\n`);
  await init('--remove');
  expect(await Promise.all([person, agents.claude].map(isLive))).toEqual([false, false]);
  expect(filesIn(HOME)).toEqual(before);
  expect([dirname(tokens), join(root, '.claude')].filter(existsSync)).toEqual([]);
  expect((await stack.admin.call('list_repositories', {})).repositories).toContainEqual(repository);
  expect(await init('--remove')).toEqual({ changed: [], revoked: [] });
});

it('names nothing of this machine in a tracked file, and outlasts git clean', { timeout: 120_000 }, async () => {
  const { HOME, root, git, init, startHook, toolsOf, write, read } = await makeHome({ '.mcp.json': '{}\n' });
  const [userFile, plugin] = [join(HOME, '.claude/settings.json'), resolve('plugin/hooks/hooks.json')];
  const pluginServer = { command: 'sh', args: [resolve('plugin/serve-mcp.sh')] };
  for (const cwd of [root, HOME]) expect(await startHook(plugin, cwd)).toMatchObject({ stdout: '', stderr: '' });
  expect(await toolsOf(pluginServer)).toEqual([]);

  await init('--agent', 'claude');
  expect(read('.mcp.json').toString()).not.toContain('/');
  expect(await toolsOf(JSON.parse(read('.mcp.json').toString()).mcpServers.countersign)).toContain('claim_done');
  expect(await toolsOf(pluginServer)).toEqual([]);
  expect(await startHook(userFile, HOME)).toMatchObject({ stdout: '', stderr: '' });

  await git('clean', '-fdx');
  expect(existsSync(join(root, LOCAL))).toBe(false);
  expect((await startHook(userFile)).stdout).toMatch(/^\{/);
  expect(await startHook(join(root, LOCAL))).toMatchObject({ stderr: '' });

  const other = join(HOME, 'other');
  await git('worktree', 'add', other);
  expect(await toolsOf(pluginServer, other)).toContain('claim_done');
  expect(await startHook(plugin, other)).toMatchObject({ stderr: '' });
  expect(existsSync(join(other, LOCAL))).toBe(true);

  write(
    LOCAL,
    read(LOCAL)
      .toString()
      .replace(/\n\}\n$/, ',\n  "model": "opus"\n}\n'),
  );
  await init('--remove');
  expect(read(LOCAL).toString()).toBe('{\n  "model": "opus"\n}\n');
  expect([userFile, join(other, '.claude')].filter(existsSync)).toEqual([]);
  expect(await git('status', '--porcelain')).toBe('?? .claude/');
});
