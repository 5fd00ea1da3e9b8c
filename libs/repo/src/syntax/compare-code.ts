import { languageOf } from './languages';
import { tokensOf } from './tokens';
import { isVersionNumber } from './version-number';

/** Dense code takes 700 bytes of memory a character, and a longer file is data or generated. */
export const longest = 300_000;

const declaresTypes = /\.(d\.[cm]?ts|pyi)$/;

/**
 * Says whether two versions of a file do the same at run time. They are the `same` when only comments, formatting and
 * types differ, and `versions` when version numbers differ too. An absent file is ''. Whatever cannot be told is
 * `different`, because a wrong `same` would verify a claim that changes code without a test.
 */
export async function compareCode(
  path: string,
  before: string,
  after: string,
): Promise<'same' | 'versions' | 'different'> {
  if (before === after || declaresTypes.test(path)) return 'same';
  const language = languageOf(path);
  if (!language || Math.max(before.length, after.length) > longest) return 'different';
  if ([before, after].some((text) => language.template?.test(text))) return 'different';
  if (shebangOf(before) !== shebangOf(after)) return 'different';

  const old = await tokensOf(language, before);
  const now = await tokensOf(language, after);
  if (old.length !== now.length) return 'different';
  const changed = old.flatMap((token, index) => (token.text === now[index]?.text ? [] : [token, now[index]]));
  if (!changed.length) return 'same';
  return changed.every((token) => token && isVersionNumber(token)) ? 'versions' : 'different';
}

/** The kernel reads this line byte for byte, carriage return included. */
const shebangOf = (text: string): string | undefined => /^#![^[][^\n]*/.exec(text)?.[0];
