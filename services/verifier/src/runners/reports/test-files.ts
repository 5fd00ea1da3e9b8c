import { posix } from 'node:path';
import { isCode, isTestPath } from '@countersign/repo/paths/names';
import { WORKSPACE } from '@countersign/sandbox/sandbox';
import type { JunitCase } from '../junit';

/** In these languages a runner names a class or a module, and its file has that name. */
const NAMED_FOR_CLASS = /\.(?:java|kt|scala|groovy|cs|fs|vb|php|py|rb|swift)$/;
/** In these the path spells the whole name of the class, so an id need not repeat it. */
const SPELLS_CLASS = /\.(?:java|kt|scala|groovy)$/;

const stemOf = (path: string): string => path.replace(/\.\w+$/, '');
const endsIn = (path: string, end: string): boolean => `/${path}`.endsWith(`/${end}`);

function sharedLength(a: string[], b: string[]): number {
  const differs = a.findIndex((part, at) => part !== b[at]);
  return differs < 0 ? a.length : differs;
}

/** The one that scores highest. Where several do, it is not known which is meant. */
function best(paths: string[], score: (path: string) => number): string | undefined {
  const [first, second] = paths.map((path) => ({ path, score: score(path) })).sort((a, b) => b.score - a.score);
  return first?.score === second?.score ? undefined : first?.path;
}

/** Finds the file of the checkout that a reported test lies in. */
export class TestFiles {
  private readonly byStem = new Map<string, string[]>();
  private readonly known = new Map<string, string | undefined>();

  constructor(files: Iterable<string>) {
    for (const path of [...files].filter(isCode)) {
      const stem = stemOf(posix.basename(path));
      if (!this.byStem.get(stem)?.push(path)) this.byStem.set(stem, [path]);
    }
  }

  /** A test's unit and its name there. `report` tells namesakes in several modules apart. */
  identify({ name, classname, file, suites }: JunitCase, report: string): { unit: string; name: string } {
    const group = classname || (suites.at(-1) ?? '');
    const key = [report, file, group].join('\0');
    if (!this.known.has(key)) this.known.set(key, this.find(file, group, report));
    const unit = this.known.get(key);
    if (unit === undefined) return { unit: group, name };
    const isSpelt =
      endsIn(unit, group) || (SPELLS_CLASS.test(unit) && endsIn(stemOf(unit), group.replaceAll('.', '/')));
    return { unit, name: isSpelt || !group || group === name ? name : `${group}::${name}` };
  }

  private find(file: string, group: string, report: string): string | undefined {
    const nearness = (path: string): number => sharedLength(path.split('/'), report.split('/'));
    // A file that gives results is the assigner's, so a guess must never fall on the product.
    const testsCalled = (stem: string): string[] => (this.byStem.get(stem) ?? []).filter(isTestPath);

    for (const given of [file, group].filter(isCode)) {
      const end = posix.normalize(given.replace(`${WORKSPACE}/`, '')).replace(/^(?:\.\.\/)+/, '');
      const paths = testsCalled(stemOf(posix.basename(end))).filter((path) => endsIn(path, end));
      const found = best(paths, (path) => nearness(path) + (path === end ? 0.5 : 0));
      if (found) return found;
    }
    // A class may lie in a module, or in another class, that the file is named for.
    const parts = group
      .replace(/[$+].*/, '')
      .split(/[.\\]/)
      .reverse();
    for (const [at, stem] of parts.entries()) {
      const paths = testsCalled(stem).filter((path) => NAMED_FOR_CLASS.test(path));
      const fit = (path: string): number => sharedLength(parts.slice(at), stemOf(path).split('/').reverse());
      if (paths.length > 0) return best(paths, (path) => fit(path) * 1000 + nearness(path));
    }
    return undefined;
  }
}
