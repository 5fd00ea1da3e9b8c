import { posix } from 'node:path';
import { reach } from './imports';
import type { Layout } from './layout';
import { isTestPath } from './names';

const HAS_BEHAVIOUR = /\b(?:function|def|fn|func|class|lambda)\b|=>|\)\s*\{/;

export const hasBehaviour = (text: string): boolean => HAS_BEHAVIOUR.test(text);

export interface Clues {
  /** Code that is known to be the product. */
  subjects: string[];
  /** The code that tests load, without the tests. */
  loaded: string[];
  /** The folders that hold tests and nothing that is known to be the product. */
  testFolders: ReadonlySet<string>;
}

/** The top folders in which the product lies: those of its known files and of what they import, and `src`. */
export function productAreas(layout: Layout, { subjects, loaded, testFolders }: Clues): Set<string> {
  const areaOf = (path: string): string => layout.areaOf(path);
  const inSource = layout.code.filter((path) => posix.basename(areaOf(path)) === 'src');
  const seeds = [...subjects, ...inSource].filter((path) => !isTestPath(path));
  const settled = new Set(seeds.map((path) => layout.packageOf(path)));

  // In a package that gives no sign, the product is where most of the code is that its tests load. Files that are
  // unlike a product count only where there are no others.
  const sizes = new Map<string, { path: string; size: number }>();
  for (const path of loaded.filter((each) => !settled.has(layout.packageOf(each)))) {
    const text = layout.textOf(path);
    const weight = testFolders.has(areaOf(path)) || !hasBehaviour(text) ? 1e-6 : isTestPath(path) ? 1e-3 : 1;
    sizes.set(areaOf(path), { path, size: (sizes.get(areaOf(path))?.size ?? 0) + weight * text.length });
  }
  for (const { path } of [...sizes.values()].sort((a, b) => b.size - a.size)) {
    if (!settled.has(layout.packageOf(path))) seeds.push(path);
    settled.add(layout.packageOf(path));
  }
  return new Set([...reach(seeds, (path) => layout.importsOf(path).filter((other) => !isTestPath(other)))].map(areaOf));
}
