import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applySplices, type Breakage, type ChangedFunction, changedCode, type Splice } from './changed-functions';
import type { Shape } from './spot';

const REACHED = 'COUNTERSIGN_REACHED';

type Step =
  | { kind: 'add' | 'give' | 'log'; n: number }
  | { kind: 'if' | 'loop' | 'choose' | 'inner'; n: number; body: Step[] }
  | { kind: 'else'; n: number; body: Step[]; other: Step[] };

const number = fc.integer({ min: 0, max: 3 });
const { step } = fc.letrec<{ step: Step; body: Step[] }>((tie) => ({
  body: fc.array(tie('step'), { minLength: 1, maxLength: 2 }),
  step: fc.oneof(
    { maxDepth: 2 },
    fc.record({ kind: fc.constantFrom('add', 'give', 'log'), n: number }),
    fc.record({ kind: fc.constantFrom('if', 'loop', 'choose', 'inner'), n: number, body: tie('body') }),
    fc.record({ kind: fc.constant('else' as const), n: number, body: tie('body'), other: tie('body') }),
  ),
}));
const change = fc.record({
  steps: fc.array(step, { maxLength: 4 }),
  at: number,
  removed: fc.nat(1),
  added: fc.array(step, { maxLength: 2 }),
  lineEnd: fc.constantFrom('\n', '\r\n'),
});

/** How a language writes each kind of step. `N` is its number, and `BODY` and `OTHER` are the steps in it. */
type Spelling = Record<Step['kind'] | 'file', string>;

const spellings: Record<string, Spelling> = {
  'a.js': {
    file: '// é😀\nfunction f(a) {\n  BODY\n  return a\n}',
    add: 'a += N // Why.',
    give: 'return a * N;',
    log: 'log.info(N)',
    if: 'if (a > N)\n  {BODY\n}',
    else: 'if (a < N) a++\nelse if (a > 2) {\n  BODY\n} else {\n  OTHER\n}',
    loop: 'Array.of(1, N).forEach(() => {\n  BODY\n})',
    choose: 'switch (a) {\ncase N:\n  BODY\n}',
    inner: '{\n  const g = () => {\n    BODY\n  }\n  g()\n}',
  },
  'a.py': {
    file: '# é😀\ndef f(a):\n  """Doc."""\n  BODY\n  return a',
    add: 'a += len("""\0 x""") + N; a -= 3 # Why.',
    give: 'return a * N',
    log: 'log.info(N)',
    if: 'if a > N:\n  BODY',
    else: 'if a < N: a += 1; a += 1\nelif a > 2:\n  BODY\nelse:\n  OTHER',
    loop: 'for _ in range(N):\n  BODY',
    choose: 'try:\n  BODY\nexcept KeyError: pass',
    inner: 'def g(a):\n  BODY\n  return a\na = g(a + N)',
  },
  'a.go': {
    file: 'package p\nfunc f(a int) int {\n  BODY\n  return a\n}',
    add: 'a += N // Why.',
    give: 'return a * N',
    log: 'log.Print(N)',
    if: 'if a > N {\n  BODY\n}',
    else: 'if a < N { a++ } else if a > 2 {\n  BODY\n} else {\n  OTHER\n}',
    loop: 'for b := 0; b < N; b++ {\n  BODY\n}',
    choose: 'switch a {\ncase N:\n  BODY\n}',
    inner: 'g = func() int {\n  BODY\n  return a\n}\ng()',
  },
  'a.rs': {
    file: 'fn f(mut a: i32) -> i32 {\n  BODY\n  a\n}',
    add: 'a += N; // Why.',
    give: 'return a * N;',
    log: 'log::info!("N");',
    if: 'if a > N {\n  BODY\n}',
    else: 'if a < N { a += 1 } else if a > 2 {\n  BODY\n} else {\n  OTHER\n}',
    loop: 'for _ in 0..N {\n  BODY\n}',
    choose: 'match a {\n  N => {\n    BODY\n  }\n  _ => a += 1,\n}',
    inner: 'fn g(mut a: i32) -> i32 {\n  BODY\n  a\n}\na = g(a);',
  },
};

function write(spelling: Spelling, template: string, parts: { n?: number; body?: Step[]; other?: Step[] }): string {
  const inner = (steps: Step[] = [], indent = ''): string =>
    steps.map((each) => write(spelling, spelling[each.kind], each).replace(/^/gm, indent)).join('\n');
  return template
    .replaceAll(/\bN\b/g, `${parts.n}`)
    .replace(/( *)(BODY|OTHER)/g, (_, indent: string, part) =>
      inner(part === 'BODY' ? parts.body : parts.other, indent),
    );
}

interface Case {
  before: string;
  after: string;
  functions: ChangedFunction[];
  breakages: Breakage[];
  mutants: Splice[][];
}

async function casesOf(path: string, numRuns: number): Promise<Case[]> {
  const spelling = spellings[path]!;
  const cases: Case[] = [];
  for (const { steps, at, removed, added, lineEnd } of fc.sample(change, { seed: 14, numRuns })) {
    // A NUL stands for a line break inside a string, after which nothing is indented.
    const [before = '', after = ''] = [steps, steps.toSpliced(at, removed, ...added)].map((body) =>
      write(spelling, spelling.file, { body }).replace(/[\n\0]/g, lineEnd),
    );
    const { functions } = (await changedCode(path, before, after))!;
    const breakages = functions.flatMap((each) =>
      [each.trap, each.lineTraps, each.putBack ?? [], each.constants([])].flat(),
    );
    const mutants = functions.flatMap(({ statements }) =>
      statements.flatMap(({ mutant }) => (mutant ? [mutant.splices] : [])),
    );
    if (functions.length) cases.push({ before, after, functions, breakages, mutants });
  }
  expect(cases.length).toBeGreaterThan(numRuns / 2);
  return cases;
}

describe.each(Object.keys(spellings))('any change to %s', (path) => {
  it('is broken only by insertions that parse, and that differ from their controls in the guard alone', async () => {
    const masked = (splices: Splice[]): string => JSON.stringify(splices).replace(/=== [01]|0 < 1|1 < 0/g, '');
    for (const { after, breakages, mutants } of await casesOf(path, 25)) {
      for (const { splices, control } of breakages) {
        expect(splices.filter(({ start, end }) => start !== end)).toEqual([]);
        expect(splices).not.toEqual(control);
        expect(masked(splices)).toBe(masked(control));
      }
      const together = applySplices(
        after,
        breakages.flatMap(({ control }) => control),
      );
      for (const text of [together, applySplices(after, mutants.flat())])
        expect(await changedCode(path, text, ''), text).toBeDefined();
      if (path !== 'a.py') expect(together.split('\n')).toHaveLength(after.split('\n').length);
    }
  });
});

/** Each gives, for each text, what its `f` returns or throws for five arguments. */
const runners: Record<string, (texts: string[]) => unknown[][]> = {
  'a.js': (texts) =>
    texts.map((text) => [
      ...(runInNewContext(
        `${text};[0, 1, 2, 3, 4].map((a) => { try { return f(a) } catch (e) { return e.message } })`,
        { log: { info: () => {} } },
      ) as unknown[]),
    ]),
  'a.py': (texts) => {
    const script = `
import json, logging, sys
def run(text, a):
    scope = {"log": logging}
    exec(text, scope)
    try: return scope["f"](a)
    except RuntimeError as error: return str(error)
print(json.dumps([[run(text, a) for a in range(5)] for text in json.load(sys.stdin)]))`;
    return JSON.parse(
      execFileSync('python3', ['-c', script], { input: JSON.stringify(texts) }).toString(),
    ) as unknown[][];
  },
};

describe.each(Object.keys(runners))('any change to %s, when it is run,', (path) => {
  it('is trapped wherever it matters, can be put back, and is as it was under the controls', async () => {
    const cases = (await casesOf(path, 60)).filter(({ functions }) => functions[0]!.name === 'f');
    const texts = cases.map(({ before, after, functions, breakages }) => {
      const { trap, putBack, constants } = functions[0]!;
      const sets = [
        [],
        breakages.flatMap(({ control }) => control),
        trap.splices,
        constants(['number'])[0]!.splices,
        putBack!.splices,
        functions.flatMap(({ lineTraps }) => lineTraps.splices),
      ];
      return [before, ...sets.map((splices) => applySplices(after, splices))];
    });
    const results = runners[path]!(texts.flat());

    for (const [before, after, ...others] of texts) {
      const [was, is, control, trapped, constant, putBack, lineTrapped] = results.splice(0, others.length + 2);
      expect({ before, after, control, putBack }).toEqual({ before, after, control: is, putBack: was });
      expect([new Set(trapped), new Set(constant)]).toEqual([new Set([REACHED]), new Set([29873])]);
      for (const [a, result] of lineTrapped!.entries())
        if (result !== REACHED) expect([before, after, result, result]).toEqual([before, after, was![a], is![a]]);
    }
  });
});

it.each([
  ['a.js', 'const n = 1; function f(a) { return a + n }', 'const n = 1; function f(a) { const n = 2; return a + n }'],
  ['a.js', 'const f = (a) => { a++\n return a }', 'const f = (a) => a + 2'],
  ['a.js', 'const f = (a) => a + 1', 'const f = (a, b = 2) => { return a + b }'],
  ['a.py', 'def f(a):\n\tglobal n\n\tn = 1\n\treturn a + n', 'def f(a):\n  global n\n  n = 2\n  return a + n'],
  ['a.py', 'def f(a): return a + 1', 'def f(a, b=2): return a + b'],
  ['a.py', 'f = lambda a: a + 1', 'f = lambda a: a + 2'],
])('puts a body back beside the new one in %s: %s → %s', async (path, before, after) => {
  const { splices, control } = (await changedCode(path, before, after))!.functions[0]!.putBack!;
  expect(runners[path]!([splices, control].map((each) => applySplices(after, each)))).toEqual([
    [1, 2, 3, 4, 5],
    [2, 3, 4, 5, 6],
  ]);
});

const box: Shape = { instance: { name: 'Box', module: 'builtins', fields: { n: 'number' } } };

it.each<[string, Shape, string]>([
  ['a.js', box, 'x instanceof Box && x.n === 29873 && !x.open'],
  ['a.js', { instance: { name: 'Elsewhere', fields: {} } }, 'x instanceof Object'],
  ['a.js', { map: { far: { set: ['number'] } } }, 'x instanceof Map && x.get("far").has(29873)'],
  ['a.js', { promise: 'number' }, 'x instanceof Promise'],
  ['a.js', 'function', 'x(1) === 29873'],
  ['a.py', box, 'isinstance(x, Box) and x.n == 29873 and not hasattr(x, "open")'],
  ['a.py', { instance: { name: 'f.<locals>.A', module: 'gone', fields: {} } }, 'x is not None'],
  ['a.py', { set: ['float'] }, 'x == {29873.5}'],
  ['a.py', 'function', 'x(1, b=2) == 29873'],
])('gives a constant in %s of the type %j', async (path, shape, check) => {
  const after =
    path === 'a.js'
      ? `function g() { return h() }\nclass Box { open() {} }\nfunction f() { const x = g(); return ${check} }`
      : `def g(type): return h()\nclass Box: open = 1\n__import__("builtins").Box = Box\ndef f(a):\n  x = g(a)\n  return ${check}`;
  const [constant] = (await changedCode(path, '', after))!.functions[0]!.constants([shape]);
  expect(runners[path]!([applySplices(after, constant!.splices)])[0]![0]).toBe(true);
});
