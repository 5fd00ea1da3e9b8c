import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeRepository, type TestRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, describe, expect, it } from 'vitest';
import { cli, type CliOptions } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { createTask } from '../support/tasks';

const stack = useStack({ services: ['verifier'] });
let builder: TestActor, repository: TestRepository;

const as = ({ token }: { token: string }, args: string[], options?: CliOptions) =>
  cli(args, { url: stack.url, token, cwd: repository.url, ...options });
const json = async (...call: Parameters<typeof as>) =>
  JSON.parse((await as(call[0], [...call[1], '--json'], call[2])).stdout);

beforeAll(async () => {
  const folder = join(stack.folder, 'my shöp');
  mkdirSync(folder);
  [repository, builder] = await Promise.all([
    makeRepository(folder, { 'answer.txt': 'wrong\n' }),
    stack.actor('builder', ['worker']),
  ]);
  await as(stack.admin, ['repo', 'add', 'shop', '.', '--no-try']);
});

it('claims the working tree’s commit: not while it is dirty or marked, and with an exit code for the verdict', async () => {
  const flags = ['-c', 'It is right', '--repository', 'shop', '--run', 'cat answer.txt', '--expect', 'contains:right'];
  const { id, repository: pinned } = await json(stack.admin, ['create', 'Answer', ...flags]);
  expect(pinned).toEqual({ name: 'shop', base: repository.base });
  const claim = () => as(builder, ['claim', id, '-m', 'Answered']);

  writeFileSync(join(repository.url, 'answer.txt'), 'right\n');
  expect(await claim()).toMatchObject({ code: 2, stderr: expect.stringContaining('M answer.txt') });
  await repository.commit({ 'answer.txt': 'right\n', 'a.js': `// ${['FIX', 'ME'].join('')}: later\n` });
  expect(await claim()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/a\.js:1.*debt_marker_found[^]*cost no strike/),
  });
  await repository.commit({ 'answer.txt': 'still wrong\n' });
  expect(await claim()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /^The output of step-1:\n {2}still wrong\n[^]*expected: .*contains:right[^]*strike 1 of 3/,
    ),
  });
  expect((await as(builder, ['log', id])).stdout).toBe('still wrong\n');
  await repository.commit({ 'answer.txt': 'right\n' });
  expect(await claim()).toMatchObject({ code: 0, stdout: expect.stringContaining('It is verified.') });
});

it('says how to revoke the older token when it issues another', async () => {
  const older = await stack.actor('rotated', ['viewer']);
  const { stdout } = await as(stack.admin, ['actor', 'token', 'rotated']);
  const revokes = [...stdout.matchAll(/countersign (actor revoke .*)/g)].map(([, words]) => words!.split(' '));
  expect(revokes).toHaveLength(1);
  await as(stack.admin, revokes[0]!);
  expect(await json(older, ['whoami'])).toMatchObject({ code: 'E_UNAUTHENTICATED' });
  expect(await json({ token: /TOKEN=(.*)/.exec(stdout)![1]! }, ['whoami'])).toMatchObject({ name: 'rotated' });
});

it('leaves a claim open for a reviewer, who rejects it with notes', async () => {
  const { token } = await json(stack.admin, ['actor', 'create', 'auditor', '--roles', 'verifier']);
  const { id } = await createTask(stack.admin);
  expect((await as(builder, ['claim', id, '-m', 'Done', '--wait', '0'])).code).toBe(3);
  expect(await json(builder, ['verify', id, 'verified'])).toMatchObject({ code: 'E_SELF_VERIFY' });
  expect((await as({ token }, ['verify', id, 'rejected', '-m', 'No changelog'])).stdout).toContain(
    'Rejected by auditor: No changelog',
  );
  expect((await json(builder, ['list', '--status', 'in_progress'])).tasks).toMatchObject([{ id, strikes: 1 }]);
});

it('lets no stored text drive the terminal', async () => {
  const title = 'A\x1b[2J\x9b1m\r\u202eB\nverified';
  const { id } = await createTask(stack.admin, { title, description: title });
  const outputs = await Promise.all(
    [['show', id], ['list'], ['events', '--task', id], ['show', id, '--json']].map((args) => as(builder, args)),
  );
  for (const { stdout } of outputs) expect(stdout.replaceAll('\n', '')).toMatch(/^[^\p{Cc}\u202e]+$/u);
  expect(JSON.parse(outputs[3]!.stdout).title).toBe(title);
});

describe('a file', () => {
  const TASK =
    'title: Café 修正\nacceptance_criteria:\n  - |\n    One\n    two\nverification_steps:\n  - type: command\n    command: "true"\n    timeout: 2m\n';
  const create = (input: string | Buffer) => json(stack.admin, ['create', '--file', '-'], { input });

  it.each([
    ['as typed', TASK],
    ['with a byte order mark and CRLF', `\ufeff${TASK.replaceAll('\n', '\r\n')}`],
  ])('%s gives the task', async (_, input) => {
    expect(await create(input)).toMatchObject({
      title: 'Café 修正',
      acceptance_criteria: ['One\ntwo\n'],
      verification_steps: [{ timeout: 120 }],
    });
  });

  it.each([
    [TASK.replace('timeout', 'timout'), 'standard input:9: verification_steps/0/timout: is not a known field'],
    [`${TASK}title: Again\n`, 'standard input:10: This is not valid YAML or JSON: Map keys must be unique'],
    [TASK.replace('"true"', '! grep -q secret log'), 'standard input:8: YAML drops the "!"'],
    [Buffer.from(`\ufeff${TASK.replace('timeout', 'timout')}`, 'utf16le'), 'input:9: verification_steps/0/timout'],
    [Buffer.from(TASK, 'utf16le'), 'standard input is not text: it holds NUL bytes'],
    [
      Buffer.concat([Buffer.from(TASK), Buffer.from('# café\n', 'latin1')]),
      'standard input:10: This line has a character in another encoding',
    ],
  ])('with a mistake names it (%#)', async (input, message) => {
    expect((await as(stack.admin, ['create', '--file', '-'], { input })).stderr).toContain(message);
  });

  it('as a plan is applied whole, once, or not at all', async () => {
    const plan = (dependency: string) =>
      `name: launch\ntasks:\n  - key: api\n    title: API\n    acceptance_criteria: [Up]\n  - key: ui\n    title: UI\n    acceptance_criteria: [Up]\n    depends_on: [${dependency}]\n`;
    expect((await as(stack.admin, ['apply', '-'], { input: plan('apo') })).stderr).toContain(
      'standard input:9: tasks/1/depends_on: there is no task apo',
    );
    const created = async () =>
      (await json(stack.admin, ['apply', '-'], { input: plan('api') })).tasks.map(
        ({ created }: { created: boolean }) => created,
      );
    expect([await created(), await created()]).toEqual([
      [true, true],
      [false, false],
    ]);
  });
});

it('says how to reach a server when it knows none', async () => {
  expect(await cli(['list'])).toMatchObject({ code: 2, stderr: expect.stringContaining('countersign up') });
});
