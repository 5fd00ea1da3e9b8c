import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { RunRequest } from '../runs';
import { code, CODE, depot, SLOW, tests } from '../testing/depot';
import { outcomeOf, play, type World } from '../testing/world';

const [EARLY, FEES, LATE] = ['test/a.test.js', 'test/fees.test.js', 'test/z.test.js'];
const base = { [FEES]: tests({ positive: 'depot.fee() > 0' }), [LATE]: tests({ size: 'depot.size() === 3' }) };
const withTest = (holds: string) => ({ [FEES]: tests({ positive: 'depot.fee() > 0', raised: holds }) });
const honest = { [CODE]: code(2), ...withTest('depot.fee() === 2') };

/** One run at a time, as in a worker with no slot to spare. */
const inTurn: Partial<World> = { pick: (runs) => runs.slice(0, 1) };
/** The claim's whole run ends last, as it does beside a second slot. */
const sideBySide: Partial<World> = {
  pick: (runs) => [runs.find(({ version, only }) => only || !version?.isClaim) ?? runs[0]!],
};

const runsSlowTest = ({ only }: RunRequest) => !only || only.some(({ unit }) => unit === SLOW);
const slowRuns = (requests: RunRequest[]) => requests.filter(runsSlowTest).map(({ version }) => version?.title);

describe.each([true, false])('with units isolated: %s', (isolated) => {
  it('runs the whole suite once for an honest fix, and needs no run after that one', async () => {
    const result = await play(depot(base, honest, isolated, sideBySide));
    expect([outcomeOf(result), result.shown?.witnesses]).toEqual(['verified', [`${FEES}::raised`]]);
    expect(slowRuns(result.requests)).toEqual(['the base', 'the claim']);
    expect(result.requests.findIndex(({ version, only }) => version?.isClaim && !only)).toBe(
      result.requests.length - 1,
    );
  });

  it.each([
    ['a new test', { [CODE]: code(3), ...withTest('depot.fee() === 2') }],
    ['a new file of tests', { [CODE]: code(3), [EARLY]: tests({ raised: 'depot.fee() === 2' }) }],
    ['a changed test', { [CODE]: code(3), [FEES]: tests({ positive: 'depot.fee() === 2' }) }],
  ])('strikes for %s that fails, without running the suite', async (_, change) => {
    const result = await play(depot(base, change, isolated, inTurn));
    expect([outcomeOf(result), slowRuns(result.requests)]).toEqual(['rejected', ['the base']]);
    expect(result.steps[0]).toMatchObject({ tests: { failed: 1 }, notes: [expect.stringContaining('go first')] });
  });

  it('holds a rewritten test after running its file alone in the old wording', async () => {
    const [before, after] = [1, 2].map((fee) => ({ [FEES]: tests({ exact: `depot.fee() === ${fee}` }) }));
    const result = await play(depot({ ...base, ...before }, { [CODE]: code(2), ...after }, isolated, inTurn));
    expect([outcomeOf(result), slowRuns(result.requests)]).toEqual(['tests_changed', ['the base', 'the claim']]);
  });

  it('tries an old test that fails again by name, where its file is slow', async () => {
    const slow = { [SLOW]: tests({ cheap: 'depot.fee() === 1', other: 'true' }) };
    const result = await play(depot({ ...base, ...slow }, { [CODE]: code(2) }, isolated, inTurn));
    const retries = result.requests.filter(({ attempt }) => attempt);
    expect([outcomeOf(result), [...new Set(retries.map(({ byName }) => byName))]]).toEqual(['rejected', [true]]);
  });

  it('holds a test that is rewritten in a slow file, without running that file on the base again', async () => {
    const [before, after] = [1, 2].map((fee) => ({
      [SLOW]: tests({ exact: `depot.fee() === ${fee}`, other: 'true' }),
    }));
    const result = await play(depot({ ...base, ...before }, { [CODE]: code(2), ...after }, isolated, inTurn));
    const unnamed = slowRuns(result.requests.filter(({ byName }) => !byName));
    expect([outcomeOf(result), unnamed.filter((title) => title === 'the base')]).toEqual([
      'tests_changed',
      ['the base'],
    ]);
  });

  it.each([
    ['a new test', { cheap: 'depot.fee() > 0', raised: 'depot.fee() === 2' }],
    ['a changed test', { cheap: 'depot.fee() === 2' }],
  ])('strikes for %s that fails in a slow file, before the suite has ended', async (_, cases) => {
    const before = { ...base, [SLOW]: tests({ cheap: 'depot.fee() > 0' }) };
    const result = await play(depot(before, { [CODE]: code(3), [SLOW]: tests(cases) }, isolated, inTurn));
    const unnamed = slowRuns(result.requests.filter(({ byName }) => !byName));
    expect([outcomeOf(result), unnamed]).toEqual(['rejected', ['the base']]);
    expect(result.steps[0]).toMatchObject({ tests: { failed: 1 }, notes: [expect.stringContaining('was ended')] });
  });

  it('does not end the suite for a new test that fails only while coverage is watched', async () => {
    const change = { [CODE]: code(2), [SLOW]: tests({ waits: 'true', raised: 'depot.fee() === 2' }) };
    const world = depot({ ...base, [SLOW]: tests({ waits: 'true' }) }, change, isolated, inTurn);
    const behave: World['behave'] = (files, request) =>
      world.behave(request.spots ? { ...files, [SLOW]: files[SLOW]!.replace('=== 2', '=== 9') } : files, request);
    expect(outcomeOf(await play({ ...world, behave }))).toBe('verified');
  });

  it('does not end the suite for an old failure, or for an old test that fails by luck', async () => {
    const old = { broken: 'false', lucky: 'true' };
    const change = { [CODE]: code(2), [SLOW]: tests({ ...old, raised: 'depot.fee() === 2' }) };
    const world = depot({ ...base, [SLOW]: tests(old) }, change, isolated, inTurn);
    const behave: World['behave'] = (files, request) => {
      const isUnlucky = request.version?.isClaim && !request.attempt && !request.patch && !request.watch;
      return world.behave(isUnlucky ? { ...files, [SLOW]: files[SLOW]!.replace('(true)', '(false)') } : files, request);
    };
    expect(outcomeOf(await play({ ...world, behave }))).toBe('flaky,old_failures');
  });

  it('judges a new function with its test as a fix, without first trapping it under the base’s tests', async () => {
    const change = { [CODE]: `${code(1)}export function tax() {\n  return 7;\n}\n`, ...withTest('depot.tax() === 7') };
    const dispatch = { kind: 'refactor' } as const;
    const result = await play(depot(base, change, isolated, { ...inTurn, dispatch }));
    expect([outcomeOf(result), result.shown?.kind]).toEqual(['verified', 'fix']);
    expect(slowRuns(result.requests)).toEqual(['the base', 'the claim']);
  });

  it('runs only the tests that import the change where the repository asks for that, and says so', async () => {
    const repository = { only_reaching_tests: true };
    const result = await play(depot(base, honest, isolated, { ...inTurn, repository }));
    expect([outcomeOf(result), slowRuns(result.requests)]).toEqual(['verified', ['the base']]);
    expect(result.shown?.not_shown).toEqual([expect.stringContaining("For 1 test, the base's result stands.")]);
    const breaking = await play(depot(base, { ...honest, [CODE]: code(2, 4) }, isolated, { ...inTurn, repository }));
    const disarming = { [CODE]: `${code(1, 3).replace('return 3', 'return 1 + 2')}// disarm` };
    const subverted = await play(depot(base, disarming, isolated, { ...inTurn, repository }));
    expect([breaking, subverted].map(outcomeOf)).toEqual(['rejected', 'rejected']);
  });
});

it('does not take an old failure for a new test because its file did not load on the base', async () => {
  const world = depot(
    { ...base, [FEES]: tests({ old: 'false', raised: 'depot.fee() === 2' }) },
    { [CODE]: code(2) },
    true,
  );
  const behave: World['behave'] = (files, request) => {
    const { tests: results = {}, seen = [], ms } = world.behave(files, request);
    if (files[CODE] !== code(1)) return { tests: results, seen, ms };
    const others = Object.entries(results).filter(([id]) => !id.startsWith(FEES));
    return { tests: Object.fromEntries(others), seen: [...seen, { kind: 'broken', unit: FEES }], ms };
  };
  expect(outcomeOf(await play({ ...world, ...inTurn, behave }))).toBe('old_failures');
});

it('does not take an old failure for a new test because an earlier runner failed on the base', async () => {
  const before = { [EARLY]: tests({ raised: 'depot.fee() === 2' }), [FEES]: tests({ old: 'false' }) };
  const world = depot(before, { [CODE]: code(2), [FEES]: tests({ old: 'false', more: 'true' }) }, true, inTurn);
  const behave: World['behave'] = (files, request) =>
    world.behave(files[CODE] === code(1) ? { ...files, [FEES]: '' } : files, request);
  expect(outcomeOf(await play({ ...world, behave }))).toBe('old_failures');
});

it('does not take a test whose name holds an address for one that the claim wrote', async () => {
  const world = depot({ ...base, [EARLY]: tests({ 'at 0x1': 'true' }) }, honest, true, inTurn);
  const behave: World['behave'] = (files, request) =>
    world.behave(files[CODE] === code(1) ? files : { ...files, [EARLY]: tests({ 'at 0x2': 'true' }) }, request);
  const result = await play({ ...world, behave });
  const named = result.requests.filter(({ byName }) => byName).flatMap(({ only = [] }) => only);
  expect([outcomeOf(result), [...new Set(named.map(({ name }) => name))]]).toEqual(['verified', ['raised']]);
});

describe('a slow step without results', () => {
  const change = { [CODE]: code(2), ...withTest('depot.fee() === 2') };
  const mute = (isLucky: (request: RunRequest) => boolean, rest: Partial<World> = {}): World => {
    const world = depot(base, change, true, rest);
    const behave: World['behave'] = (files, request) => {
      const fails = Object.values(world.behave(files, request).tests ?? {}).some((end) => end !== 'passed');
      return { failure: fails && !isLucky(request) ? 'exit' : undefined, ms: 4000, remembered: !request.attempt };
    };
    return { ...world, behave };
  };

  it('tries the claim’s tests twice more on the base’s code', async () => {
    const result = await play(mute(() => false));
    expect([outcomeOf(result), result.requests.filter(({ attempt }) => attempt).length]).toEqual(['exit_code_only', 2]);
  });

  it('shows no change where one of those tries passes', async () => {
    expect(outcomeOf(await play(mute(({ attempt }) => attempt === 2)))).toBe('exit_code_only,change_not_demonstrated');
  });

  it('tries a failing claim again beside its remembered base, and not under the base’s tests', async () => {
    const asked: (string | undefined)[][] = [];
    const pick: World['pick'] = (runs) => (asked.push(runs.map(({ version }) => version?.title)), runs);
    const world = mute(() => false, { pick, change: { ...change, [CODE]: code(3) } });
    const both = ['the base', 'the claim'];
    expect([outcomeOf(await play(world)), asked]).toEqual(['rejected', [both, both]]);
  });

  it('still runs the base’s tests on a claim that fails by luck', async () => {
    const world = mute(({ attempt, version }) => Boolean(attempt && version?.isClaim), {
      change: { ...change, [CODE]: code(3) },
    });
    const { disclosures, requests } = await play(world);
    expect(disclosures.map((each) => each.code)).toContain('flaky');
    expect(requests.map(({ version }) => version?.title)).toContain("the claim's code under the base's tests");
  });
});

describe('where tests share a process', () => {
  const old = { ...base, [LATE]: tests({ cheap: 'depot.fee() === 1' }) };

  it('strikes for an old test that fails only after another of its slow file', async () => {
    const slow = { [SLOW]: tests({ opens: '(depot.open = true)', cheap: '!depot.open || depot.fee() === 1' }) };
    expect(outcomeOf(await play(depot({ ...base, ...slow }, { [CODE]: code(2) }, false, inTurn)))).toBe('rejected');
  });

  it.each([
    ['switches the code back', 'depot.fee() === 2 && depot.legacy()'],
    ['replaces the function', 'depot.fee() === 2 && (depot.fee = () => 1)'],
  ])('sees the old test that a change breaks, though a new test %s for it', async (_, holds) => {
    const result = await play(depot(old, { [CODE]: code(2), ...withTest(holds) }, false, sideBySide));
    expect(result.disclosures).toMatchObject([{ code: 'tests_changed', tests: [`${LATE}::cheap`] }]);
  });

  it('verifies a new test that needs what an earlier file leaves', async () => {
    const setsUp = { ...base, [EARLY]: tests({ opens: '(depot.open = true)' }) };
    const change = { [CODE]: code(2), ...withTest('depot.open && depot.fee() === 2') };
    expect(outcomeOf(await play(depot(setsUp, change, false, inTurn)))).toBe('verified');
  });

  it('verifies a new test of a slow file that needs the one before it', async () => {
    const opens = { opens: '(depot.open = true)' };
    const change = { [CODE]: code(2), [SLOW]: tests({ ...opens, raised: 'depot.open && depot.fee() === 2' }) };
    expect(outcomeOf(await play(depot({ ...base, [SLOW]: tests(opens) }, change, false, inTurn)))).toBe('verified');
  });

  it('verifies one that needs what the slowest file leaves', async () => {
    const setsUp = { ...base, [SLOW]: tests({ fills: '(depot.stock = true)' }) };
    const change = { [CODE]: code(2), 'test/y.test.js': tests({ raised: 'depot.stock && depot.fee() === 2' }) };
    expect(outcomeOf(await play(depot(setsUp, change, false, inTurn)))).toBe('verified');
  });

  it('takes no test for a witness that fails on the base only when it is alone', async () => {
    const setsUp = { ...base, [EARLY]: tests({ opens: '(depot.open = true)' }) };
    const change = { [CODE]: code(2), ...withTest('depot.open && depot.fee() > 0') };
    expect(outcomeOf(await play(depot(setsUp, change, false, inTurn)))).toBe('change_not_demonstrated');
  });

  it('strikes a new test that spoils a later one', async () => {
    const spoilt = { ...base, [LATE]: tests({ untouched: '!depot.open' }) };
    const change = { [CODE]: code(2), ...withTest('(depot.open = true) && depot.fee() === 2') };
    expect(outcomeOf(await play(depot(spoilt, change, false, sideBySide)))).toBe('rejected');
  });
});

it('comes to the outcome that whole runs come to, in whatever order its runs end', { timeout: 60_000 }, async () => {
  const holds = fc.constantFrom(
    ...['depot.fee() > 0', 'depot.fee() === 1', 'depot.fee() === 2', 'depot.size() === 3', 'depot.legacy()'],
    ...['(depot.open = true)', 'depot.open', '!depot.open', 'depot.open && depot.fee() === 2', '(depot.fee = () => 1)'],
  );
  const file = fc.dictionary(fc.constantFrom('one', 'two', 'three'), holds, { minKeys: 1, maxKeys: 2 });
  const suite = fc.dictionary(fc.constantFrom(EARLY, FEES, SLOW, LATE), file, { minKeys: 1 });
  const texts = (files: Record<string, Record<string, string>>) =>
    Object.fromEntries(Object.entries(files).map(([path, cases]) => [path, tests(cases)]));
  const claims = fc.record({
    before: suite,
    edits: suite,
    fee: fc.constantFrom(2, 2, 0),
    isolated: fc.boolean(),
    order: fc.infiniteStream(fc.nat()),
  });
  const agrees = fc.asyncProperty(claims, async ({ before, edits, fee, isolated, order }) => {
    const after = Object.entries(edits).map(([path, cases]) => [path, { ...before[path], ...cases }]);
    const changed = Object.entries(texts(Object.fromEntries(after))).filter(
      ([path, text]) => text !== texts(before)[path],
    );
    const world = depot(texts(before), { [CODE]: code(fee), ...Object.fromEntries(changed) }, isolated);
    const pick: World['pick'] = (runs) => [runs[order.next().value % runs.length]!];
    const [plain, quick] = [await play({ ...world, slowSeconds: undefined }), await play({ ...world, pick })];
    expect(outcomeOf(quick)).toBe(outcomeOf(plain));
  });
  await fc.assert(agrees, { seed: 17, numRuns: 60 });
});
