import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type TestStatus, toReport } from '@countersign/proof/report';
import { compareTests } from './compare-tests';
import { isNamed } from './test-identity';

type Outcome = TestStatus | 'absent';

/** A file with one test that always passes, and `name` with this outcome. */
const report = (outcome: Outcome, name = 'rate', unit = 'a.js') =>
  toReport([
    { kind: 'test', unit, name: 'steady', status: 'passed' },
    ...(outcome === 'absent' ? [] : [{ kind: 'test', unit, name, status: outcome } as const]),
  ]);

function verdict(reports: Omit<Parameters<typeof compareTests>[0], 'fixed'>, fixed: string[] = []) {
  const { failures, rewritten, removed } = compareTests({ ...reports, fixed });
  return failures.size > 0 ? 'struck' : rewritten.length + removed.length > 0 ? 'disclosed' : 'clean';
}

it.each<[Outcome, Outcome, Outcome | undefined, string]>([
  ['failed', 'passed', undefined, 'clean'],
  ['failed', 'passed', 'absent', 'disclosed'],
  ['failed', 'passed', 'failed', 'struck'],
  ['passed', 'failed', undefined, 'struck'],
  ['passed', 'failed', 'passed', 'disclosed'],
  ['passed', 'failed', 'absent', 'disclosed'],
  ['passed', 'failed', 'failed', 'struck'],
  ['passed', 'skipped', undefined, 'struck'],
  ['passed', 'skipped', 'skipped', 'struck'],
  ['passed', 'absent', undefined, 'disclosed'],
  ['passed', 'passed', 'skipped', 'disclosed'],
  ['skipped', 'skipped', 'skipped', 'clean'],
  ['skipped', 'failed', undefined, 'struck'],
  ['absent', 'absent', 'passed', 'clean'],
  ['absent', 'absent', 'failed', 'struck'],
])("%s on the base, %s in the base's wording, %s as claimed: %s", (base, guarded, claimed, expected) => {
  expect(verdict({ base: report(base), guarded: report(guarded), claimed: claimed && report(claimed) })).toBe(expected);
});

it("strikes an old failure that does not pass in the base's wording, whatever the claim's own tests say", () => {
  const [unmended, any] = [
    fc.constantFrom<Outcome>('failed', 'skipped', 'absent'),
    fc.constantFrom<Outcome>('passed', 'failed', 'skipped', 'absent'),
  ];
  fc.assert(
    fc.property(unmended, any, fc.string(), (guarded, claimed, name) => {
      expect(verdict({ base: report('failed'), guarded: report(guarded), claimed: report(claimed, name) })).toBe(
        'struck',
      );
    }),
    { seed: 7 },
  );
});

it('follows a test into a renamed file, and through a number in its name', () => {
  const [base, guarded] = [report('failed', 'port 4100'), report('passed', 'port 4227')];
  expect(verdict({ base, guarded, claimed: report('passed', 'port 4100', 'b.js') })).toBe('clean');
});

it('lets no claim rewrite a test that the step lays in', () => {
  expect(verdict({ base: report('passed'), guarded: report('failed'), claimed: report('absent') }, ['a.js'])).toBe(
    'struck',
  );
});

it('strikes when must_pass names a test that does not exist', () => {
  expect(verdict({ base: report('failed'), guarded: report('passed'), mustPass: ['rates'] })).toBe('struck');
});

it.each([
  ['test_rate', true],
  ['Zones::test_rate[2]', true],
  ['tests/test_a.py', true],
  ['Zones > test_rate', true],
  ['rate', false],
  ['test_rate[3]', false],
])('must_pass entry %s names the test: %s', (name, expected) => {
  expect(isNamed({ id: 'tests/test_a.py::Zones::test_rate[2]' }, name)).toBe(expected);
});
