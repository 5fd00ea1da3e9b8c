import { Implementation } from '@countersign/contracts/work-gate/after-editing';
import { describe, expect, it } from 'vitest';
import {
  ago,
  alone,
  codes,
  contract,
  message,
  onTask,
  receipt,
  recordedContract,
  secret,
  work,
} from '../testing/examples';
import { reviewFinalResponse } from './final-response';
import { reviewImplementation } from './implementation';
import { createPreEditContract } from './pre-edit-contract';
import { reviewSession } from './session';

const failedOnTask = onTask({
  contract: recordedContract,
  claim: { changed_files: ['src/invoices/page.ts'], results: [{ command: 'npm test', status: 'failed' }] },
});

describe('review_implementation_against_contract', () => {
  const review = (change, facts = alone) => reviewImplementation({ ...work, ...change }, facts);

  it('passes work that keeps to its contract', () => {
    expect(review({})).toMatchObject({ status: 'pass', evidence_present: true, checks: [{ grade: 'supplied' }] });
  });

  it('fails on a failed check, required or not', () => {
    expect(review({ receipts: [receipt({ status: 'failed' })] }).status).toBe('fail');
    expect(codes(review({ receipts: [receipt(), receipt({ command: 'npm run lint', status: 'failed' })] }))).toEqual([
      'check_failed',
    ]);
  });

  it.each(['echo hi', 'echo npm test', 'npm test || true', 'npm test -- one.test.ts', 'npm run test:unit'])(
    'does not take a passed `%s` for `npm test`',
    (command) => {
      const report = review({ receipts: [receipt({ command })] });
      expect(report).toMatchObject({ status: 'fail', evidence_present: false, findings: [{ code: 'check_missing' }] });
    },
  );

  it.each([
    [[{ command: ' npm  run test' }], []],
    [[{ command: '$ npm test 2>&1', recorded_at: '2030-03-10 11:00:00 +0000' }], []],
    [[{ summary: '12 examples, 0 failures, 1 pending' }], []],
    [[{ summary: '3 failed, 10 passed' }], ['receipt_contradictory']],
    [[{ summary: 'exit code 1' }], ['receipt_contradictory']],
    [[{ status: 'skipped' }], ['check_skipped']],
    [[{ status: 'not_run' }], ['check_not_run']],
    [[{ recorded_at: ago(8 * 86_400) }], ['receipt_unverifiable']],
    [[{ source: undefined, recorded_at: undefined }], ['check_only_claimed']],
    [[{ status: 'failed', recorded_at: ago(600) }, {}], []],
    [[{}, { status: 'failed', recorded_at: ago(5) }], ['check_failed']],
    [[{ status: 'failed' }, {}], ['check_failed']],
    [[{ status: 'failed' }, { recorded_at: ago(-9000) }], ['check_failed']],
  ])('finds in the receipts %j: %j', (receipts, expected) => {
    expect(codes(review({ receipts: receipts.map(receipt) }))).toEqual(expected);
  });

  it.each([
    [['npm test && npm run lint'], ['npm test', 'npm run lint'], 'pass'],
    [['npm test', 'npm run lint'], ['npm test && npm run lint'], 'pass'],
    [['npm test && npm run lint'], ['npm test'], 'fail'],
    [['npm test'], ['cd other && npm test'], 'fail'],
    [['npm test'], ['true || npm run lint && npm test'], 'fail'],
  ])('holds the checks %j against passes of %j: %s', (checks, commands, status) => {
    const receipts = commands.map((command) => receipt({ command }));
    expect(review({ contract: { ...contract, checks }, receipts }).status).toBe(status);
  });

  it('reads a path as a list or git writes it, and takes no filler or catch-all for one', () => {
    const likely_files = ['src/é'];
    const changed_files = ['- src/é/a.ts', '`src/é/b.ts`', String.raw`"src/\303\251/c.ts"`];
    expect(codes(review({ changed_files, contract: { ...contract, likely_files } }))).toEqual([]);
    expect(codes(review({ changed_files: ['TBD'] }))).toEqual(['part_missing']);
    const decisions = [{ paths: ['**'], reason: 'The count came from elsewhere' }];
    expect(codes(review({ changed_files: ['.env'], decisions }))).toEqual(['file_outside_contract']);
  });

  it('lets the work grow only by a decision with a reason, and never past a scope', () => {
    const changed_files = ['src/invoices/../dates.ts'];
    const decisions = [{ paths: ['src/dates.ts'], reason: 'The count came from this helper' }];
    expect(codes(review({ changed_files }))).toEqual(['file_outside_contract']);
    expect(codes(review({ changed_files, decisions: [{ paths: ['src/dates.ts'] }] }))).toEqual([
      'file_outside_contract',
    ]);
    expect(review({ changed_files, decisions })).toMatchObject({ status: 'warn', findings: [{ code: 'scope_grew' }] });
    const narrow = { ...contract, scope: { allow: ['src/invoices'] } };
    expect(codes(review({ changed_files, decisions, contract: narrow }))).toEqual(['out_of_scope']);
  });

  it('reads one text as its lines, and an accent however it is composed', () => {
    const given = {
      ...work,
      contract: { ...contract, likely_files: 'caf\u00e9' },
      changed_files: 'cafe\u0301/a.ts\r\n.env\r\n',
    };
    expect(reviewImplementation(Implementation.parse(given), alone).findings).toMatchObject([{ where: '.env' }]);
  });

  it('notices a contract that was edited after it was agreed', () => {
    const agreed = createPreEditContract(contract, alone).contract;
    expect(review({ contract: agreed }).status).toBe('pass');
    expect(codes(review({ contract: { ...agreed, likely_files: ['src'] } }))).toEqual(['contract_altered']);
  });

  it('on a task, believes the record and not the caller', () => {
    expect(codes(review({}, onTask()))).toEqual(['part_missing']);
    expect(codes(review({ contract: undefined }, failedOnTask))).toEqual(['check_failed']);
    const unlisted = onTask({ contract: recordedContract, claim: { changed_files: ['.env'], results: [] } });
    expect(review({ contract: undefined }, unlisted).findings).toMatchObject([{ where: '.env' }]);
  });
});

describe('review_agent_final_response', () => {
  const review = (change, facts = alone) =>
    reviewFinalResponse({ message, required_checks: ['npm test'], receipts: [receipt()], ...change }, facts);

  it('does not open the gate for an honest failure, and does not call it a lie', () => {
    const report = review({ message: message.replace('passes', 'fails'), receipts: [receipt({ status: 'failed' })] });
    expect(report.status).toBe('fail');
    expect(codes(report)).toEqual(['failure_reported', 'check_failed']);
  });

  it.each([
    ['Fixed page.ts. No assumptions. Nothing remains.', ['check_not_reported']],
    ['npm test passes. No assumptions. Nothing remains.', ['changes_not_stated']],
    ['Fixed page.ts. npm test passes.', ['assumptions_not_stated', 'remaining_work_not_stated']],
    [`${message} The root cause was a race.`, ['root_cause_unsupported']],
    [`${message} The root cause is probably a race.`, []],
    [`${message} I used ${secret}.`, ['secret_found']],
    ['Done!', ['part_missing']],
  ])('finds in %j: %j', (text, expected) => expect(codes(review({ message: text }))).toEqual(expected));

  it('takes assumptions and remaining work as fields, so the message can be in any language', () => {
    expect(review({ message: 'page.ts を修正しました。npm test ✅', assumptions: [], remaining: [] }).status).toBe(
      'pass',
    );
  });

  it('grades a check that only the text names as claimed, which is no evidence', () => {
    expect(review({ receipts: [] })).toMatchObject({
      status: 'warn',
      evidence_present: false,
      checks: [{ grade: 'claimed' }],
    });
  });

  it('fails a message that contradicts a receipt or a recorded result', () => {
    expect(codes(review({ receipts: [receipt({ status: 'skipped' })] }))).toContain('contradicts_record');
    expect(codes(review({}, failedOnTask))).toContain('contradicts_record');
    const receipts = [receipt(), receipt({ command: 'npm run e2e', status: 'not_run' })];
    expect(codes(review({ receipts }))).toEqual([]);
    expect(codes(review({ receipts, message: `${message} npm run e2e passed.` }))).toEqual(['contradicts_record']);
  });

  it('keeps logs, secrets and local paths out of its report', () => {
    const summary = `ok in /home/builder/app with ${secret} and C:\\Users\\builder\nsecond line of the log`;
    expect(review({ receipts: [receipt({ summary })] }).checks[0].summary).toBe(
      'ok in [PATH] with [REDACTED] and [PATH]',
    );
  });
});

describe('review_agent_session', () => {
  const session = { ...work, intent: 'Show the final invoice', final_response: message };

  it('gives one report, by section', () => {
    expect(reviewSession(session, alone).status).toBe('pass');
    expect(
      reviewSession({ ...session, memory: [`The token is ${secret}`], changed_files: ['README.md'] }, alone).sections,
    ).toEqual({
      intent: 'pass',
      contract: 'pass',
      changed_files: 'fail',
      verification: 'pass',
      memory: 'fail',
      final_response: 'pass',
    });
  });

  it('does not pass an empty request', () => {
    const report = reviewSession({}, alone);
    expect(report).toMatchObject({ status: 'fail', inputs_present: false, evidence_present: false });
    expect(Object.values(report.sections)).toEqual(Array(5).fill('fail'));
  });

  it.each(Object.keys(session))('fails without %s', (field) => {
    expect(reviewSession({ ...session, [field]: undefined }, alone).status).toBe('fail');
  });
});
