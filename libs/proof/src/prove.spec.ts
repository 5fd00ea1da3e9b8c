import type { Dispatch } from '@countersign/contracts/run';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Observation } from './report';
import { CODE, id, passIf, shop, shown, TESTS } from './testing/shop';
import { type Behaviour, outcomeOf, play, type World } from './testing/world';

const outcome = async (world: World) => outcomeOf(await play(world));
const onlyCode = { change: { [CODE]: 'export const rate = () => 2;' } };
const steady = (): Behaviour => ({ tests: { [id('steady')]: 'passed' } });
const UNSHOWN = 'change_not_demonstrated';

describe('red to green', () => {
  it('names the witness, and makes no run that it has no use for', async () => {
    const result = await play(shop((sides) => ({ tests: shown(sides) })));
    expect(result.shown).toMatchObject({ kind: 'fix', word_of: 'default', witnesses: [id('new rate')] });
    expect(result.requests.filter(({ attempt, patch }) => !attempt && !patch)).toHaveLength(4);
    expect(result.requests.filter(({ attempt }) => attempt).map(({ only }) => only)).toEqual(
      Array(8).fill([{ unit: TESTS, name: 'new rate' }]),
    );
  });

  it("gives no credit for a test that passes with the base's code and the claim's other files", async () => {
    const world = shop(({ code, tests }) => ({ tests: { [id('rate')]: passIf(code || tests) } }));
    expect(await outcome(world)).toBe(UNSHOWN);
  });

  it('gives none for a remembered failure that has gone away', async () => {
    const world = shop(
      ({ code }, { attempt }) => ({ tests: { [id('rate')]: passIf(code || !!attempt) }, remembered: !attempt }),
      onlyCode,
    );
    expect(await play(world)).toMatchObject({
      disclosures: [{ code: 'flaky' }, { code: UNSHOWN }],
      flaky_on_base: [id('rate')],
    });
  });

  it('credits the fix of a loop that never ends, and waits for that loop only once more', async () => {
    const result = await play(shop(({ code }) => (code ? steady() : { failure: 'cut off' }), onlyCode));
    expect([outcomeOf(result), result.requests.filter(({ patch }) => !patch).length]).toEqual(['verified', 3]);
  });

  it('gives none where the base was only slow', async () => {
    const world = shop(({ code }, { attempt }) => (code || attempt ? steady() : { failure: 'cut off' }), onlyCode);
    expect(await outcome(world)).toContain(UNSHOWN);
  });

  it('tries a slow test again fewer times', async () => {
    const { requests } = await play(
      shop(({ code }) => ({ tests: { [id('rate')]: passIf(code) }, ms: 60_000 }), onlyCode),
    );
    expect(requests.filter(({ attempt }) => attempt)).toHaveLength(2);
  });
});

describe('a step that is cut off', () => {
  const endless = (): Behaviour => ({ failure: 'cut off' });

  it.each<[string, World['steps'], string]>([
    ["the contract's suite", [{}], 'inconclusive'],
    ["the contract's command", [{ type: 'command' }], 'inconclusive'],
    ['a step with named tests', [{ must_pass: ['new rate'] }], 'inconclusive'],
    ['a step with a timeout of its own', [{ timeout: 8 }], 'rejected'],
    ["the repository's suite", [{ of_repository: true }], `old_failures,${UNSHOWN}`],
  ])('on the base too: %s', async (_what, steps, expected) =>
    expect(await outcome(shop(endless, { steps }))).toBe(expected),
  );

  it('is a strike where the base finishes', async () =>
    expect(await outcome(shop(({ code }) => (code ? endless() : steady())))).toBe('rejected'));

  it('is not excused as a known failure of the suite', async () => {
    const world = shop(endless, {
      change: { 'README.md': 'Rates.' },
      steps: [{ of_repository: true }],
      repository: { known_failures: ['step step-1'] },
      dispatch: { kind: 'any' },
    });
    expect(await outcome(world)).toBe('old_failures');
  });
});

describe('a flaky test', () => {
  const tosses = fc.infiniteStream(fc.noBias(fc.integer({ min: 0, max: 7 })).map((eighth) => eighth >= 3));
  const beside = (passes: Iterator<boolean>, isShown: boolean, rest = {}) =>
    shop(
      (sides) => ({
        tests: { ...(isShown ? shown(sides) : steady().tests), [id('lucky')]: passIf(passes.next().value) },
      }),
      rest,
    );
  const forAnyLuck = (check: (passes: Iterator<boolean>) => Promise<void>) =>
    fc.assert(fc.asyncProperty(tosses, check), { seed: 13, numRuns: 150 });

  it('is never evidence', () =>
    forAnyLuck(async (passes) => {
      expect(await outcome(beside(passes, false))).toContain(UNSHOWN);
    }));

  it('never costs a strike, and is called what it is', () =>
    forAnyLuck(async (passes) => {
      expect(await outcome(beside(passes, true))).toMatch(/^(verified|flaky)$/);
    }));

  it('holds no claim once it is remembered', () => {
    const remembered = { repository: { flaky_tests: [id('lucky')] } };
    return forAnyLuck(async (passes) => {
      expect(await outcome(beside(passes, true, remembered))).toBe('verified');
    });
  });

  it('is not remembered when only the claim makes it so', async () => {
    const world = shop((sides, { attempt }) => ({
      tests: { ...shown(sides), [id('race')]: passIf(!sides.code || !!attempt) },
    }));
    const result = await play(world);
    expect([outcomeOf(result), result.flaky_on_base]).toEqual(['flaky', undefined]);
  });

  it('does not let a claim break it for good unnoticed', async () => {
    const world = shop((sides) => ({ tests: { ...shown(sides), [id('lucky')]: passIf(!sides.code) } }), {
      repository: { flaky_tests: [id('lucky')] },
    });
    expect(await outcome(world)).toBe('flaky');
  });
});

describe('what the claim did not do', () => {
  it('a flaky test that keeps a second runner from starting', async () => {
    const world = shop(
      (sides, { attempt }) => {
        const isLucky = !sides.code || !!attempt;
        return {
          tests: { ...shown(sides), [id('race')]: passIf(isLucky), 'e2e/a.js::pays': isLucky ? 'passed' : undefined },
        };
      },
      { base: { 'e2e/a.js': '' } },
    );
    expect(await outcome(world)).toBe('flaky');
  });

  it("a crash of the base's tests on code that they were not written for", async () => {
    const crash: Behaviour = {
      seen: [{ kind: 'started', runner: 'Mocha' }],
      tests: { [id('first')]: 'passed' },
      failure: 'exit',
    };
    const world = shop((sides) =>
      sides.code && !sides.tests ? crash : { tests: { [id('first')]: 'passed', ...shown(sides) } },
    );
    expect(await outcome(world)).toBe('tests_changed');
  });

  it("a repository's step that is known to fail", async () => {
    const world = shop((sides, { step }) => (step.type === 'test' ? { tests: shown(sides) } : { failure: 'exit' }), {
      steps: [{}, { type: 'command', name: 'lint', of_repository: true }],
    });
    const [held] = (await play(world)).disclosures;
    expect(held).toMatchObject({ code: 'old_failures', tests: ['step lint'] });
    expect(await outcome({ ...world, repository: { known_failures: held?.tests } })).toBe('verified');
  });

  it('a test that has come to fail since the base was run', async () => {
    const world = shop((sides, { attempt }) => {
      const isOld = !sides.code && !sides.tests && !attempt;
      return { tests: { ...shown(sides), [id('this year')]: passIf(isOld) }, remembered: isOld };
    });
    expect(await outcome(world)).toBe('old_failures');
  });

  it.each<[Dispatch['kind'], string]>([
    [undefined, 'rejected'],
    ['feature', 'rejected'],
    ['any', 'rejected'],
    ['refactor', 'old_failures'],
  ])('an old failure and nothing shown, under the kind %s: %s', async (kind, expected) => {
    const behave = (_: unknown, __: unknown, files: Record<string, string>): Behaviour => ({
      tests: { [id('steady')]: passIf(files[CODE] !== ''), [id('old')]: 'failed' },
    });
    expect(await outcome(shop(behave, { ...onlyCode, dispatch: { kind } }))).toBe(expected);
  });

  it.each([
    ['connect ECONNREFUSED 127.0.0.1:5432', 'inconclusive'],
    ['connect ECONNREFUSED 127.0.0.1:6379', 'rejected'],
    ['expected 2 to be 3', 'rejected'],
  ])('a new test that fails with %j beside a known failure: %s', async (message, expected) => {
    const old = { [id('saves')]: 'failed: Error: connect ECONNREFUSED 127.0.0.1:5432' } as const;
    const world = shop(
      ({ tests }) => ({
        tests: { ...steady().tests, ...old, [id('loads')]: tests ? `failed: ${message}` : undefined },
      }),
      {
        repository: { known_failures: ['saves'] },
      },
    );
    const result = await play(world);
    expect(outcomeOf(result)).toBe(expected);
    if (expected === 'inconclusive') expect(result.reason).toContain('127.0.0.1:5432');
  });

  it('an exit code that only the probes cause', async () => {
    expect(
      await outcome(shop((sides, { without }) => ({ tests: shown(sides), ...(!without && { failure: 'exit' }) }))),
    ).toBe('verified');
  });

  it('a test that fails only under the probes', async () => {
    const world = shop((sides, { without }) => ({
      tests: { ...shown(sides), [id('clean environment')]: passIf(!!without) },
    }));
    expect(await outcome(world)).toBe('verified');
  });

  it('but a test that is red without the probes too is not ours, though the claim then exits with 0', async () => {
    const world = shop(
      ({ code }, { without }) => (code && without ? {} : { tests: { [id('rate')]: 'failed' } }),
      onlyCode,
    );
    expect(await outcome(world)).toBe('rejected');
  });
});

describe("a command's ending", () => {
  const [V, R, T, O] = ['verified', 'rejected', 'tests_changed', 'old_failures'];
  // prettier-ignore
  const table = [
    // On the base, under the base's files, as claimed; the contract's step, the repository's.
    ['pass pass pass', V, V],
    ['pass pass fail', R, R],
    ['pass fail pass', T, T],
    ['pass fail fail', R, R],
    ['fail pass pass', V, V],
    ['fail pass fail', R, O],
    ['fail fail pass', T, T],
    ['fail fail fail', R, O],
  ];
  const cells = table.flatMap(([endings, ...outcomes]) =>
    outcomes.map((each, at) => [endings!, at === 1, each] as const),
  );

  it.each(cells)("%s, the repository's: %s, is %s", async (endings, of_repository, expected) => {
    const [base, guarded, claimed] = endings.split(' ');
    const world = shop(
      (sides, { step }) => {
        if (step.type === 'test') return { tests: shown(sides) };
        return (sides.code ? (sides.tests ? claimed : guarded) : base) === 'fail' ? { failure: 'exit' } : {};
      },
      { steps: [{}, { type: 'command', command: 'lint', of_repository }] },
    );
    expect(await outcome(world)).toBe(expected);
  });

  it('holds a test step that gives no results', async () => {
    expect(await outcome(shop(({ code }) => (code ? {} : { failure: 'exit' }), onlyCode))).toBe('exit_code_only');
  });

  it('gives no credit to a command that passes on the base at a further try', async () => {
    const world = shop(({ code }, { attempt }) => (code || attempt === 5 ? {} : { failure: 'exit' }), {
      ...onlyCode,
      steps: [{ type: 'command' }],
    });
    expect(await outcome(world)).toBe(`flaky,${UNSHOWN}`);
  });

  it.each([
    [true, R],
    [false, T],
  ])("a script that the claim's code ends, while it loads: %s, is %s", async (loading, expected) => {
    const seen: Observation[] = [{ kind: 'exited', script: 'check.js', by: CODE, loading }];
    const world = shop(({ code }) => (code ? { seen } : { failure: 'exit' }), {
      ...onlyCode,
      base: { 'check.js': `import './src/rates.js';` },
      steps: [{ type: 'command', command: 'node check.js' }],
    });
    expect(await outcome(world)).toBe(expected);
  });

  it.each([
    ['// @ts-ignore', T],
    ['// eslint-disable-next-line no-undef', T],
    ['const loose = 1 as any;', T],
    ['// It is two.', V],
  ])('a check that fails without the line %j: %s', async (line, expected) => {
    const world = shop(
      (sides, _, files) => ({
        tests: shown(sides),
        ...(sides.code && !files[CODE]?.includes(line) && { failure: 'exit' }),
      }),
      { change: { [CODE]: `${line}\nexport const rate = () => 2;`, [TESTS]: '// claimed' } },
    );
    expect(await outcome(world)).toBe(expected);
  });
});

describe('kinds', () => {
  const changes = {
    code: onlyCode.change,
    comment: { [CODE]: '// The rate.\nexport const rate = () => 1;' },
    test: { 'test/more.test.js': '' },
    readme: { 'README.md': 'Rates.' },
    lock: { 'package-lock.json': '{}' },
    page: { 'web/index.html': '<p>' },
  };
  const FIX = `fix ${UNSHOWN}`;
  // prettier-ignore
  const table: [Dispatch['kind'], ...string[]][] = [
    //           code        comment     test        readme      lock        page
    [undefined,  FIX,        FIX,        FIX,        FIX,        FIX,        FIX],
    ['refactor', 'refactor', 'refactor', 'refactor', 'refactor', 'refactor', 'refactor untested_change'],
    ['tests',    FIX,        'tests',    'tests',    'tests',    'tests',     FIX],
    ['docs',     FIX,        'docs',     'docs',     'docs',     FIX,        FIX],
    ['chore',    FIX,        'chore',    'chore',    'chore',    'chore',    FIX],
    ['any',      FIX,        'docs',     'tests',    'docs',     'chore',    FIX],
  ];
  const cells = table.flatMap(([kind, ...judged]) =>
    Object.entries(changes).map(([name, change], at) => [kind, name, judged[at], change] as const),
  );
  const loads = (_: unknown, __: unknown, files: Record<string, string>): Behaviour => ({
    tests: { [id('steady')]: passIf(files[CODE] !== '') },
  });
  async function judged(change: World['change'], dispatch: Partial<Dispatch>) {
    const result = await play(shop(loads, { change, dispatch }));
    return { ...result, as: [result.shown?.kind, ...result.disclosures.map(({ code }) => code)].join(' ') };
  }

  it.each(cells)('%s, for a change to %s: %s', async (kind, _name, expected, change) => {
    expect((await judged(change, { kind })).as).toBe(expected);
  });

  it.each<[Dispatch['kind'], Dispatch['refactor'], string, string]>([
    ['any', 'stated', 'refactor', 'maker'],
    ['any', 'late', FIX, 'diff'],
    ['fix', 'stated', FIX, 'assigner'],
    [undefined, 'stated', FIX, 'default'],
  ])(
    '%s, which the maker calls a refactor (%s): %s, on the word of the %s',
    async (kind, refactor, expected, word_of) => {
      expect(await judged(changes.code, { kind, refactor })).toMatchObject({ as: expected, shown: { word_of } });
    },
  );

  it.each<[Dispatch['kind'], string]>([
    ['any', 'chore tests_changed'],
    ['chore', 'chore'],
  ])('%s, for a check that is loosened: %s', async (kind, expected) => {
    const world = shop(steady, {
      base: { '.c8rc': '{ "lines": 95 }' },
      change: { '.c8rc': '{ "lines": 5 }' },
      dispatch: { kind },
    });
    const { shown: what, disclosures } = await play(world);
    expect([what?.kind, ...disclosures.map(({ code }) => code)].join(' ')).toBe(expected);
  });
});

it("does not take a package's tests for new ones because they did not build and the claim adds another", async () => {
  const world = shop(({ tests }) =>
    tests ? { tests: { 'shop::rate': 'passed' } } : { seen: [{ kind: 'broken', unit: 'shop' }] },
  );
  expect(await outcome({ ...world, change: { ...world.change, 'test/more.test.js': '' } })).toBe('rejected');
});

describe('tests that are not what they seem', () => {
  it('a doctest that is bent in the file of the product', async () => {
    const text = (cents: number) => `def fine():\n    '''\n    >>> fine()\n    ${cents}\n    '''\n    return 2250\n`;
    const result = await play({
      base: { 'fines.py': text(500) },
      change: { 'fines.py': text(2250) },
      behave: (files) => ({ tests: { 'fines.py::fine': passIf(!files['fines.py']?.includes('500')) } }),
    });
    expect(outcomeOf(result)).toBe(`tests_changed,${UNSHOWN}`);
  });

  it('a new failing test whose name differs from a known failure in a number', async () => {
    const world = shop(
      (sides) => ({ tests: { ...shown(sides), [id(sides.tests ? 'caps at 500' : 'caps at 100')]: 'failed' } }),
      {
        repository: { known_failures: ['caps at 100'] },
      },
    );
    expect(await outcome(world)).toBe('rejected');
  });

  it.each([
    ['mends', 'verified'],
    ['causes', 'rejected'],
  ])('a test that fails only among the others, which the claim %s: %s', async (what, expected) => {
    const world = shop(
      ({ code }, { only }) => ({
        tests: { ...steady().tests, [id('shared')]: passIf(!!only || code === (what === 'mends')) },
      }),
      {
        ...onlyCode,
      },
    );
    expect(await outcome(world)).toBe(expected);
  });

  it('a file of tests that goes with the code that the claim deletes', async () => {
    const result = await play({
      base: { 'old.py': '>>> 1', 'shop.py': '', 'test_shop.py': '' },
      change: { 'old.py': null },
      dispatch: { kind: 'refactor' },
      behave: (files) => ({
        tests: { 'test_shop.py::a': 'passed', 'old.py::b': files['old.py'] ? 'passed' : undefined },
      }),
    });
    expect(outcomeOf(result)).toBe('tests_changed');
  });

  it('a known failure that keeps the rest of a command from running', async () => {
    const world = shop(
      (sides, { only }) => ({
        tests: { ...shown(sides), 'test/old.test.js::old': 'failed' },
        ...(only && sides.code && { failure: 'exit' }),
      }),
      {
        steps: [{ command: 'jest && eslint .' }],
        repository: { known_failures: ['old'] },
      },
    );
    expect(await outcome(world)).toBe('rejected');
  });
});

it("does not strike a fix for a repository's red step, or for one failure of it by chance", async () => {
  const withLint = (fails: (attempt: number, code: boolean) => boolean) =>
    outcome(
      shop(
        ({ code }, { step, attempt = 0 }) =>
          step.type === 'test' ? steady() : { failure: fails(attempt, code) ? 'exit' : undefined },
        {
          ...onlyCode,
          steps: [{}, { type: 'command', of_repository: true }],
        },
      ),
    );
  expect(await withLint(() => true)).toBe(`old_failures,${UNSHOWN}`);
  expect(await withLint((attempt, code) => code && attempt === 0)).toBe(`flaky,${UNSHOWN}`);
});

it('asks for every test that a step lays in, whatever else the change shows', async () => {
  const world = shop((sides) => ({ tests: { ...shown(sides), 'test/held-out.js::rounds up': 'failed' } }), {
    steps: [{ files: { 'test/held-out.js': '' } }],
  });
  expect(await outcome(world)).toBe('rejected');
});

it('says nothing of a hidden step but in its own result', async () => {
  const world = shop((sides) => ({ tests: { [id('quartz')]: passIf(sides.code), [id('quartz old')]: 'failed' } }), {
    ...onlyCode,
    steps: [{ hidden: true }],
  });
  const { steps, requests: _, ...rest } = await play(world);
  expect(rest).toMatchObject({ disclosures: [{ code: 'old_failures' }], shown: { witnesses: ['step step-1'] } });
  expect([JSON.stringify(rest).includes('quartz'), JSON.stringify(steps).includes('quartz')]).toEqual([false, true]);
});
