import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { GITHUB_TOKEN, startGitHub } from '@countersign/tasks/operations/work-gate/testing/github';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { reviewNames } from '@countersign/contracts/work-gate/gate-run';
import { gateSettingsOf } from '@countersign/domain/dispatch';
import { emptyInstallation } from '@countersign/domain/installation';
import { registryOf } from '@countersign/domain/registry';
import { contract, message } from '@countersign/work-gate/testing/examples';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { cli } from './support/cli';
import { useStack } from './support/stack';
import { inputs, passed, path } from './support/work-gate';

const [base, claimed, other] = ['1', '2', '3'].map((digit) => digit.repeat(40));
const github = await startGitHub({
  1: { head_sha: claimed },
  2: { head_sha: other },
  3: { head_sha: claimed, conclusion: 'failure' },
});
afterAll(github.stop);

const stack = useStack({
  services: ['verifier'],
  pools: ['idle'],
  env: {
    COUNTERSIGN_GITHUB_API_URL: github.url,
    COUNTERSIGN_GITHUB_HOST: 'github.test',
    COUNTERSIGN_GITHUB_TOKEN: GITHUB_TOKEN,
  },
});
let builder;
beforeAll(async () => void (builder = await stack.actor('builder', ['worker'])));

const createTask = async (fields = {}) => {
  const task = { title: 'Paging', acceptance_criteria: ['The last page shows its final row'], assignee: 'builder' };
  return (await stack.admin.call('create_task', { ...task, ...fields })).id;
};

async function runAll(task_id, changes = {}) {
  for (const review of reviewNames) await builder.call(review, { ...inputs[review], ...changes[review], task_id });
}
const claim = (task_id, commit?) => builder.call('claim_done', { task_id, summary: 'Counted the final row.', commit });

it('refuses a claim until the eight reviews are complete, and signs a receipt that is checked offline', async () => {
  const task_id = await createTask({ work_gate: 'required' });
  await expect(claim(task_id)).rejects.toMatchObject({ code: 'E_WORK_GATE_INCOMPLETE' });
  await runAll(task_id);
  expect((await claim(task_id)).status).toBe('claimed');

  const { stdout } = await cli(['gate', 'receipt', '--task', task_id, '--json'], {
    url: stack.url,
    token: builder.token,
  });
  const receipt = JSON.parse(stdout);
  expect(receipt).toMatchObject({ source: 'log', task_id, classification: 'complete' });
  expect(receipt.gates.map(({ status }) => status)).toEqual(Array(8).fill('pass'));
  const check = (input, key = receipt.signature.public_key) =>
    cli(['gate', 'check-receipt', `--key=${key}`], { input });
  const checks = await Promise.all([
    check(stdout),
    check(stdout.replace(task_id, 'another')),
    check(stdout, 'A'.repeat(43)),
  ]);
  expect(checks.map(({ code }) => code)).toEqual([0, 1, 1]);
});

it('gives a task no complete receipt for eight made-up records', async () => {
  const task_id = await createTask();
  const time = new Date().toISOString();
  const records = reviewNames.map((review) => ({
    review,
    status: 'pass',
    inputs_present: true,
    evidence_present: true,
    time,
  }));
  const ask = (input) => builder.call('create_work_gate_sequence_receipt', input);
  await expect(ask({ task_id, records })).rejects.toMatchObject({ code: 'E_VALIDATION' });
  expect((await ask({ task_id })).classification).toBe('missing');
  const selfReported = await ask({ records });
  expect(selfReported.source).toBe('self_reported');
  expect(selfReported).not.toHaveProperty('signature');
});

it('stays shut after a response that honestly says the tests failed', async () => {
  const task_id = await createTask({ work_gate: 'required' });
  const honest = { message: message.replace('passes', 'fails'), receipts: passed({ status: 'failed' }) };
  await runAll(task_id, { review_agent_final_response: honest });
  await expect(claim(task_id)).rejects.toThrow('review_agent_final_response failed');
  expect((await builder.call('audit_work_gate_completeness', { task_id })).classification).toBe('partial');
});

it('asks a new assignee for reviews of their own, and frees them of the scope that the last one chose', async () => {
  const relief = await stack.actor('relief', ['worker']);
  const task_id = await createTask({ work_gate: 'required' });
  const scope = { allow: ['src/invoices', 'test'] };
  await runAll(task_id, { create_pre_edit_contract: { scope } });
  const scopesOf = (task) => gateSettingsOf(registryOf(emptyInstallation(), 'default'), task).scopes;
  expect(scopesOf(await builder.call('get_task', { task_id }))).toEqual([scope]);

  expect(scopesOf(await stack.admin.call('assign_task', { task_id, assignee: 'relief' }))).toEqual([]);
  await expect(relief.call('claim_done', { task_id, summary: 'Done.' })).rejects.toThrow('grill_me has not been run');
  await stack.admin.call('grill_me', { ...inputs.grill_me, task_id });
  expect((await relief.call('audit_work_gate_completeness', { task_id })).next_review).toBe('create_pre_edit_contract');
});

it('lets no stranger record a review on a task', async () => {
  const stranger = await stack.actor('stranger', ['worker']);
  const task_id = await createTask();
  await expect(stranger.call('grill_me', { task_id })).rejects.toMatchObject({ code: 'E_FORBIDDEN' });
  expect((await stranger.call('grill_me', {})).status).toBe('fail');
});

it('holds a review against what the verifier saw, and says nothing of a hidden step', async () => {
  const repository = await makeRepository(await mkdtemp(join(stack.folder, 'shop-')), { 'check.sh': 'test -f done\n' });
  await stack.admin.call('register_repository', { name: 'shop', url: repository.url });
  const task_id = await createTask({
    repository: { name: 'shop', base: repository.base },
    verification_steps: [
      { type: 'command', command: 'sh check.sh' },
      { type: 'command', command: 'test -f held-out', name: 'extra', hidden: true },
    ],
  });
  await builder.call('create_pre_edit_contract', { ...contract, checks: 'sh check.sh', task_id });
  const commit = await repository.commit({ [path]: 'export {};\n', 'notes.txt': 'rows\n' });
  await builder.claimAndWait({ task_id, summary: 'Counted the final row.', commit });

  const input = { task_id, changed_files: path, receipts: passed({ command: 'sh check.sh' }) };
  const report = await builder.call('review_implementation_against_contract', input);
  expect(report.findings.map(({ code, where }) => [code, where])).toEqual([
    ['file_outside_contract', 'notes.txt'],
    ['check_failed', 'sh check.sh'],
  ]);
  expect(report.checks).toMatchObject([{ status: 'failed', grade: 'independent' }]);
  expect(JSON.stringify(report)).not.toMatch(/held-out|extra/);
  expect((await builder.call('review_implementation_against_contract', { ...input, commit: other })).status).toBe(
    'pass',
  );
});

it('grades a CI run independent only when GitHub has it, passed, on the claimed commit', async () => {
  await stack.admin.call('register_repository', { name: 'hosted', url: 'https://github.test/acme/shop.git' });
  // No worker serves this pool, so nothing tries to fetch the repository.
  const task_id = await createTask({ repository: { name: 'hosted', base }, pool: 'idle' });
  await builder.call('create_pre_edit_contract', { ...contract, task_id });
  await claim(task_id, claimed);
  const graded = async (run_id, commit?) => {
    const input = { task_id, commit, changed_files: path, receipts: passed({ source: 'ci', run_id }) };
    const { status, checks } = await builder.call('review_implementation_against_contract', input);
    return `${checks[0].grade} ${status}`;
  };
  expect(await graded(1)).toBe('independent pass');
  expect(await graded(2, other)).toBe('resolvable pass');
  for (const run_id of [2, 3, 987654321]) expect(await graded(run_id)).toBe('unverifiable fail');
});

it('plans and reviews the install of an MCP server', async () => {
  const { servers } = await builder.call('recommend_mcp_servers', { brief: 'We take cards through Stripe.' });
  const { plan } = await builder.call('create_mcp_install_plan', { servers: servers.map(({ id }) => id) });
  expect((await builder.call('review_mcp_install_plan', { plan })).status).toBe('pass');
});
