import { posix } from 'node:path';
import { isWithin } from './is-within';
import { isMarkup, isProse, isTestPath } from './names';
import type { Role } from './roles';
import type { Usage } from './usage';

/** What a change to a file is a change to. `other` is what no kind of task is about, such as a `.gitignore`. */
export type Nature = 'code' | 'settings' | 'build' | 'tests' | 'docs' | 'other';

const OF_ROLE: Partial<Record<Role, Nature>> = {
  test: 'tests',
  harness: 'tests',
  build: 'build',
  dependencies: 'build',
  settings: 'settings',
  ci: 'settings',
};

const FOR_READERS = /^(?:docs?|documentation|examples?|bench(?:es|marks?)?)$/i;
const OF_MANUAL = /(?:^|\/)(?:mkdocs\.ya?ml|book\.toml|man\/.*\.\d)$/;
const INERT = /(?:^|\/)\.[^/]|\.(?:png|jpe?g|gif|svg|ico|webp|pdf|txt|cff|bib)$|(?:^|\/)[A-Z_-]+$/;
const SETTINGS = /\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml|in|supp)$|(?:^|\/)[^./]+$/;

/** `role` is the file's by its use. What cannot be told to be anything else may be the product. */
export function natureOf(path: string, role: Role, { layout, areas, product, testSide, reached }: Usage): Nature {
  const area = layout.areaOf(path);
  const isInFolder = area !== layout.packageOf(path);
  const isAside = isInFolder && areas.size > 0 && !areas.has(area) && !product.has(path) && !reached.has(path);
  if (isAside && role !== 'test' && FOR_READERS.test(posix.basename(area))) return 'docs';
  // An example may be a package of its own.
  const [top = ''] = layout.packageOf(path).split('/');
  const isExample = /^examples?$/i.test(top) && !reached.has(path) && [...areas].some((each) => !isWithin(each, top));
  if (isExample && role !== 'test') return 'docs';
  const given = OF_ROLE[role];
  if (given || role === 'code') return given ?? (isAside && layout.isShell(path) ? 'settings' : 'code');
  if (role === 'script') return isTestPath(path) ? 'tests' : layout.isShell(path) ? 'settings' : 'code';

  const isAmongProduct = isInFolder && areas.has(area);
  if (layout.isCode(path)) return testSide.has(path) && !areas.has(area) ? 'tests' : 'code';
  if (isProse(path) || OF_MANUAL.test(path)) return 'docs';
  if (isMarkup(path) || (isAmongProduct && !posix.basename(path).startsWith('.'))) return 'code';
  return INERT.test(path) ? 'other' : SETTINGS.test(path) ? 'settings' : 'code';
}
