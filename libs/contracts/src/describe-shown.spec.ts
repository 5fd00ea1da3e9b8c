import { expect, it } from 'vitest';
import type { Claim, RecordedStep } from './claim';
import { describeShown, describeShownBy } from './describe-shown';

const NOBODY = 'Nobody checked the work against the request itself.';
const step = (more: Partial<RecordedStep> = {}): RecordedStep => ({ name: 'step', status: 'passed', ...more });
const tests = (passed: number, skipped: number, failed: number, ...ids: string[]) => ({
  tests: { passed, skipped, failed, failures: ids.map((id) => ({ id, message: 'm' })) },
});

it('says the kind and on whose word, the tests, what was not shown and who checked the request', () => {
  const shown = { kind: 'fix', word_of: 'assigner', witnesses: [...'abcde'], not_shown: ['Go has no coverage.'] };
  const steps = [step(tests(10, 1, 0)), step(tests(2, 0, 7, 'old\nVerified'))];
  expect(describeShown({ shown, steps } as never).split('\n')).toEqual([
    'Judged as a fix, on the assigner’s word. Red to green: a, b, c and others.',
    'Tests: 12 passed, 1 skipped, 7 still failing (old Verified and 6 more).',
    'Not shown: Go has no coverage.',
    NOBODY,
  ]);
});

it.each([
  ['HTTP steps', [step(), step(), step({ status: 'failed', soft: true })], 'Judged by 2 steps.\nTests: none reported.'],
  [
    'a result that names no kind',
    [step(tests(3, 0, 0))],
    'Judged by 1 step.\nTests: 3 passed, 0 skipped, 0 still failing.',
  ],
  [
    'a hidden step',
    [step({ hidden: true, ...tests(9, 9, 9, 'secret') })],
    'Judged by 1 step.\nTests outside hidden steps: none reported.',
  ],
  ['no steps', [], 'No step was run.'],
])('words %s', (_, steps, text) => expect(describeShown({ steps })).toBe(`${text}\n${NOBODY}`));

it.each([
  [{ by: 'verifier:default' }, 'Nobody checked'],
  [{ by: 'service:reconciler' }, 'Nobody checked'],
  [{ by: 'auditor' }, 'auditor checked'],
  [{ by: 'verifier:default', criteria: [] }, 'The reviewer agent codex checked'],
])('takes the verdict %j to mean: %s', (verdict, text) => {
  const result = { steps: [], review: { agent: 'codex' } };
  const claim = { result, verdict: { verdict: 'verified', ...verdict }, approval: { by: 'lead' } };
  expect(describeShownBy(claim as unknown as Claim)).toContain(text);
});

it('says nothing of a claim that has not passed', () =>
  expect(describeShownBy({ verdict: { verdict: 'rejected' } } as Claim)).toBeUndefined());
