import { RE2JS } from 're2js';

const PARTS = /(?<=^|\/)\*\*\/|\*+|\?|\[[!^]?(?:\w-\w|[\w.])+\]|\{[^{}]*,[^{}]*\}|[^]/gu;

function translate(part: string): string {
  if (part === '**/') return '(?:.*/)?';
  if (part[0] === '*') return '[^/]*';
  if (part === '?') return '[^/]';
  if (part.length > 2 && part[0] === '{') return `(?:${part.slice(1, -1).split(',').map(globToRegex).join('|')})`;
  if (part.length > 2 && part[0] === '[' && isOrdered(part)) return part.replace(/^\[[!^]/, '[^/');
  return RE2JS.quote(part);
}

const isOrdered = (range: string): boolean =>
  [...range.matchAll(/(\w)-(\w)/g)].every(([, from = '', to = '']) => from <= to);

const globToRegex = (glob: string): string => glob.replace(PARTS, translate);

/**
 * Whether a path, or a folder that it lies in, matches one of the globs: `*`, `**`, `?`, `[a-z]` and `{a,b}`.
 * A maker can write a glob, and the usual matchers take exponential time on `*a*a*a*a*b`. RE2 takes linear time.
 */
function globMatcher(globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const pattern = RE2JS.compile(`(?:${globs.map(globToRegex).join('|')})(?:/.*)?`, RE2JS.DOTALL);
  return (path) => pattern.matches(path);
}

/** Matches a path against files, folders and globs. A folder covers everything in it, dotfiles included. */
export function pathMatcher(patterns: string[]): (path: string) => boolean {
  const plain = patterns.map((pattern) =>
    pattern
      .replace(/^\.?\//, '')
      .replace(/\/$/, '')
      .replace(/^\.?$/, '**'),
  );
  const globs = globMatcher(plain.filter((pattern) => /[*?[{]/.test(pattern)));
  return (path) => plain.some((pattern) => path === pattern || path.startsWith(`${pattern}/`)) || globs(path);
}
