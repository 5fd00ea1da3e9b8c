import { reviewNames } from '@countersign/contracts/work-gate/gate-run';
import { describe, expect, it } from 'vitest';
import { auditCompleteness, whyIncomplete } from './completeness';
import { sequenceReceipt } from './sequence-receipt';
import { ago, now } from './testing/examples';

const run = (review, fields = {}) => ({
  review,
  status: 'pass',
  inputs_present: true,
  evidence_present: true,
  codes: [],
  time: ago(60),
  ...fields,
});
const all = reviewNames.map((review) => run(review));
const endingIn = (fields) => [...all, run('review_agent_session', fields)];

describe('the completeness audit', () => {
  it.each([
    ['all eight', all, 'complete'],
    ['a warning', endingIn({ status: 'warn' }), 'complete'],
    ['a failure that was mended', [run('grill_me', { status: 'fail' }), ...all], 'complete'],
    ['nothing', [], 'missing'],
    ['seven', all.slice(1), 'partial'],
    ['a latest run that failed', endingIn({ status: 'fail' }), 'partial'],
    ['no evidence', endingIn({ evidence_present: false }), 'partial'],
    ['an old run', all.with(0, run('grill_me', { time: ago(8 * 86_400) })), 'stale'],
    ['a new contract after the later reviews', [...all, run('create_pre_edit_contract')], 'out_of_order'],
    ['times that run backwards', endingIn({ time: ago(3600) }), 'out_of_order'],
  ])('classifies %s', (_, runs, expected) => expect(auditCompleteness(runs, now).classification).toBe(expected));

  it('tells a claimant where to go on', () => {
    expect(whyIncomplete(all, now)).toBeUndefined();
    expect(whyIncomplete(all.slice(0, 7), now)).toMatch(
      /^review_agent_session has not been run\. Run review_agent_session/,
    );
  });
});

it('marks a receipt of supplied records as self-reported, and keeps payloads out of it', () => {
  const receipt = sequenceReceipt([run('grill_me', { codes: ['contradiction'] })], now);
  expect(receipt.source).toBe('self_reported');
  expect(receipt.gates.slice(0, 2)).toEqual([
    { review: 'grill_me', status: 'pass', inputs_present: true, evidence_present: true, time: ago(60) },
    { review: 'create_pre_edit_contract', status: 'not_run', inputs_present: false, evidence_present: false },
  ]);
});
