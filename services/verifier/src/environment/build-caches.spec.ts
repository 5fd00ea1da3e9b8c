import { expect, it } from 'vitest';
import { fits } from './build-caches';

const BASE = { Makefile: '1', 'src/a.c': '1', 'out/.gitkeep': '1' };
const treeOf = (ids: Record<string, string | undefined>) =>
  new Map(Object.entries(ids).flatMap(([path, id]) => (id ? [[path, { id, mode: '100644', bytes: 1 }] as const] : [])));

it.each([
  [{ 'src/a.c': '2', 'src/b.c': '1', '.github/workflows/ci.yml': '1' }, true],
  [{ 'src/a.c': undefined }, false],
  [{ Makefile: '2' }, false],
  [{ 'lib/Cargo.lock': '1' }, false],
  [{ 'out/a.o': '1' }, false],
])('a cache serves a version that differs by %j: %s', (change, serves) => {
  expect(fits(treeOf(BASE), treeOf({ ...BASE, ...change }), ['./out/', '~/.ccache'])).toBe(serves);
});
