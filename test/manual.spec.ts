import { execFile } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, expect, it } from 'vitest';
import { PROGRAM } from './support/cli';
import { useStack } from './support/stack';
import { createTask } from './support/tasks';

const stack = useStack({ services: ['verifier', 'reconciler', 'escalation'] });
const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const blocksOf = (page: string) =>
  [...readFileSync(page, 'utf8').matchAll(/```sh\n([^]*?)\n```/g)].map(([, block]) => block!);
let cwd: string;

beforeAll(async () => {
  cwd = join(stack.folder, 'shop');
  for (const folder of [cwd, join(stack.folder, 'bin')]) mkdirSync(folder);
  await makeRepository(cwd, { 'README.md': 'A shop.\n' });
  chmodSync(PROGRAM, 0o755);
  symlinkSync(PROGRAM, join(stack.folder, 'bin', 'countersign'));
  writeFileSync(join(stack.folder, '.gitconfig'), '[user]\nname = builder\nemail = builder@example.test\n');
});

async function shell(script: string) {
  const PATH = [join(stack.folder, 'bin'), dirname(process.execPath), process.env.PATH].join(':');
  const env = { PATH, HOME: stack.folder, COUNTERSIGN_URL: stack.url, COUNTERSIGN_TOKEN: stack.admin.token };
  return (await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], { cwd, env })).stdout;
}

const follow = (page: string, fill = (script: string) => script) => shell(fill(blocksOf(`docs/${page}.md`).join('\n')));

// Each page goes on from where the one before left off.
it('follows contracts.md', async () =>
  expect(await follow('contracts')).toMatch(/It is verified[^]*launch-api +pending[^]*0 of 2 verified/));

it('follows record.md', async () => {
  await expect
    .poll(() => stack.admin.call('get_audit_status', {}), { timeout: 30_000 })
    .toSatisfy(({ head, anchored }) => anchored?.position === head);
  expect(await follow('record', (script) => script.replace('TASK', 'greet'))).toMatch(/sound/);
});

it('follows api.md', async () => expect(await follow('api')).toContain('"status":"pending"'));

it('follows escalation.md', async () => {
  const [worker] = await Promise.all([stack.actor('hasty', ['worker']), stack.actor('other-builder', ['worker'])]);
  const outputs = [];
  for (const line of blocksOf('docs/escalation.md').join('\n').split('\n')) {
    let task = await createTask(stack.admin);
    while (task.status !== 'escalated') {
      await worker.call('claim_done', { task_id: task.id, summary: 'Done' });
      task = await stack.admin.call('verify', { task_id: task.id, verdict: 'rejected', notes: 'It is not' });
    }
    outputs.push(await shell(line.replace('TASK', task.id).replace('NOTICE', task.open_notices![0]!)));
  }
  expect(outputs.join('')).toMatch(/It is not[^]*goes on with hasty[^]*other-builder[^]*cancelled/);
});

it('follows report.md', async () => expect(await follow('report')).toContain('hasty'));

it('follows reconciler.md', async () => {
  await shell('git add --all');
  expect(await follow('reconciler')).toContain('Accept expired cookies');
});

it('shows only commands, options and npm scripts that exist', async () => {
  const lines = PAGES.flatMap(blocksOf).join('\n').replaceAll('\\\n', ' ');
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const [, script] of lines.matchAll(/\bnpm run (\S+)/g)) expect(scripts).toHaveProperty([script!]);

  const options = new Map<string, string[]>();
  for (const [, words, rest] of lines.matchAll(
    /(?<![\w./-]|install |namespace )countersign ((?:(?:actor|repo|audit|deploy|gate) )?[a-z][a-z-]*)([^#|\n]*)/g,
  )) {
    options.set(words!, [
      ...(options.get(words!) ?? []),
      ...(rest!.replace(/"[^"]*"/g, '').match(/(?<= )--[a-z-]+/g) ?? []),
    ]);
  }
  expect(options.size).toBeGreaterThan(20);
  for (const [words, used] of options) {
    const help = await shell(`countersign ${words} --help`);
    for (const expected of [`Usage: countersign ${words}`, ...used]) expect(help).toContain(expected);
  }
});

it('links only to files that exist, and lists every page in the README', () => {
  for (const page of PAGES) {
    const targets = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target!),
    );
    expect(targets.filter((target) => !existsSync(target))).toEqual([]);
    if (page.startsWith('docs/')) expect(readFileSync('README.md', 'utf8')).toContain(`(${page})`);
  }
});
