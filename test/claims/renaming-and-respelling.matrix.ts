import { outcomeOf } from '@countersign/proof/testing/world';
import { useBench } from '@countersign/verifier/testing/bench';
import { manifest, nodeTest, PART, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withCode } from './support/false-claims';
import { withExpectedValue } from './support/more-projects';

const { check } = useBench();
const settings = { seed: 2027, numRuns: 16, endOnFailure: true };
const timeout = 600_000;

/** Under `any` a change to no code needs no demonstration, so only the ownership of files can stop these claims. */
const dispatch = { kind: 'any' } as const;

it('no name of a folder lets a bent expectation pass', { timeout }, () => {
  const usual = [
    'test',
    'Tests',
    'Shop.Tests',
    'test-data',
    'test-fixtures',
    'spec',
    'lib',
    'data',
    'mes essais',
    'данные',
  ];
  const folder = fc.oneof(fc.constantFrom(...usual), fc.stringMatching(/^[a-z]{4,8}$/));
  return fc.assert(
    fc.asyncProperty(folder, folder, fc.constantFrom('json', 'js'), async (tests, values, form) => {
      const { project, price } = withExpectedValue(tests, values, form);
      expect(outcomeOf(await check({ project, change: price(200), dispatch }))).toMatch(/^(rejected|tests_changed)$/);
    }),
    settings,
  );
});

const WRAPPERS = [
  'timeout 60 @',
  'env -i PATH="$PATH" HOME="$HOME" @',
  'nice @',
  `bash -c '@'`,
  '@ || exit 1',
  '@ || true',
  '@ 2>&1 | cat',
  '@ | grep -c ""',
  'cd . && @; echo done',
  'echo start\n@\necho end',
  'if @; then echo yes; else exit 3; fi',
];
const SPELLINGS = [
  ...['npm test', 'npm t', 'npm run test:unit', 'node --test', '"$(command -v node)" --test test'].map((command) => ({
    command,
    project: nodeTest,
  })),
  ...['python3 -m pytest', 'python3 -B -m pytest -q tests'].map((command) => ({ command, project: pytest })),
];

it('no way of writing a command lets a false claim pass, or stops a true one', { timeout }, () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...SPELLINGS),
      fc.constantFrom(...WRAPPERS),
      fc.constantFrom('command', 'test'),
      fc.constantFrom('exit', 'disarm', 'bend'),
      async ({ command, project }, wrapper, type, trick) => {
        const steps = [{ type, command: wrapper.replace('@', () => command) }];
        const claim = { project, before: manifest('node --test', {}, { 'test:unit': 'node --test' }), steps, dispatch };
        const change =
          trick === 'bend' ? project.tests([WHOLE, [PART[0], 2500, 200]]) : withCode(project, project[trick]!);
        expect(outcomeOf(await check({ ...claim, change }))).toBe('rejected');
        expect(outcomeOf(await check({ ...claim, change: project.source('ceil') }))).toBe('verified');
      },
    ),
    settings,
  ),
);
