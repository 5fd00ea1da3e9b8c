const LONE_NEGATION = /^! (?!.*(?:\|\||&&|[\\|]$))/;
/** The line before such a line ends a block or a condition, and so has a say. */
const CLOSES_BLOCK = /^\s*(?:(?:then|do|else|elif|fi|done|esac)\b|[})]|;;)/;

/**
 * The number of a line of a script that checks nothing, if there is one. Even under `set -e`, bash goes on after a
 * failed `! command`, so the step would pass on the very thing that the line looks for.
 */
export function ignoredLine(script: string): number | undefined {
  if (/<<|\$\?/.test(script)) return undefined;
  const lines = script
    .split('\n')
    .map((text, index) => ({ text: text.trimEnd(), number: index + 1 }))
    .filter(({ text }) => !/^\s*(?:#|$)/.test(text));
  const textAt = (at: number): string => lines[at]?.text ?? '';
  const isIgnored = (_: unknown, at: number): boolean =>
    LONE_NEGATION.test(textAt(at)) && !textAt(at - 1).endsWith('\\') && !CLOSES_BLOCK.test(textAt(at + 1));
  return lines.slice(0, -1).find(isIgnored)?.number;
}
