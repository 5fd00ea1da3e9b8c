import { redactLines } from '@countersign/gates/redact';

const LONGEST_LINE = 2000;
/** No rule knows every secret, and these files are where people keep theirs. */
const DOTENV = /(?:^|\/)\.env(?:\.(?!.*(?:example|sample|template|dist)$)[^/]+)?$/;

const withoutValue = (line: string): string =>
  line.trim() === '' ? line : `${/^\s*(?:export )?[A-Z_][A-Z\d_]*=/.exec(line)?.[0] ?? ''}[REDACTED]`;

const cut = (line: string): string =>
  line.length > LONGEST_LINE
    ? `${line.slice(0, LONGEST_LINE).toWellFormed()} [… ${line.length - LONGEST_LINE} more characters]`
    : line;

/** A file's lines as they may be stored. It is redacted whole, since a hunk or a cut line may hold only part of a key. */
export const shownLines = (path: string, text: string): string[] =>
  redactLines(text).map((line) => cut(DOTENV.test(path) ? withoutValue(line) : line));
