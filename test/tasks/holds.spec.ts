import type { RunResult } from '@countersign/contracts/run';
import { beforeAll, expect, it } from 'vitest';
import { assign, asService } from '../escalation/scenes';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { CONTRACT, SECRET } from '../support/tasks';

// No verifier runs here: each test reports the runs itself.
const stack = useStack();
const commit = 'c'.repeat(40);
const repository = { name: 'team/shop', base: 'b'.repeat(40) };
let builder: TestActor;

const run = (actor: TestActor, ...args: string[]) => cli(args, { url: stack.url, token: actor.token });

beforeAll(async () => {
  builder = await stack.actor('builder', ['worker']);
  await run(
    stack.admin,
    'repo',
    'add',
    repository.name,
    '/shop',
    '--test',
    'make test',
    '--source',
    'data/*.csv',
    '--no-try',
  );
});

it('takes a claim from a hold, and lets the approval of the last one stand, on every replica', async () => {
  const [pool, replica] = await Promise.all([asService(stack, 'verifier-default'), stack.start('tasks')]);
  const task_id = await assign(stack.admin, builder, { repository, kind: 'any' });
  const pass = (claim: number, result: Partial<RunResult>) =>
    pool.report(task_id, claim, { outcome: 'passed', steps: [{ name: 'step-1', status: 'passed' }], ...result });

  await builder.call('claim_done', { task_id, summary: 'Done', commit });
  await pass(1, { tree: '1', disclosures: [{ code: 'change_not_demonstrated', detail: 'No test shows it.' }] });
  const wrong = ['--wrong-test', 'a=b', '--reason', `It held ${SECRET}`];
  await run(
    builder,
    'claim',
    task_id,
    '-m',
    'Again',
    '--commit',
    commit,
    '--kind',
    'refactor',
    ...wrong,
    '--wait',
    '0',
  );
  await pass(2, {
    tree: '2',
    flaky_on_base: ['slow'],
    shown: { kind: 'refactor', word_of: 'maker', witnesses: [], not_shown: [] },
    disclosures: [
      { code: 'old_failures', detail: 'One still fails.', tests: ['old'] },
      { code: 'tests_changed', detail: 'One was rewritten.', tests: ['a=b'], paths: ['a.snap'] },
    ],
  });

  const { stdout } = await run(stack.admin, 'inbox');
  expect(stdout).toMatch(/Judged as a refactor, on the maker’s word[^]*the test a=b was wrong: It held/);
  expect(stdout).not.toContain(SECRET);
  const suggested = /countersign (approve .*--known-failure.*)/.exec(stdout)![1]!;
  expect(await run(stack.admin, ...suggested.split(' '))).toMatchObject({ code: 0, stderr: '' });
  expect((await run(builder, 'show', task_id)).stdout).toMatch(
    /Held for change_not_demonstrated, then replaced[^]*It is verified/,
  );

  await run(stack.admin, 'repo', 'update', repository.name, '/shop', '--test', 'make test');
  const later = await stack.start('tasks');
  for (const { url } of [replica, later]) {
    expect((await cli(['repo', 'show', repository.name], { url, token: builder.token })).stdout).toMatch(
      /Known failures\n +old +\(by admin[^]*data\/\*.csv[^]*tests_changed=a.snap[^]*Flaky on a base\n +slow/,
    );
  }
  const gone = ['--known-failure', 'old', '--accept', 'tests_changed=a.snap', '--flaky-test', 'slow', '--json'];
  const left = JSON.parse((await run(stack.admin, 'repo', 'forget', repository.name, ...gone)).stdout);
  expect(left).toMatchObject({ source: ['data/*.csv'], precedents: [], flaky_tests: [] });

  expect(await stack.admin.call('verify_audit', {})).toMatchObject({ ok: true });
  expect(await stack.admin.call('get_report', {})).toMatchObject({
    claims: 2,
    false_completions: { total: 0 },
    first_pass: { decided: 1, verified: 1 },
  });
  expect((await stack.admin.call('count_verdicts', {})).claimants).toMatchObject([{ claims: 1, rejected: 0 }]);
});

it.each([
  ['create_task', { ...CONTRACT, kind: 'bugfix' }, /\/kind: .*"fix".*"refactor".*"any"/],
  ['apply_plan', { name: 'p', tasks: [{ ...CONTRACT, key: 'k', kind: 'doc' }] }, /\/tasks\/0\/kind: .*"docs"/],
  ['claim_done', { task_id: 't', summary: 's', kind: 'any' }, /\/kind: .*"refactor"/],
  ['claim_done', { task_id: 't', summary: 's', wrong_tests: [{ test: 'a' }] }, /\/wrong_tests\/0\/reason: is required/],
  [
    'register_repository',
    { name: 'r', url: '/r', env: { API_KEY: ['q7Zp2Lx9', 'Vb4Nc8Rt'].join('') } },
    /\/env\/API_KEY: .*credential/,
  ],
  ['register_repository', { name: 'r', url: '/r', known_failures: 'a' }, /\/known_failures: .*array/],
  ['register_repository', { name: 'r', url: '/r', source: ['../a'] }, /\/source\/0: must be a relative path/],
  ['register_repository', { name: 'r', url: '/r', source: ['!a'] }, /\/source\/0: must not start/],
  [
    'approve',
    { task_id: 't', decision: 'approved', stand: { accept: [{ code: 'no_provenance', paths: ['a'] }] } },
    /\/stand\/accept\/0\/code: .*"tests_changed"/,
  ],
] as const)('refuses %s with %j', (operation, input, detail) =>
  expect(stack.admin.call(operation, input as never)).rejects.toThrow(detail),
);
