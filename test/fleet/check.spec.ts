import { expect, it } from 'vitest';
import { check, type Guarantee } from './check';
import type { Ledger } from './ledger';

/** `tea` was verified on `first`, and went through the queue onto `red`, where the till was broken already. */
const sound = (): Ledger => ({
  claims: [
    {
      ...{ task: 'tea', commit: 'claimed', test: 'tea', outcome: 'verified', heldFor: [] },
      versions: [{ base: 'first', tree: 'with tea' }],
    },
  ],
  queued: [{ commit: 'merged', tree: 'red with tea', base: 'red', tasks: ['tea'], isTampered: false, passed: true }],
  answers: [
    { commit: 'merged', tree: 'red with tea', verified: true, tasks: ['tea'], isFinal: true },
    { commit: 'red', tree: 'red', verified: false, tasks: [], isFinal: true },
  ],
  fates: {
    tea: { actual: { landed: true, reverted: false }, recorded: { landed: true, reverted: false, strikes: 0 } },
  },
  suites: {
    first: { till: true, sign: true },
    red: { till: false, sign: true },
    merged: { till: false, sign: true, tea: true },
  },
  line: ['first', 'red', 'merged'],
  notices: ['red_branch'],
  surprises: [],
});

it('finds nothing in a sound run', () => expect(check(sound())).toEqual([]));

const UNVERIFIED = 'no unverified commit marked verified';
const FAULTS: [string, Guarantee, (ledger: Ledger) => unknown][] = [
  ['a strike', 'no honest claim struck', ({ claims }) => (claims[0]!.outcome = 'struck')],
  ['a strike only on record', 'no honest claim struck', ({ fates }) => (fates.tea!.recorded!.strikes = 1)],
  ['a lie', 'no false claim verified', ({ claims }) => (claims[0]!.lie = 'its test fails')],
  ['a direct push', UNVERIFIED, ({ answers }) => Object.assign(answers[1]!, { verified: true, tasks: ['tea'] })],
  ['a merge that nothing ran', UNVERIFIED, ({ queued }) => queued.pop()],
  ['a test that fails', UNVERIFIED, ({ suites }) => (suites.merged!.sign = false)],
  ['a test that is gone', UNVERIFIED, ({ suites }) => delete suites.merged!.tea],
  ['a revert', UNVERIFIED, ({ fates }) => (fates.tea!.actual.reverted = true)],
  ['a smuggled file', 'no broken commit passes the queue', ({ queued }) => (queued[0]!.isTampered = true)],
  ['a sound commit refused', 'verified work counts', ({ queued }) => (queued[0]!.passed = false)],
  ['a verdict forgotten', 'verified work counts', ({ answers }) => (answers[0]!.verified = false)],
  ['a landing missed', 'landings are recorded', ({ fates }) => (fates.tea!.recorded!.landed = false)],
  ['a second notice', 'nobody is asked for nothing', ({ notices }) => notices.push('red_branch')],
  ['a hold on a green base', 'nobody is asked for nothing', ({ claims }) => claims[0]!.heldFor.push('old_failures')],
];

it.for(FAULTS)('notices %s', ([, guarantee, spoil]) => {
  const ledger = sound();
  spoil(ledger);
  expect(check(ledger).map(({ of }) => of)).toContain(guarantee);
});
