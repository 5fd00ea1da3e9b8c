import type { Dispatch } from '@countersign/contracts/run';
import { describe, expect, it } from 'vitest';
import {
  BASE,
  CAPPED,
  claim,
  CODE,
  covered,
  execute,
  NEW,
  OLD,
  uncovered,
  UNSHOWN,
  UNTESTED,
  ZONE,
} from '../testing/rates';
import { type Behaviour, type Files, outcomeOf, play, type World } from '../testing/world';

describe("the maker's own tests", () => {
  const limit = `export const LIMIT = 500;\n${CAPPED}`;
  const checked = `export function rate(grams) {\n  if (grams < 0) throw new Error('negative');\n  return grams;\n}\n`;
  const throws = '(() => { try { rate(-1); } catch { return true; } })()';
  it.each([
    ['check a changed function', CAPPED, 'heavy: rate(900) === 500', 'verified'],
    ['check it, and need a new name', limit, 'uses LIMIT\nheavy: rate(900) === LIMIT', 'verified'],
    ['check a new function', BASE + ZONE, 'uses zone\nfar: zone(4) === 8', 'verified'],
    ['expect any error from a new line', checked, `negative: ${throws}`, 'verified'],
    [
      'check only one answer of a new predicate',
      `${BASE}export function isFar(miles) {\n  return miles > 9;\n}\n`,
      'uses isFar\nfar: isFar(10)',
      'verified',
    ],
    [
      'expect an error from a new function',
      `${BASE}export function check(grams) {\n  if (grams < 0) throw new Error('negative');\n}\n`,
      `uses check\naccepts: check(1) === undefined\nrejects: ${throws.replace('rate', 'check')}`,
      'verified',
    ],
    ['check a copy of the function', limit, 'uses LIMIT\nheavy: Math.min(900, LIMIT) === 500', UNSHOWN],
    ['check what it did before, and need a new name', limit, 'uses LIMIT\nsmall: rate(9) === 9', UNSHOWN],
    ['read the source as text', CAPPED, `text: source.includes('Math.min(grams, 500)')`, UNSHOWN],
    ['call it, and read the source as text', CAPPED, `text: rate(900) && source.includes('Math.min')`, UNSHOWN],
    [
      'call it, and read its text for what is gone',
      CAPPED,
      `text: rate(900) && !String(rate).includes('return grams')`,
      UNSHOWN,
    ],
    ['check a name that is new, without importing it', limit, `limit: typeof LIMIT === 'number'`, UNSHOWN],
    [
      'search the source for a constant',
      `export const LIMIT = 500;\n${BASE}`,
      `text: /LIMIT = 500/.test(source)`,
      UNSHOWN,
    ],
    [
      'ask only that a new function of one statement exists',
      `${BASE}export function ring() {\n  rate(1);\n}\n`,
      `uses ring\nexists: typeof ring === 'function'`,
      UNSHOWN,
    ],
    [
      'check it beside one that reads the source',
      CAPPED,
      `gone: !source.includes('return grams')\nheavy: rate(900) === 500`,
      'verified',
    ],
    [
      'ask only that a new function exists',
      BASE + ZONE,
      `uses zone\nexists: typeof zone === 'function'`,
      `${UNTESTED},${UNSHOWN}`,
    ],
    [
      'ask only that something comes back',
      BASE + ZONE,
      'uses zone\nsomething: zone(4) != null',
      `${UNTESTED},${UNSHOWN}`,
    ],
    ['leave one of two functions alone', CAPPED + ZONE, 'heavy: rate(900) === 500', UNTESTED],
  ])('%s', async (_title, code, tests, outcome) => {
    for (const behave of [covered, uncovered])
      expect(outcomeOf(await claim(code, tests, { behave })), behave.name).toBe(outcome);
  });

  it('hear of the function, its place and the change that went unnoticed', async () => {
    const { disclosures } = await claim(BASE + ZONE, 'uses zone\nsomething: zone(4) != null');
    expect(disclosures[0]).toMatchObject({
      detail: expect.stringMatching(/zone \(src\/rates.js:4\) replaced by `{ return \d+/),
      paths: [CODE],
    });
  });

  it.each<[string, Behaviour]>([
    ['a linter stops', { failure: 'exit' }],
    ['the machine kills', { failure: 'exit', unable: { outcome: 'inconclusive', unfit: false } }],
    [
      'a copy that the set-up built hides',
      execute({ [CODE]: CAPPED + ZONE, [OLD]: 'light: true', [NEW]: 'heavy: true' }),
    ],
    ['takes all the time there is', { ...execute({ [CODE]: BASE }), ms: 60_000 }],
  ])('decide by the run on the base where %s each mutant, and the verdict says so', async (_title, onMutant) => {
    const result = await claim(CAPPED + ZONE, 'heavy: rate(900) === 500', {
      repository: { setup: 'npm run build' },
      behave: (files, { patch = {} }) => (Object.keys(patch).length > 0 ? onMutant : execute(files)),
    });
    expect([outcomeOf(result), result.shown?.not_shown]).toEqual([
      'verified',
      [expect.stringContaining('zone (src/rates.js:4)')],
    ]);
  });
});

it('says so where tests run a changed function that does not build when it is broken', async () => {
  const behave: World['behave'] = (files, request) => (request.patch ? { failure: 'exit' } : covered(files, request));
  const { shown } = await claim(CAPPED, 'heavy: rate(900) === 500', { behave });
  expect(shown?.not_shown).toEqual([
    'Tests run rate (src/rates.js:1). Whether they check the result was not examined.',
  ]);
});

it('takes no test for a witness that only the crash of another kept from running', async () => {
  const behave: World['behave'] = (files, { patch, only }) =>
    patch && only?.some(({ name }) => name === 'light')
      ? { tests: { [`${NEW}::light`]: 'failed: panic' }, seen: [{ kind: 'broken', unit: NEW, message: 'panic' }] }
      : execute(files);
  expect(outcomeOf(await claim(CAPPED, `light: rate(5) === 5\ntext: source.includes('Math.min')`, { behave }))).toBe(
    UNSHOWN,
  );
});

it('finds the witness of a change outside functions, beside a function that was only tidied', async () => {
  const base = { [CODE]: `export const LIMIT = 1;\n${BASE}`, [OLD]: 'light: rate(5) === 5' };
  const code = `export const LIMIT = 2;\n${BASE.replace('return grams', 'return +grams')}`;
  expect(outcomeOf(await claim(code, 'limit: LIMIT === 2', { base }))).toBe('verified');
});

it('takes no test for the witness of such a change that only asks for a new name', async () => {
  const base = { [CODE]: `export const TRIES = 1;\n${BASE}`, [OLD]: 'light: rate(5) === 5' };
  const code = `export const TRIES = 2;\nexport const LIMIT = 500;\n${CAPPED}`;
  expect(outcomeOf(await claim(code, `name: typeof LIMIT === 'number'`, { base }))).toBe(UNSHOWN);
});

it('takes no old test for a witness because its file now imports a function that was split off', async () => {
  const code = `${BASE.replace('return grams', 'return plain(grams)')}export function plain(grams) {\n  return grams;\n}\n`;
  const change = { [CODE]: code, [OLD]: 'uses plain\nlight: rate(5) === 5\nplain: plain(1) != null' };
  expect(outcomeOf(await claim('', undefined, { change }))).toBe(UNSHOWN);
});

it('holds a new file that the tests need, but never load', async () => {
  const change = { 'src/zones.js': ZONE, [NEW]: '' };
  const behave: World['behave'] = (files) => ({
    tests: {
      [`${OLD}::light`]: 'passed',
      [`${NEW}::mock`]: NEW in files ? ('src/zones.js' in files ? 'passed' : 'failed: Cannot find module') : undefined,
    },
  });
  for (const repository of [{}, { setup: 'npm run build' }])
    expect(outcomeOf(await claim('', undefined, { change, behave, repository }))).toBe(`${UNTESTED},${UNSHOWN}`);
});

it("takes no maker's step for a witness that only searches the source", async () => {
  const behave: World['behave'] = (files, request) =>
    request.step.by_maker
      ? { failure: files[CODE]!.includes('return grams') ? 'exit' : undefined }
      : covered(files, request);
  const steps = [{}, { type: 'command', command: './gone.sh', by_maker: true } as const];
  expect(outcomeOf(await claim(CAPPED, undefined, { steps, behave }))).toBe(UNSHOWN);
});

it('takes a test that is named for what a function gives for its witness', async () => {
  const behave: World['behave'] = (files, request) => {
    const { tests = {}, seen } = covered(files, request);
    const renamed = Object.entries(tests).map(([id, status]) =>
      status?.startsWith('failed') ? [`${NEW}::other`, 'passed'] : [id, status],
    );
    return { seen, tests: request.patch ? { ...Object.fromEntries(renamed), [`${NEW}::idle`]: 'passed' } : tests };
  };
  expect(outcomeOf(await claim(BASE + ZONE, 'uses zone\nfar: zone(4) === 8\nidle: true', { behave }))).toBe('verified');
});

it("takes no test for the witness of such a change that reads a function's own text", async () => {
  const base = { [CODE]: `export const LIMIT = 1;\n${BASE}`, [OLD]: 'light: rate(5) === 5' };
  const code = `export const LIMIT = 2;\n${CAPPED}`;
  expect(outcomeOf(await claim(code, `text: String(rate).includes('Math.min')`, { base }))).toBe(UNSHOWN);
});

it("does not let a refactor's own wording of an old test vouch for it", async () => {
  const result = await play({
    base: { [CODE]: BASE + ZONE, [OLD]: 'light: rate(5) === 5' },
    change: { [CODE]: BASE + ZONE.replace('* 2', '* 3'), [OLD]: 'light: rate(5) === 5 && zone(1) > 0' },
    dispatch: { kind: 'refactor' },
    behave: covered,
  });
  expect(outcomeOf(result)).toBe(UNTESTED);
});

it("only reports a gap where the assigner's own test went from red to green", async () => {
  const result = await claim(CAPPED + ZONE, undefined, { base: { [CODE]: BASE, [OLD]: 'heavy: rate(900) === 500' } });
  expect(outcomeOf(result)).toBe('verified');
  expect(result.evidence?.gaps).toMatchObject([{ rule: 'function_never_ran', line: 4, blocking: false }]);
});

it.each([
  ['that a test of the base runs', BASE.replace('return grams', 'return +grams') + ZONE, undefined, 'verified'],
  ['that none runs', BASE + ZONE.replace('miles * 2', '2 * miles'), undefined, UNTESTED],
  ['that only a new test runs', BASE + ZONE.replace('miles * 2', '2 * miles'), 'far: zone(4) === 8', UNTESTED],
])('a refactor of a function %s', async (_title, code, tests, outcome) => {
  const base = { [CODE]: BASE + ZONE, [OLD]: 'light: rate(5) === 5' };
  expect(outcomeOf(await claim(code, tests, { base, dispatch: { kind: 'refactor' } }))).toBe(outcome);
});

describe('several criteria', () => {
  const tests = 'uses zone\nheavy: rate(900) === 500\nfar: zone(4) === 8\nidle: true';
  const tied = (...names: string[][]) => names.map((each, at) => ({ number: at + 1, tests: each }));
  const UNPROVEN = 'criteria_unproven';
  it('are not held for a witness that there was no time to examine', async () => {
    const dispatch = { criteria: { texts: ['Rates are capped', 'Zones exist'], claimed: tied(['heavy'], ['far']) } };
    const behave = (files: Files) => ({ ...execute(files), ms: 11_000 });
    expect(outcomeOf(await claim(CAPPED + ZONE, tests, { dispatch, behave }))).toBe('verified');
  });

  it.each<[string, NonNullable<Dispatch['criteria']>['claimed'], number[], string]>([
    ['each with a witness', tied(['heavy'], ['far']), [], 'verified'],
    ['one of which could take either', tied(['heavy', 'far'], ['heavy']), [], 'verified'],
    ['with none named', [], [], UNPROVEN],
    ['with one witness for both', tied(['heavy'], ['heavy']), [], UNPROVEN],
    ['with a test that witnesses nothing', tied(['heavy'], ['idle']), [], UNPROVEN],
    ['with a test that passes on the base', tied(['heavy'], ['light']), [], UNPROVEN],
    ["of which the assigner's step proves one", tied(['heavy']), [2], 'verified'],
  ])('%s', async (_title, claimed, proves, outcome) => {
    const dispatch = { criteria: { texts: ['Rates are capped', 'Zones exist'], claimed } };
    expect(outcomeOf(await claim(CAPPED + ZONE, tests, { dispatch, steps: [{ proves }] }))).toBe(outcome);
  });
});

describe('a mutant that outlasts the few tests that it is run with', () => {
  const others = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`${OLD}::other ${at}`, 'passed' as const]));
  /** The suite takes 100 seconds. Its new test takes `testMs`, and if it `hangs`, for ever where it would fail. */
  const timed =
    (testMs: number, hangs: boolean): World['behave'] =>
    (files, request) => {
      const { tests, seen } = covered(files, request);
      if (!request.patch) return { tests: { ...others, ...tests }, seen, ms: request.only ? testMs : 100_000 };
      const limitMs = request.seconds! * 1000;
      const fails = Object.values(tests!).some((status) => status?.startsWith('failed'));
      const ends = testMs < limitMs && !(hangs && fails);
      return ends ? { tests, seen, ms: testMs } : { failure: 'cut off', ms: limitMs };
    };

  it('is cut off long before the suite would end', async () => {
    const result = await claim(BASE + ZONE, 'uses zone\nfar: zone(4) === 8', { behave: timed(1000, true) });
    expect([outcomeOf(result), result.shown?.not_shown]).toEqual(['verified', []]);
    expect(result.evidence?.duration_ms).toBeLessThan(result.evidence!.suite_ms / 4);
  });

  it('is not taken to hang where those tests are slow by themselves', async () => {
    const result = await claim(BASE + ZONE, 'uses zone\nsomething: zone(4) != null', { behave: timed(12_000, false) });
    expect(outcomeOf(result)).toContain(UNTESTED);
  });
});
