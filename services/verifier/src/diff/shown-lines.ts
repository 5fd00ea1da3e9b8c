import { redactLines } from '@countersign/gates/redact';

const LONGEST_LINE = 2000;
/** No rule knows every secret, and these files are where people keep theirs. */
const DOTENV = /(?:^|\/)\.env\.[^/]+$|\.env$/;
const EXAMPLE = /(?:example|sample|template|dist)(?:\.env)?$/;

const isDotenv = (path: string): boolean => DOTENV.test(path) && !EXAMPLE.test(path);

const withoutValue = (line: string): string =>
  line.trim() === '' ? line : `${/^\s*(?:export )?[A-Z_][A-Z\d_]*=/.exec(line)?.[0] ?? ''}[REDACTED]`;

const cut = (line: string): string =>
  line.length > LONGEST_LINE
    ? `${line.slice(0, LONGEST_LINE).toWellFormed()} [… ${line.length - LONGEST_LINE} more characters]`
    : line;

/**
 * A file's lines as they may be stored. It is redacted whole, since a hunk or a cut line may hold only part of a key.
 * `paths` are its old name and its new, since a renamed file keeps its values.
 */
export function shownLines(paths: string[], text: string): string[] {
  const lines = redactLines(text);
  return (paths.some(isDotenv) ? lines.map(withoutValue) : lines).map(cut);
}
