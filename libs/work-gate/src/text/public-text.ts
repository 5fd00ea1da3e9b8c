import { stripVTControlCharacters } from 'node:util';
import { redact } from '@countersign/gates/redact';

const LOCAL_PATH =
  /(?<![\w.:/~-])(?:(?:file:\/\/)?\/(?:home|Users|root|tmp|var|private|mnt|opt|srv|usr|etc|workspaces?)\/|~\/|[A-Za-z]:[\\/])[^\s"'`]*/g;
const LONG_WORD = /[\w+=-]{32,}/g;

/** Commit ids and digests have no capitals, and long file names have few digits. */
const looksRandom = (word: string): boolean =>
  /[A-Z]/.test(word) && /[a-z]/.test(word) && /\d\D+\d\D+\d/.test(word.slice(0, 200));

/** One short line with no secret, token-shaped value, local path or control character. */
export function publicText(text: string, length = 200): string {
  const [line = ''] = redact(stripVTControlCharacters(text)).trim().split('\n', 1);
  const clean = line
    .replace(LOCAL_PATH, '[PATH]')
    .replace(LONG_WORD, (word) => (looksRandom(word) ? '[REDACTED]' : word))
    .replace(/\p{Cc}/gu, ' ')
    .trim();
  return (clean.length > length ? `${clean.slice(0, length)}…` : clean).toWellFormed();
}

export const holdsSecret = (text: string): boolean => redact(text) !== text;

export const quoted = (text: string): string => `"${publicText(text, 120)}"`;
