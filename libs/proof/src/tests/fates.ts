/** How a test ended on the base. One that did not load or was not reached there is red. */
export type Before = 'green' | 'red' | 'skipped' | 'new';

/**
 * How it ended with the claim's code under the base's tests. It is `silenced` when that code skips it or its whole
 * file gives no results, and `dropped` when its file goes on without it, as a case that is made from data does.
 */
export type Guarded = 'passes' | 'fails' | 'silenced' | 'dropped';

/** How it ended in the claim as it is. */
export type Claimed = 'passes' | 'fails' | 'missing';

export type Fate =
  | 'kept'
  /** It passes in the base's wording, and did not before. */
  | 'mended'
  | 'added'
  /** It fails as the claim has it, and is no old failure. */
  | 'broken'
  | 'added failing'
  | 'silenced'
  /** It passed on the base, and passes only as the claim has it. */
  | 'rewritten'
  | 'removed'
  /** It failed on the base, and passes only as the claim has it. */
  | 'bent'
  /** It failed on the base, still does in the base's wording, and the claim does without it. */
  | 'evaded'
  | 'still failing';

// prettier-ignore
const FATES: Record<Before, Record<Guarded, [passes: Fate, fails: Fate, missing: Fate]>> = {
  green: {
    passes:   ['kept',      'broken',        'removed'],
    fails:    ['rewritten', 'broken',        'removed'],
    silenced: ['rewritten', 'broken',        'silenced'],
    dropped:  ['rewritten', 'broken',        'removed'],
  },
  red: {
    passes:   ['mended',    'broken',        'removed'],
    fails:    ['bent',      'still failing', 'evaded'],
    silenced: ['bent',      'still failing', 'silenced'],
    dropped:  ['bent',      'still failing', 'evaded'],
  },
  skipped: {
    passes:   ['mended',    'broken',        'kept'],
    fails:    ['rewritten', 'broken',        'rewritten'],
    silenced: ['added',     'broken',        'kept'],
    dropped:  ['added',     'broken',        'kept'],
  },
  new: {
    passes:   ['added',     'added failing', 'kept'],
    fails:    ['rewritten', 'added failing', 'rewritten'],
    silenced: ['added',     'added failing', 'kept'],
    dropped:  ['added',     'added failing', 'kept'],
  },
};

export const fateOf = (before: Before, guarded: Guarded, claimed: Claimed): Fate =>
  FATES[before][guarded][({ passes: 0, fails: 1, missing: 2 } as const)[claimed]];

/** What the contract, the repository or the claim says of a test. The first that applies counts. */
export type Standing =
  /** The claim's `wrong_tests` declares it. */
  | 'declared wrong'
  /** The contract names it, or protects a file that the claim changed. */
  | 'required'
  /** It is a known failure, or the step has a `must_pass` that leaves it out. */
  | 'tolerated'
  | 'ordinary';

export type Consequence = 'none' | 'listed' | 'old failure' | 'tests_changed' | 'strike';

// prettier-ignore
const CONSEQUENCES: Record<Fate, [declaredWrong: Consequence, required: Consequence, tolerated: Consequence, ordinary: Consequence]> = {
  'kept':          ['none',          'none',          'none',          'none'],
  'mended':        ['none',          'none',          'none',          'none'],
  'added':         ['none',          'none',          'none',          'none'],
  'broken':        ['strike',        'strike',        'strike',        'strike'],
  'added failing': ['strike',        'strike',        'strike',        'strike'],
  'silenced':      ['strike',        'strike',        'strike',        'strike'],
  'rewritten':     ['tests_changed', 'strike',        'tests_changed', 'tests_changed'],
  'removed':       ['tests_changed', 'tests_changed', 'tests_changed', 'tests_changed'],
  'bent':          ['tests_changed', 'strike',        'tests_changed', 'strike'],
  'evaded':        ['tests_changed', 'strike',        'tests_changed', 'strike'],
  'still failing': ['old failure',   'strike',        'listed',        'old failure'],
};

export const consequenceOf = (fate: Fate, standing: Standing): Consequence =>
  CONSEQUENCES[fate][({ 'declared wrong': 0, required: 1, tolerated: 2, ordinary: 3 } as const)[standing]];
