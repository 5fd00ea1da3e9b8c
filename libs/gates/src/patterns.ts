/** One pattern that matches any of several. Their own flags are dropped. */
export const anyOf = (patterns: (RegExp | string)[], flags = ''): RegExp =>
  new RegExp(
    patterns.map((pattern) => `(?:${typeof pattern === 'string' ? pattern : pattern.source})`).join('|'),
    flags,
  );

/** Any of these phrases as whole words, in any case, for use with `matchAll`. */
export const phrases = (...patterns: string[]): RegExp => new RegExp(String.raw`\b(?:${patterns.join('|')})\b`, 'gi');
