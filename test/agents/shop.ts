import { exec } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { type Moment, PROTOCOLS } from '@countersign/agents/hook-protocol';
import type { AgentName } from '@countersign/agents/names';
import { jsonOf } from '@countersign/agents/presets';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { cli } from '../support/cli';
import type { Stack } from '../support/stack';

export const total = (body: string) => `exports.total = (a, b) => ${body};\n`;
export const testOf = (sum: number) =>
  `const assert = require('node:assert');\nrequire('node:test')('adds', () => assert.equal(require('./total.js').total(2, 3), ${sum}));\n`;

interface Answer {
  decision?: string;
  reason?: string;
  systemMessage?: string;
  hookSpecificOutput?: { additionalContext: string };
  /** Copilot's line of progress. */
  message?: string;
  /** Cursor's. */
  followup_message?: string;
  additional_context?: string;
}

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

  /** Starts the command that `init` gave an agent for this moment, as that agent would. */
  function fire(moment: Moment, fields: object, agent: AgentName = 'claude', env: object = {}) {
    const { file, events } = PROTOCOLS[agent];
    const entry = JSON.parse(read(file)).hooks[events[moment]!].at(-1);
    const command = `exec ${entry.bash ?? entry.command ?? entry.hooks[0].command}`;
    const running = promisify(exec)(command, { cwd: root, env: { PATH: process.env.PATH, HOME: folder, ...env } });
    running.child.stdin!.end(JSON.stringify({ cwd: root, session_id: 'one', ...fields }));
    const answer = running.then(({ stdout }): Answer => Object.assign({}, ...stdout.trim().split('\n').map(jsonOf)));
    return Object.assign(answer, { child: running.child });
  }

  const countersign = (args: string[], token: string | null = stack.admin.token) =>
    cli(args, { url: stack.url, token: token ?? undefined, cwd: root, env: { COUNTERSIGN_DATA: data, USER: 'lead' } });

  async function tasks() {
    const { repositories } = await stack.admin.call('list_repositories', {});
    const { name } = repositories.find(({ url }) => url === root)!;
    return (await stack.admin.call('list_tasks', { repository: name })).tasks;
  }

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
    fire,
    start: (prompt = 'Fix the total', more = {}) => fire('start', { prompt, ...more }),
    stop: (last_assistant_message = 'Done.', more = {}) => fire('stop', { last_assistant_message, ...more }),
    tasks,
    /** The newest task on this repository. */
    task: async () => stack.admin.call('get_task', { task_id: (await tasks())[0]!.id }),
  };
}
