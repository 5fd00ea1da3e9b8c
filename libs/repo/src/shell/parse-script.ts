import { descendants, parserFor, type SyntaxNode } from '../syntax/parse';

export interface Script {
  /** The text that the tree's positions refer to. It means the same as the one given, on the same lines. */
  text: string;
  root: SyntaxNode;
}

export interface Insertion {
  at: number;
  added: string;
}

const MOST_PASSES = 10;

export const parseScript = async (text: string): Promise<Script> => (await scriptParser())(text);

/**
 * The grammar sometimes reads the next line as more arguments, as it does after a pipeline of three commands.
 * No command goes on past a bare line break, so such a line gets a semicolon and the script is parsed again.
 */
export async function scriptParser(): Promise<(text: string) => Script> {
  const parse = await parserFor('bash');
  return (text) => {
    for (let pass = 1; ; pass++) {
      const root = parse(text);
      const missed = descendants(root).flatMap((node) => [...missedLineEnds(node, text), ...plainEquals(node, text)]);
      if (missed.length === 0 || pass === MOST_PASSES) return { text, root };
      text = inserted(text, missed);
    }
  };
}

export const inserted = (text: string, insertions: Insertion[]): string =>
  insertions
    .toSorted((a, b) => b.at - a.at)
    .reduce((sofar, { at, added }) => sofar.slice(0, at) + added + sofar.slice(at), text);

/** Only the first counts, since what follows it may have been misread. */
function missedLineEnds(node: SyntaxNode, text: string): Insertion[] {
  if (!/^(command|concatenation|(declaration|unset)_command|file_redirect|redirected_statement)$/.test(node.type))
    return [];
  const words = node.children.filter(({ type }) => type !== 'comment');
  const last = words.find(({ end, type }, index) => {
    const next = words[index + 1];
    const between = next ? text.slice(end, next.start + 1) : '';
    return type !== 'ERROR' && /^(?:[ \t]|\\\n)*(?:#.*)?\n/.test(between);
  });
  return last ? [{ at: last.end, added: ';' }] : [];
}

/** The grammar also wants a pattern after the last `==` of `echo == Tests ==`, unless that word is partly quoted. */
function plainEquals({ type, start }: SyntaxNode, text: string): Insertion[] {
  if (type !== '==') return [];
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  return /\b(echo|printf) [^;&|([]*(?<= )$/.test(before) ? [{ at: start, added: "''" }] : [];
}
