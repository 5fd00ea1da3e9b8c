import type { SyntaxNode } from '../syntax/parse';

const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** The words that these nodes spell, without quotes and escapes. Expansions stay as they are written. */
export function wordsOf(nodes: SyntaxNode[]): string[] {
  const words: string[] = [];
  let previous: SyntaxNode | undefined;
  for (const node of nodes.flatMap(operands)) {
    const continues = previous?.end === node.start;
    words.push((continues ? words.pop() : '') + unquoted(node));
    previous = node;
  }
  return words;
}

/** The grammar reads the arguments of `[` as an expression, and bash reads them as words. */
const operands = (node: SyntaxNode): SyntaxNode[] =>
  node.type.endsWith('_expression') ? node.children.flatMap(operands) : [node];

function unquoted(node: SyntaxNode): string {
  switch (node.type) {
    case 'command_name':
    case 'concatenation':
    case 'variable_assignment':
      return node.children.map(unquoted).join('');
    case 'word':
      return node.text.replace(/\\(.)/gs, (_, char: string) => (char === '\n' ? '' : char));
    case 'raw_string':
      return node.text.slice(1, -1);
    case 'ansi_c_string':
      return node.text.slice(2, -1).replace(/\\([nrt\\'"])/g, (_, char: string) => escapes[char] ?? char);
    case 'string':
      return doubleQuoted(node);
    default:
      return node.text;
  }
}

function doubleQuoted({ children, start, end, text }: SyntaxNode): string {
  const literal = (from: number, to: number): string =>
    text.slice(from - start, to - start).replace(/\\([$`"\\])|\\\n/g, '$1');
  let word = '';
  let from = start + 1;
  for (const expansion of children.filter(({ named, type }) => named && type !== 'string_content')) {
    word += literal(from, expansion.start) + expansion.text;
    from = expansion.end;
  }
  return word + literal(from, end - 1);
}
