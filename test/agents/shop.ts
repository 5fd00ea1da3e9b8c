import { exec } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { cli } from '../support/cli';
import type { Stack } from '../support/stack';

export const total = (body: string) => `exports.total = (a, b) => ${body};\n`;
export const testOf = (sum: number) =>
  `const assert = require('node:assert');\nrequire('node:test')('adds', () => assert.equal(require('./total.js').total(2, 3), ${sum}));\n`;

let shops = 0;

/** A repository whose one test fails until `total` adds, and a data folder beside it. */
export async function makeShop(stack: Stack, files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(stack.folder, 'user '));
  const [root, data] = [join(folder, `my shop ${++shops}`), join(folder, 'data')];
  mkdirSync(root);
  const repository = await makeRepository(root, {
    'package.json': '{"scripts": {"test": "node --test"}}\n',
    'total.js': total('a - b'),
    'total.test.js': testOf(5),
    ...files,
  });
  const read = (path: string) => readFileSync(join(root, path), 'utf8');

  /** Runs the command that `init` gave Claude Code for this event, as Claude Code would. */
  async function hook(event: string, fields: object) {
    const { command } = JSON.parse(read('.claude/settings.local.json')).hooks[event].at(-1).hooks[0];
    const running = promisify(exec)(command, { cwd: root, env: { PATH: process.env.PATH, HOME: folder } });
    running.child.stdin!.end(JSON.stringify({ cwd: root, session_id: 'one', hook_event_name: event, ...fields }));
    return JSON.parse((await running).stdout) as { decision?: string; reason?: string; systemMessage?: string };
  }

  const countersign = (args: string[], token: string | null = stack.admin.token) =>
    cli(args, { url: stack.url, token: token ?? undefined, cwd: root, env: { COUNTERSIGN_DATA: data, USER: 'lead' } });

  return {
    ...repository,
    root,
    data,
    read,
    countersign,
    write(changes: Record<string, string>) {
      for (const [path, text] of Object.entries(changes)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), text);
      }
    },
    async init(...args: string[]) {
      const { stdout, stderr, code } = await countersign(['init', '--agent', 'claude', '--json', '--no-try', ...args]);
      if (code !== 0) throw new Error(stdout + stderr);
      return JSON.parse(stdout);
    },
    start: (prompt = 'Fix the total') => hook('UserPromptSubmit', { prompt }),
    stop: (last_assistant_message = 'Done.') => hook('Stop', { last_assistant_message }),
    /** The newest task on this repository. */
    async task() {
      const { repositories } = await stack.admin.call('list_repositories', {});
      const { name } = repositories.find(({ url }) => url === root)!;
      const { tasks } = await stack.admin.call('list_tasks', { repository: name });
      return stack.admin.call('get_task', { task_id: tasks[0]!.id });
    },
  };
}
