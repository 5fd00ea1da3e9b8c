import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from '@countersign/local/run';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { expectEnded, family, startUp } from '../local/up-process';
import { LEFT_OUT, linesOf, PAGES } from '../manual/pages';
import { openTerminal } from '../manual/terminal';

const folder = mkdtempSync(join(tmpdir(), 'countersign-package-'));
const clone = join(folder, 'clone');
// As in a new terminal: npm tells its scripts about the project that they run in.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|command|config_local_prefix)|^INIT_CWD$/.test(name),
  ),
);
const inFolder = (cwd: string, program: string, ...args: string[]) => run(program, args, { cwd, env });

/** A repository that holds this working tree, without anything installed or built. */
beforeAll(async () => {
  const files = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(clone, file));
  await inFolder(clone, 'git', 'init');
  await inFolder(clone, 'git', 'add', '.');
  await inFolder(
    clone,
    'git',
    '-c',
    'user.name=builder',
    '-c',
    'user.email=builder@example.test',
    'commit',
    '-qm',
    'All',
  );
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it('follows the README in a new clone', async () => {
  const prefix = join(folder, 'global');
  const terminal = openTerminal(clone, { ...env, TMPDIR: folder, XDG_DATA_HOME: folder, npm_config_prefix: prefix });
  onTestFinished(terminal.close);
  const lines = PAGES.flatMap(linesOf).filter((line) => LEFT_OUT['is run in a new clone by test/deploy'].test(line));
  expect(await terminal.run(lines.join('\n'))).toMatch(/=> VERIFIED[^]*Countersign is running/);
  expect(await terminal.run(`${prefix}/bin/countersign whoami`)).toContain('admin');
});

it('ends all that npm start has started when npm is killed', async () => {
  const { child } = await startUp(join(folder, 'data'), ['npm', '--prefix', clone, 'start', '--'], env);
  const processes = family(child.pid!);
  child.kill('SIGKILL');
  await expectEnded(processes);
});

const PROGRAM = `
import { httpClient, type Task } from 'countersign';

const client = httpClient({ url: process.argv[2], token: process.argv[3] });
const task: Task = await client.call('create_task', { title: 'Typed', acceptance_criteria: ['It compiles'] });
console.log(task.status);
// @ts-expect-error A task needs its criteria.
await client.call('create_task', { title: 'Untyped' }).catch((problem) => console.log(problem.code));
await client.close();
`;

async function pack() {
  return join(clone, (await inFolder(clone, 'npm', 'pack', '--silent')).trim().split('\n').at(-1)!);
}

describe.each([
  ['npm pack', pack],
  ['a git URL', async () => `git+${pathToFileURL(clone)}`],
])('installed from %s', (name, source) => {
  const project = join(folder, name);
  const countersign = join(project, 'node_modules/.bin/countersign');

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    await inFolder(project, 'npm', 'install', '--no-audit', '--prefer-offline', await source());
  });

  it('runs the demo', async () => {
    expect(await inFolder(project, countersign, 'demo')).toContain('=> VERIFIED');
  });

  it('has a typed client that talks to its own server', async () => {
    writeFileSync(join(project, 'main.ts'), PROGRAM);
    const options = [
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      '--typeRoots',
      resolve('node_modules/@types'),
    ];
    await inFolder(project, resolve('node_modules/.bin/tsc'), ...options, 'main.ts');
    const { connection } = await startUp(join(project, 'data'), [countersign, 'up']);

    expect(await inFolder(project, 'node', 'main.js', connection.url, connection.admin_token)).toMatch(
      /^pending\nE_\w+\n$/,
    );
  });
});
