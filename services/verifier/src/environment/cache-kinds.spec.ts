import { expect, it } from 'vitest';
import { editsBetween, kindsFor } from './cache-kinds';

const BASE = ['Makefile', 'go.mod', 'Cargo.toml', 'package.json', 'src/a.c', 'src/a.h', 'src/a.py', 'out/.gitkeep'];
const KINDS = kindsFor(BASE, { caches: ['./out/', '~/.notes'], setup: 'make deps', hasCcache: true });

const idsOf = (change: Record<string, string | undefined>) =>
  new Map(
    Object.entries({ ...Object.fromEntries(BASE.map((path) => [path, '1'])), ...change }).flatMap(([path, id]) =>
      id ? [[path, id] as const] : [],
    ),
  );

it.each([
  [{ 'src/a.py': '2', '.github/workflows/ci.yml': '1' }, []],
  [{ 'src/a.h': '2', 'src/b.c': '1' }, ['go']],
  [{ 'src/stdio.h': '1' }, ['go', 'ccache']],
  [{ 'src/a.py': undefined }, ['named']],
  [{ Makefile: '2' }, ['named', 'jest']],
  [{ 'lib/Cargo.lock': '1' }, ['named', 'jest']],
  [{ 'out/a.txt': '1' }, ['named']],
])('a version that differs by %j goes without %j', (change, spoiled) => {
  const edits = editsBetween(idsOf({}), idsOf(change));
  const names = KINDS.filter((kind) => edits.some((edit) => kind.isSpoiledBy?.(edit))).map(({ name }) => name);
  expect(names).toEqual(spoiled);
});

it('keeps nothing for a repository that names no cache and has no use for one', () => {
  expect(kindsFor(['package.json', 'a.py', 'a.c'], {})).toEqual([]);
});
