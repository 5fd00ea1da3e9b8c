import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Allowances } from '@countersign/contracts/repository';

const NAMES_SUGGESTED = 20;

type Accepted = NonNullable<Allowances['accept']>[number];

export interface WayToStand {
  /** When to choose it, as the end of a sentence. */
  when: string;
  stand: Allowances;
}

/** A maker chooses the names of files, and one called `**` would be accepted as a glob for every path. */
const isPlainPath = (path: string): boolean => !/[*?{\p{Cc}]|^!/u.test(path);
const isPlainTest = (test: string): boolean => !/\p{Cc}/u.test(test);

/** All of the names or none, since a part of them would not keep the next claim from being held. */
const allOrNone = (names: string[], isPlain: (name: string) => boolean): string[] =>
  names.length <= NAMES_SUGGESTED && names.every(isPlain) ? names : [];

/** The ways to make an approval of these disclosures count for the repository's later claims. */
export function waysToStand(disclosures: Disclosure[]): WayToStand[] {
  const known_failures: string[] = [];
  const accept: Accepted[] = [];
  const source: string[] = [];
  for (const { code, paths: all = [], tests = [] } of disclosures) {
    const paths = allOrNone(all, isPlainPath);
    if (code === 'old_failures' && tests.length > 0) known_failures.push(...allOrNone(tests, isPlainTest));
    else if (paths.length > 0) accept.push({ code: code as Accepted['code'], paths });
    if (code === 'tests_changed' && tests.length === 0) source.push(...paths);
  }
  return [
    {
      when: 'to let every later claim do the same in these tests or files, unasked',
      stand: { known_failures, accept },
    },
    { when: 'if those files are the product itself', stand: { source } },
  ].filter(({ stand }) => Object.values(stand).flat().length > 0);
}
