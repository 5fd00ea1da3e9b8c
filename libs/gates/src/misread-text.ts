// A client that reads UTF-16 as UTF-8 or Latin-1 sends each ASCII letter with a NUL beside it, and the API stores a NUL
// as ␀. The bytes are gone by then, so the gates and redaction read such text through its NULs.

const NULS = /[\0␀]/g;
const INTERLEAVED = /(?:[^\0␀][\0␀]{1,3}){8}/;
const MISREAD_MARK = /^(?:\uFFFD\uFFFD|ÿþ|þÿ)/gm;

export const isNul = (character: string | undefined): boolean => character === '\0' || character === '␀';

/** A stray NUL is no sign of it, and may be all that parts two words. */
export const isMisread = (text: string): boolean =>
  (text.includes('\0') || text.includes('␀')) && INTERLEAVED.test(text);

export const withoutNuls = (text: string): string => text.replace(NULS, '');

/** The text as its writer meant it, as far as that was ASCII. Its lines keep their numbers. */
export const legible = (text: string): string => (isMisread(text) ? withoutNuls(text).replace(MISREAD_MARK, '') : text);

/** A symbol such as ✖ has no NUL in UTF-16, and arrives as two other characters. */
export const hasLostSymbols = (text: string): boolean => isMisread(text) && /[\0␀][^\0␀]{2}/.test(text);
