import { posix } from 'node:path';
import type { Scope } from '@countersign/contracts/finding';
import { pathMatcher } from '@countersign/repo/paths/glob';
import { entriesOf } from './findings';
import { contentWords, saysNone } from './text/meaning';

/** Git quotes a path with unusual characters, and writes each of their bytes in octal. */
const fromGit = (escaped: string): string =>
  escaped.replace(/(?:\\[0-3][0-7]{2})+/g, (run) =>
    Buffer.from(
      run
        .split('\\')
        .slice(1)
        .map((byte) => parseInt(byte, 8)),
    ).toString(),
  );

/** Without the bullet and the quotes of the list that it was pasted from. */
const unlisted = (entry: string): string =>
  entry
    .trim()
    .replace(/^[-*] +/, '')
    .replace(/^`(.+)`$/, '$1')
    .replace(/^"(.+)"$/, (_, path: string) => fromGit(path));

/** With forward slashes and without `.` or `..` steps, so that `src/../.env` is not taken for a file in `src`. */
export const cleanPath = (path: string): string =>
  posix.normalize(unlisted(path).replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');

const leavesRepository = (path: string): boolean => /^(?:\/|~\/|\.\.(?:\/|$)|[A-Za-z]:\/)/.test(path);

export const isWholeRepository = (path: string): boolean => /^[./*]+$/.test(path);

export const pathsOf = (entries: string[] | undefined): string[] =>
  entriesOf(entries)
    .filter((entry) => !saysNone(entry))
    .map(cleanPath);

/** A directory's name need not mean anything: `www`, `todo`. */
const PLAIN_NAME = /^(?!tb[acd]$|unknown$)[a-z]{3,}$/;

/** False of a list with nothing in it but "TBD" and the like. */
export const namesAPlace = (entries: string[] | undefined): boolean =>
  pathsOf(entries).some(
    (path) => path === '.' || /\*|\w[./]\w/.test(path) || PLAIN_NAME.test(path) || contentWords(path).size > 0,
  );

/** Whether patterns cover a file, or a directory or glob taken as a whole. */
export function covers(patterns: string[]): (path: string) => boolean {
  const matches = pathMatcher(patterns.map((pattern) => pattern.normalize()));
  return (path) => !leavesRepository(path) && matches(path.normalize());
}

export function insideScopes(scopes: (Scope | undefined)[]): (path: string) => boolean {
  const limits = scopes.map((scope) => ({
    allows: covers(scope?.allow ?? ['**']),
    forbids: covers(scope?.forbid ?? []),
  }));
  return (path) => limits.every(({ allows, forbids }) => allows(path) && !forbids(path));
}
