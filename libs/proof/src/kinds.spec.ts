import { describe, expect, it } from 'vitest';
import type { RunRequest } from './runs';
import { isBroken, passIf } from './testing/shop';
import { type Files, outcomeOf, play } from './testing/world';

const rate = (value: number) => `export function rate() {\n  return ${value};\n}\n`;

describe.each([
  ['in src', 'src/rates.js', 'src/zones.js', 'test/shop.test.js'],
  ['at the root', 'rates.js', 'zones.js', 'test/shop.test.js'],
  ['of which the test is named for the other', 'src/rates.js', 'src/zones.js', 'test/zones.test.js'],
])('one of two modules that are tested together, %s,', (_title, code, other, unit) => {
  const tests = `import '../${code}';\nimport '../${other}';\n`;
  const base = { [code]: rate(1), [other]: 'export function zone() {}\n', [unit]: tests };
  const behave = (files: Files, request: RunRequest) => ({
    tests: {
      [`${unit}::old`]: 'passed' as const,
      ...(files[unit] !== tests && {
        [`${unit}::new`]: passIf(files[code] !== rate(1) && !isBroken(request)),
      }),
    },
  });

  it('is fixed with a new test', async () =>
    expect(outcomeOf(await play({ base, behave, change: { [code]: rate(2), [unit]: `${tests}// new` } }))).toBe(
      'verified',
    ));

  it.each(['docs', 'any'] as const)('does not change untested under the kind %s', async (kind) =>
    expect(outcomeOf(await play({ base, behave, change: { [code]: rate(2) }, dispatch: { kind } }))).toBe(
      'change_not_demonstrated',
    ),
  );
});

it.each([
  ['docs', 'mkdocs.yml'],
  ['docs', 'man/shop.1'],
  ['docs', 'examples/till/index.js'],
  ['chore', 'scripts/release.sh'],
] as const)('a task of the kind %s may change %s', async (kind, path) => {
  const result = await play({
    base: {
      'src/rates.js': rate(1),
      'test/rates.test.js': `import '../src/rates.js';`,
      'examples/till/package.json': '{}',
      [path]: 'one',
    },
    change: { [path]: 'other' },
    dispatch: { kind },
    behave: () => ({ tests: { 'test/rates.test.js::old': 'passed' } }),
  });
  expect([outcomeOf(result), result.shown?.kind]).toEqual(['verified', kind]);
});
