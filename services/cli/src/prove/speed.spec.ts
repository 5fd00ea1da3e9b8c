import { expect, it } from 'vitest';
import { rowOf, speedOf, type Timed } from './speed';

const timed = (seconds: number, changed: string, more: Partial<Timed> = {}): Timed => ({
  outcome: 'verified',
  duration_ms: seconds * 1000,
  native: { duration_ms: 10_000, passed: true },
  changed_files: changed.split(' '),
  steps: [{ name: 'tests', status: 'passed', duration_ms: 9000 }],
  ...more,
});

it.each([
  ['src/cart.js README.md', {}, 'code_changes'],
  ['src/cart.js', { outcome: 'held' }, 'code_changes'],
  ['README.md', { outcome: 'rejected' }, 'rejections'],
  ['README.md .github/workflows/ci.yml', {}, 'unread_changes'],
  ['examples/cart.js', { steps: [{ name: 'tests', status: 'passed', duration_ms: 0 }] }, 'unread_changes'],
  ['src/version.js', { shown: { kind: 'chore' } }, undefined],
  ['test/cart.test.js package.json', {}, undefined],
] as [string, Partial<Timed>, string | undefined][])(
  'puts a change to %s with %j in the row %s',
  (changed, more, row) => {
    expect(rowOf(timed(1, changed, more))).toBe(row);
  },
);

it('counts the cold commit in the history alone, a false claim in its row alone, and an inconclusive one nowhere', () => {
  const history = [
    timed(30, 'a.js', { cold: true }),
    timed(12, 'a.js'),
    timed(14, 'a.js'),
    timed(1, 'README.md'),
    timed(0, 'a.js', { outcome: 'inconclusive' }),
    timed(99, 'a.js', { native: undefined }),
  ];
  expect(speedOf(history, true, [timed(2, 'a.test.js', { outcome: 'rejected' })])).toEqual({
    code_changes: { commits: 2, verdict_ms: 13_000, native_ms: 10_000, ratio: 1.3 },
    rejections: { commits: 1, verdict_ms: 2000, native_ms: 10_000, ratio: 0.2 },
    unread_changes: { commits: 1, verdict_ms: 1000, native_ms: 10_000, ratio: 0.1 },
    history: { commits: 4, verdict_ms: 57_000, native_ms: 40_000, ratio: 1.43 },
    warm_history: { commits: 3, verdict_ms: 27_000, native_ms: 30_000, ratio: 0.9 },
    only_reaching_tests: true,
    long_suite: true,
  });
});
