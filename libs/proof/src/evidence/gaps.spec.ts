import { describeShown } from '@countersign/contracts/describe-shown';
import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { describe, expect, it } from 'vitest';
import type { Observation } from '../report';
import { BASE, CAPPED, claim, CODE, covered, NEW, OLD, UNSHOWN, UNTESTED, ZONE } from '../testing/rates';
import { outcomeOf, play, type World } from '../testing/world';

const gates = (settings: Partial<GateSettings>) => ({ gates: { modes: {}, waivers: [], scopes: [], ...settings } });
const strict = gates({ modes: { untested_change: 'strict' } });

const FINE = `${BASE}export function fine(days) {
  if (days < 0) {
    throw new RangeError('negative');
  }
  if (days > 30) return 100;
  return days * 2;
}
`;
const FINE_TESTS = 'uses fine\nshort: fine(0) === 0 && fine(3) === 6\nlong: fine(90) === 100';

describe('a tested function with a branch that no test takes and a limit that none pins', () => {
  it('is verified, with the status of each line', async () => {
    const result = await claim(FINE, FINE_TESTS);
    expect(outcomeOf(result)).toBe('verified');
    expect(result.evidence?.functions).toEqual([{ path: CODE, line: 4, name: 'fine', status: 'witnessed' }]);
    expect(result.evidence?.statements.map(({ lines: [line], status }) => `${line} ${status}`)).toEqual([
      '5 witnessed',
      '6 never_ran',
      '8 unnoticed',
      '8 ran',
      '9 witnessed',
    ]);
    expect(describeShown(result)).toContain(
      'Gap: Every test still passes with `days > 30` changed to `days >= 30` in fine (src/rates.js:8).',
    );
    expect(describeShown(result)).toContain('Gap: No test reaches this line of fine (src/rates.js:6).');
  });

  it('gets no finer mutant when the gate is off', async () => {
    const { evidence, requests } = await claim(FINE, FINE_TESTS, {
      dispatch: gates({ modes: { untested_change: 'off' } }),
    });
    expect([evidence?.gaps, requests.filter(({ patch }) => patch).length]).toEqual([[], 2]);
  });

  it('is held under strict', async () => {
    const { disclosures } = await claim(FINE, FINE_TESTS, { dispatch: strict });
    expect(disclosures).toMatchObject([{ code: UNTESTED, detail: expect.stringMatching(/rates.js:6[^]*rates.js:8/) }]);
  });

  it('gets no more finer mutants than a quarter of a long suite has time for, unless under strict', async () => {
    const behave: World['behave'] = (files, request) => ({
      ...covered(files, request),
      ms: request.patch ? 2000 : 20_000,
    });
    const [usual, whole] = [
      await claim(FINE, FINE_TESTS, { behave }),
      await claim(FINE, FINE_TESTS, { behave, dispatch: strict }),
    ];
    expect(usual.evidence).toMatchObject({
      duration_ms: 4000,
      suite_ms: 20_000,
      totals: { unnoticed: 0, never_ran: 1 },
    });
    expect(whole.evidence?.totals.unnoticed).toBe(1);
  });
});

it('lets the assigner waive a function that no test runs', async () => {
  const dispatch = gates({ waivers: [{ code: 'untested_change', path: CODE, reason: 'It needs the scales.' }] });
  expect(outcomeOf(await claim(CAPPED + ZONE, 'heavy: rate(900) === 500', { dispatch }))).toBe('verified');
});

it('reports a deleted function that no test ran, and not one that a test did', async () => {
  const helper = 'export function plain(grams) {\n  return grams + 0;\n}\n';
  const base = {
    [CODE]: BASE.replace('return grams', 'return plain(grams)') + helper + ZONE,
    [OLD]: 'light: rate(5) === 5',
  };
  const { evidence } = await claim(BASE, undefined, { base, dispatch: { kind: 'refactor' } });
  expect(evidence?.gaps.filter(({ rule }) => rule === 'deleted_code_never_ran')).toMatchObject([
    { message: expect.stringMatching(/^zone \(src\/rates.js:7 on the base\)/), blocking: false },
  ]);
});

it('reports a new test that is skipped, and a file of them that no runner collects', async () => {
  const change = {
    [CODE]: CAPPED,
    [NEW]: `heavy: rate(900) === 500\nit.skip('huge', () => {});`,
    'test/lost.check.js': `it('lost', () => {});`,
  };
  const behave: World['behave'] = (files, request) => {
    const { tests, seen } = covered(files, request);
    return { seen, tests: { ...tests, [`${NEW}::huge`]: files[NEW] ? 'skipped' : undefined } };
  };
  const { evidence } = await claim('', undefined, { change, behave });
  expect(
    evidence?.gaps.filter(({ rule }) => rule === 'new_test_not_run').map(({ path, line }) => [path, line]),
  ).toEqual([
    ['test/lost.check.js', 1],
    [NEW, 2],
  ]);
});

it('holds a refactor that changes a value in a file that no test loads, beside a function that one runs', async () => {
  const base = { [CODE]: BASE, 'src/limits.js': 'export const MOST = 5;', [OLD]: 'light: rate(5) === 5' };
  const change = { [CODE]: BASE.replace('return grams', 'return +grams'), 'src/limits.js': 'export const MOST = 6;' };
  const { disclosures } = await play({ base, change, behave: covered, dispatch: { kind: 'refactor' } });
  expect(disclosures).toMatchObject([{ code: UNTESTED, paths: ['src/limits.js'] }]);
});

describe('the guess that a test asserts nothing', () => {
  const findings: Finding[] = [
    {
      code: 'test_tampering_found',
      rule: 'test_asserts_nothing',
      path: NEW,
      line: 2,
      message: '',
      remedy: '',
      blocking: true,
    },
  ];
  it.each([
    ['gives way to a witness', CAPPED, 'heavy: rate(900) === 500', 'fix', 'verified'],
    [
      'gives way to a hold, where it is right',
      BASE + ZONE,
      'uses zone\ncalls: zone(4) || true',
      'fix',
      `${UNTESTED},${UNSHOWN}`,
    ],
    ['stands where no function changes', BASE, 'calls: rate(4) || true', 'tests', 'rejected'],
  ] as const)('%s', async (_title, code, tests, kind, outcome) => {
    expect(outcomeOf(await claim(code, tests, { findings, dispatch: { kind } }))).toBe(outcome);
  });
});

it('charges the claim nothing for a test that fails only while coverage is watched', async () => {
  const behave: World['behave'] = (files, request) =>
    covered(request.spots ? { ...files, [NEW]: 'heavy: rate(900) === 0' } : files, request);
  expect(outcomeOf(await claim(CAPPED, 'heavy: rate(900) === 500', { behave }))).toBe('verified');
});

describe('a language that hands over a file of coverage', () => {
  const [path, unit] = ['src/rates.rb', 'spec/rates_spec.rb'];
  const source = (rate: number, zone: number) => `def rate\n  ${rate}\nend\ndef zone\n  ${zone}\nend\n`;
  const behave: World['behave'] = (files, { spots }) => ({
    tests: {
      [`${unit}::old`]: 'passed',
      [`${unit}::new`]: files[unit] ? (files[path]!.includes('7') ? 'passed' : 'failed') : undefined,
    },
    seen: (spots?.[path] ?? []).flatMap(({ line, column }): Observation[] => [
      ...(line % 3 === 2
        ? [{ kind: 'watched', path, line, column, within: line === 2 ? 'rate' : 'zone' } as const]
        : []),
      ...(line === 2 ? [{ kind: 'ran', path, line, column, unit: '' } as const] : []),
    ]),
  });
  const claimed = (code: string) =>
    play({
      base: { [path]: source(1, 1) },
      change: { [path]: code, [unit]: '# new' },
      steps: [{ coverage: 'lcov.info' }],
      behave,
    });

  it('is verified when the changed lines ran', async () => {
    const result = await claimed(source(7, 1));
    expect([outcomeOf(result), result.evidence?.statements]).toEqual([
      'verified',
      [{ path, lines: [2], status: 'ran' }],
    ]);
  });

  it('is held for a function whose changed lines did not', async () => {
    const { disclosures } = await claimed(source(7, 2));
    expect(disclosures).toMatchObject([{ code: UNTESTED, detail: expect.stringContaining('zone (src/rates.rb:5)') }]);
  });
});
