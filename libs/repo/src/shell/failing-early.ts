import { descendants } from '../syntax/parse';
import { exemptStatements, hasSeveralLines, mayHaveExemptStatements } from './exempt-statements';
import { inserted, type Insertion, parseScript, type Script } from './parse-script';

/** It fails if the statement before it did. So `set -e` sees that failure, wherever `set -e` is in force. */
const AGAIN = '(exit $?)';

/**
 * As in CI, a script of several lines ends at the first that fails, and here that goes for `a && b` and `! a` too.
 * Bash would let the last line speak for all. No line is added, so that errors give the script's own line numbers.
 */
export async function failingEarly(script: string): Promise<string> {
  const parsed = mayHaveExemptStatements(script) && (await parseScript(script));
  const additions = parsed ? additionsTo(parsed) : [];
  if (parsed && additions.length > 0) return `set -e; ${inserted(parsed.text, additions)}`;
  return hasSeveralLines(script) ? `set -e; ${script}` : script;
}

function additionsTo({ root, text }: Script): Insertion[] {
  const tokens = descendants(root).filter(
    ({ children, type }) => !children.length && type !== 'comment' && type !== ';',
  );
  return exemptStatements(root).map(({ statement }) => {
    // Nothing may follow the end of a here-document on its line, so the addition goes before the next token if it can.
    const next = tokens.find(({ start }) => start >= statement.end)?.start ?? statement.end;
    const separated = /;|(?<!\\)\n/.test(text.slice(statement.end, next));
    return separated ? { at: next, added: `${AGAIN}; ` } : { at: statement.end, added: `; ${AGAIN}` };
  });
}
