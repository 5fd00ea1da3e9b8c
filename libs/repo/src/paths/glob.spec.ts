import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pathMatcher } from './glob';

it.each([
  ['src/**', 'src/a/b.ts', true],
  ['src/**', 'srcs/a.ts', false],
  ['**/*.md', 'README.md', true],
  ['src/**/*.{ts,tsx}', 'src/.hidden/a.tsx', true],
  ['src/*.ts', 'src/a/b.ts', false],
  ['docs/v[1-3]', 'docs/v2/index.md', true],
  ['docs/v[!1-3]', 'docs/v2/index.md', false],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['a?c (1)+.txt', 'aéc (1)+.txt', true],
  [`${'*a'.repeat(40)}*b`, 'a'.repeat(400), false],
])('%s against %s is %s', (glob, path, matches) => expect(pathMatcher([glob])(path)).toBe(matches));

it('takes any text as a glob', () => {
  const glob = fc.string({ unit: fc.constantFrom(...'az9_-*?[]{},!^/\\(😀\n') });
  fc.assert(
    fc.property(glob, glob, (pattern, path) => typeof pathMatcher([pattern])(path) === 'boolean'),
    { seed: 3, numRuns: 2000 },
  );
});
