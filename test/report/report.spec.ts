import { Report } from '@countersign/contracts/report';
import { reportSql } from '@countersign/tasks/store/figures/report';
import { withTables } from '@countersign/tasks/store/reads';
import { expect, it } from 'vitest';
import { copyTask } from '../escalation/copy-task';
import { asService, assign, claim, httpStep, strike } from '../escalation/scenes';
import { cli } from '../support/cli';
import { useStack } from '../support/stack';

const stack = useStack();
const report = async (days?: number) => Report.parse(await stack.admin.call('get_report', { days }));
const run = (...args: string[]) => cli(['report', ...args], { url: stack.url, token: stack.admin.token });

it('has no rate and no rows before any claim, and refuses a window that is none', async () => {
  const empty = await report();
  expect([empty.claims, empty.first_pass, empty.time_to_verdict]).toEqual([0, { decided: 0, verified: 0 }, []]);
  await expect(report(0)).rejects.toMatchObject({ code: 'E_VALIDATION' });
});

it('gives exact figures for a known history', async () => {
  const [pool, reconciler] = [await asService(stack, 'verifier-default'), await asService(stack, 'reconciler')];
  const planner = await stack.actor('planner', ['assigner']);
  const auditor = await stack.actor('auditor', ['verifier']);
  const builder = await stack.actor('builder', ['worker'], { team: 'web' });
  const loner = await stack.actor('loner', ['worker']);
  const steps = { verification_steps: [httpStep('health'), httpStep('speed', { soft: true })] };
  const failed = (name: string) => ({ name, status: 'failed' as const });
  const passed = { outcome: 'passed' as const, steps: [{ name: 'health', status: 'passed' as const }] };
  const finding = { rule: 'marker', path: 'a.ts', line: 1, message: 'A marker.', remedy: 'Remove it.' };
  const debt = { ...finding, code: 'debt_marker_found' as const, blocking: true };

  await claim(builder, await assign(planner, builder, { id: 'at-once', ...steps }));
  await pool.report('at-once', 1, passed);

  await assign(planner, builder, { id: 'third-time', ...steps });
  const evidence = [{ kind: 'build', text: 'a.c:1:1: warning: unused\nb.c:1:1: warning: unused' }];
  await expect(builder.call('claim_done', { task_id: 'third-time', summary: 'Done.', evidence })).rejects.toThrow(
    'refused',
  );
  const results = [
    { steps: [failed('health'), failed('speed')] },
    { findings: [debt, { ...debt, line: 2 }, { ...finding, code: 'out_of_scope' as const, blocking: false }] },
    passed,
  ];
  for (const [index, result] of results.entries()) {
    await claim(builder, 'third-time');
    await pool.report('third-time', index + 1, result);
  }
  await planner.call('dispute_rejection', { task_id: 'third-time', claim: 2, notes: 'A fixture.' });

  const title = 'Fix `a|b` <img src=x> @everyone';
  for (const [id, supersedes] of [['try-1'], ['try-2', 'try-1'], ['try-3', 'try-2']])
    await strike(loner, auditor, await assign(planner, loner, { id, supersedes, title, on_rejection: 'close' }), 1);

  await claim(loner, await assign(planner, loner, { id: 'declined', stage: 'publish' }));
  const criteria = [{ criterion: 'The export has a header row', status: 'unverifiable' as const, notes: 'No access.' }];
  await auditor.call('verify', { task_id: 'declined', verdict: 'verified', criteria });
  await planner.call('approve', { task_id: 'declined', decision: 'rejected', notes: 'Use real data.' });

  await builder.call('block_task', {
    task_id: await assign(planner, builder, { id: 'found', ...steps }),
    reason: 'Stuck.',
  });
  await reconciler.call('file_claim', { task_id: 'found', found: 'a commit' });
  await pool.report('found', 1, { steps: [failed('health')] });
  await claim(builder, 'found');
  await pool.report('found', 2, passed);

  await claim(loner, await assign(planner, loner, { id: 'undecided' }));
  await pool.report('undecided', 1, { outcome: 'passed', review: { agent: 'reviewer', criteria, notes: '' } });

  await stack.sql.query(
    `UPDATE countersign.claims SET submitted_at = decided_at - number * interval '10 s' WHERE decided_at IS NOT NULL`,
  );
  const byBuilder = { claims: 6, refused: 1, rejected: 2, disputed: 1 };
  const byLoner = { claims: 5, refused: 0, rejected: 4, disputed: 0 };
  const unverifiable = { claim: 1, criterion: 'The export has a header row', notes: 'No access.' };
  const { since, until, ...figures } = await report();
  expect(Date.parse(until) - Date.parse(since)).toBe(30 * 86_400_000);
  expect(figures).toEqual({
    claims: 11,
    false_completions: {
      total: 7,
      refused: 1,
      rejected: 6,
      disputed: 1,
      by_gate: [
        { name: 'debt_marker_found', refused: 0, rejected: 1, disputed: 1 },
        { name: 'warnings_found', refused: 1, rejected: 0, disputed: 0 },
      ],
      by_step: [{ name: 'health', refused: 0, rejected: 1, disputed: 0 }],
      by_agent: [
        { name: 'loner', ...byLoner },
        { name: 'builder', ...byBuilder },
      ],
      by_team: [byLoner, { name: 'web', ...byBuilder }],
    },
    first_pass: { decided: 5, verified: 2, rate: 0.4 },
    lineage_lengths: [
      { tasks: 1, lineages: 5 },
      { tasks: 3, lineages: 1 },
    ],
    thrashed: { total: 1, rows: [{ task_id: 'try-3', title, status: 'escalated', tasks: 3, strikes: 3 }] },
    disputed: { total: 1, rows: [{ task_id: 'third-time', claim: 2, by: 'planner', notes: 'A fixture.' }] },
    unverifiable: {
      total: 2,
      rows: [
        { task_id: 'undecided', by: 'verifier:default', ...unverifiable },
        { task_id: 'declined', by: 'auditor', ...unverifiable },
      ],
    },
    time_to_verdict: [
      { judge: 'pool', verdicts: 5, p50: 20, p90: 30, p99: 30, max: 30 },
      { judge: 'reviewer', verdicts: 4, p50: 10, p90: 10, p99: 10, max: 10 },
    ],
    regressions: 0,
    reconciler: { claims: 1, missed: 1 },
  });

  expect((await stack.admin.call('count_verdicts', {})).claimants).toEqual([
    { name: 'builder', claims: 5, rejected: 2, refused: 1, unsettled: 0, first_claims: 3, first_verified: 2 },
    { name: 'loner', claims: 4, rejected: 4, refused: 0, unsettled: 1, first_claims: 2, first_verified: 0 },
  ]);

  const [text, markdown, json] = await Promise.all([run('--days', '7'), run('--markdown'), run('--json')]);
  expect(text.stdout).toContain('False completions caught: 7 of 11 claims (63.6%)');
  expect(markdown.stdout).toContain('| 3 | 3 | `` Fix `a\\|b` <img src=x> @everyone `` |');
  expect(JSON.parse(json.stdout)).toMatchObject(figures);
});

it('leaves out older claims, and takes no later claim of their lineage for a first', async () => {
  await stack.sql.query(`SET LOCAL session_replication_role = replica;
    WITH aged AS (
      UPDATE countersign.claims SET submitted_at = submitted_at - interval '40 days'
      WHERE task_id IN ('at-once', 'try-1') OR (task_id, number) = ('third-time', 1) RETURNING *
    ) UPDATE countersign.events SET time = submitted_at FROM aged
    WHERE type = 'claim.submitted' AND events.task_id = aged.task_id AND (event::json #>> '{data,claim}')::int = number`);
  expect(await report()).toMatchObject({
    claims: 8,
    false_completions: { rejected: 4, by_step: [] },
    first_pass: { decided: 2, verified: 1 },
    thrashed: { rows: [{ strikes: 3 }] },
  });
  expect(await report(41)).toMatchObject({ claims: 11 });
});

it('reads only the rare events, by index', async () => {
  await copyTask(stack.sql, 'at-once', 2000, ['events']);
  await stack.sql.query('ANALYZE countersign.events');
  const text = withTables(reportSql(new Date(0)), ['default', '_']);
  const plan = JSON.stringify((await stack.sql.query(`EXPLAIN ${text}`)).rows);
  expect(plan).toMatch(/events_against_first_claim.*events_with_unverifiable/);
  expect(plan).not.toMatch(/Seq Scan on events|events_by_task/);
});
