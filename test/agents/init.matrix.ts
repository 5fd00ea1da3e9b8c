import { exec } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { expect, it, onTestFinished } from 'vitest';
import { PROGRAM } from '../support/cli';
import { testOf, total } from './shop';

const page = readFileSync('docs/agents.md', 'utf8');
const SETTINGS = '{\n  "model": "opus" // mine\n}\n';

it('takes a newcomer through every command of docs/agents.md', { timeout: 300_000 }, async () => {
  const commands = [...page.matchAll(/```sh\n([^]*?)\n```/g)].flatMap(([, block]) => block!.split('\n'));
  const folder = await tempFolder();
  onTestFinished(() => removeTree(folder));
  const [root, bin, data] = ['shop', 'bin', 'data'].map((name) => join(folder, name)) as [string, string, string];
  for (const path of [root, bin]) mkdirSync(path);
  symlinkSync(PROGRAM, join(bin, 'countersign'));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(':');
  const env = { PATH, HOME: folder, USER: 'lead', COUNTERSIGN_DATA: data };
  const shop = await makeRepository(root, {
    'package.json': '{"scripts": {"test": "node --test"}}',
    'total.js': total('a - b'),
    'total.test.js': testOf(5),
    '.claude/settings.local.json': SETTINGS,
  });
  const read = (path: string) => readFileSync(join(root, path), 'utf8');

  async function shell(command: string) {
    const running = promisify(exec)(command, { cwd: root, env });
    running.child.stdin!.end('{}');
    return (await running).stdout;
  }
  const next = (task = '') => shell(commands.shift()!.replace('TASK', task));
  function stopWith(body: string, sum = 5) {
    writeFileSync(join(root, 'total.js'), total(body));
    writeFileSync(join(root, 'total.test.js'), testOf(sum));
    return shell(parse(read('.claude/settings.local.json')).hooks.Stop[0].hooks[0].command);
  }

  onTestFinished(async () => void (await shell('countersign down')));
  const first = await next();
  expect(first).toMatch(/Set-up +npm install\nCheck +npm test +\(1 failed, in [^]*No test passes here/);
  const settings = read('.claude/settings.local.json');
  expect(settings).toContain('"model": "opus" // mine\n');
  expect(await shop.git('status', '--porcelain')).toBe(' M .claude/settings.local.json');

  const tokens = /Tokens +(.*)/.exec(first)![1]!;
  const saved = readFileSync(tokens, 'utf8');
  expect(statSync(tokens).mode & 0o077).toBe(0);
  for (const [, token] of saved.matchAll(/"token": "(.*)"/g))
    expect(first + settings + read('.mcp.json')).not.toContain(token);

  expect(await next()).toMatch(/Set-up +none\nCheck +node --test +\([^]*Wrote +nothing/);
  expect([read('.claude/settings.local.json'), readFileSync(tokens, 'utf8')]).toEqual([settings, saved]);

  for (const body of ['1', '2', '3']) await stopWith(body);
  const [{ id, assigner }] = JSON.parse(await shell('countersign list --json')).tasks;
  expect(assigner).toBe('lead');
  expect(await next()).toMatch(new RegExp(`${id} +escalated`));
  expect(await next(id)).toContain('claude@lead');
  expect(await next()).toContain(`Escalated: ${id}`);
  await next(id);
  expect(JSON.parse(await stopWith('3')).reason).toMatch(/guidance: Add the numbers[^]*strike 3 of 6/);
  expect(await stopWith('a + b')).toContain('verified, as task');
  const held = /approve (\S+)/.exec(await stopWith('a * b', 6))![1]!;

  const agent = new Client({ name: 'spec', version: '1' });
  onTestFinished(() => agent.close());
  await agent.connect(
    new StdioClientTransport({ ...JSON.parse(read('.mcp.json')).mcpServers.countersign, cwd: root, env: { PATH } }),
  );
  const own = await agent.callTool({ name: 'approve', arguments: { task_id: held, decision: 'approved' } });
  expect(own.structuredContent).toMatchObject({ code: 'E_SELF_VERIFY' });
  expect(await next(held)).toContain('It is verified');

  writeFileSync(join(root, 'package.json'), '{"scripts": {"test": "true"}, "packageManager": "yarn@4"}');
  expect(await next()).toMatch(/Check +node --test\n/);
  await shop.git('checkout', 'package.json');
  expect(await stopWith('b * a', 6)).toMatch(/verified, as task.*change_not_demonstrated/);
  expect(commands).toEqual([]);
});
