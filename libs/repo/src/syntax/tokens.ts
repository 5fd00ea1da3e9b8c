import { parseScript } from '../shell/parse-script';
import type { Language, Reading } from './language';
import { parse, type SyntaxNode } from './parse';

export interface Token {
  text: string;
  /** The leaf that it spells. Tokens that only mark the tree's shape have none. */
  node?: SyntaxNode;
}

const comment = /^(line_|block_)?comment$/;

/** Every character of these counts, and grammars do not give each a node. */
const verbatim = /^(?!concatenated_string).*(string|heredoc|nowdoc|regex|char(acter)?_literal|subshell|comment|symbol)/;

/** Elsewhere the comma after a lone item can make a tuple of it. */
const plainList =
  /argument|parameter|^(array|list|set|object|dictionary|hash|literal_value|use_list|object_pattern)$|^(array|field|enum|initializer)_/;

export interface Code {
  /** Its offsets are those of `text`. */
  root: SyntaxNode;
  /** The source without the carriage returns and byte order mark that have no effect. */
  text: string;
  /** The tokens of one node, without those of the nodes under it that `omit` picks. */
  tokensIn(node: SyntaxNode, omit?: (node: SyntaxNode) => boolean): Token[];
}

/** A file's code as a flat list, which is equal for two files that differ only in what has no effect. */
export async function tokensOf(language: Language, source: string): Promise<Token[]> {
  const code = await readCode(language, source);
  return code.tokensIn(code.root);
}

export async function readCode(language: Language, source: string): Promise<Code> {
  const plain = language.lineEndsCount ? source : `${source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')}\n`;
  const { root, text } =
    language.grammar === 'bash'
      ? await parseScript(plain)
      : { root: await parse(language.grammar, plain), text: plain };
  const reading: Reading = language.read?.(root) ?? {};
  let tokens: Token[] = [];
  let omitted: ((node: SyntaxNode) => boolean) | undefined;

  const isInert = (node: SyntaxNode): boolean =>
    comment.test(node.type)
      ? !language.directive?.test(node.text) && reading.spell?.(node) === undefined
      : !node.hasError && !!(reading.inert?.(node) || omitted?.(node));

  function add(node: SyntaxNode): void {
    const inner = node.hasError ? undefined : reading.unwrap?.(node);
    const spelt = node.hasError ? undefined : reading.spell?.(node);
    if (node.type === 'ERROR') tokens.push({ text: `error ${node.text}` });
    else if (inner) add(inner);
    else if (spelt !== undefined) tokens.push({ text: spelt, node });
    else if (node !== root && (!node.children.length || verbatim.test(node.type)))
      tokens.push({ text: node.text, node });
    else {
      // A type or a modifier gives some nodes another name, and whatever of it counts is a token of its own.
      tokens.push({
        text: `<${node.type.replace(/^(typed|abstract)_/, '').replace(/^optional(?=_parameter)/, 'required')}`,
      });
      addChildren(node);
      tokens.push({ text: '/>' });
    }
  }

  function addChildren(parent: SyntaxNode): void {
    const jsx = parent.type === 'jsx_element';
    const children = parent.children.filter(({ type }) => type !== 'jsx_text');
    const kept = new Set(
      withoutTrailingComma(children.filter((child, index) => !isInert(child) || besideError(children, index, text))),
    );
    let from = parent.start;
    for (const child of children) {
      const gap = text.slice(from, child.start);
      const between = jsx ? jsxText(gap) : gap.replace(/\\\n|[ \t\n]/g, '');
      if (between) tokens.push({ text: `between ${between}` });
      if (language.spacingCounts && !gap && child !== children[0] && parent !== root) tokens.push({ text: 'joined' });
      // The parts of `for (;a;)` are told apart only by their roles.
      if (parent.type === 'for_statement' && kept.has(child)) tokens.push({ text: `as ${child.field}` });
      if (kept.has(child)) add(child);
      from = child.end;
    }
    const rest = text.slice(from, parent.end).trim();
    if (rest) tokens.push({ text: `between ${rest}` });
  }

  function tokensIn(node: SyntaxNode, omit?: (node: SyntaxNode) => boolean): Token[] {
    [tokens, omitted] = [[], omit];
    if (node === root || !isInert(node)) add(node);
    return tokens;
  }

  return { root, text, tokensIn };
}

/** What shares a line with an error may be misread too, so it is never left out. */
function besideError(siblings: SyntaxNode[], index: number, text: string): boolean {
  const touch = (left?: SyntaxNode, right?: SyntaxNode): boolean =>
    !!left && !!right && [left.type, right.type].includes('ERROR') && !text.slice(left.end, right.start).includes('\n');
  return touch(siblings[index - 1], siblings[index]) || touch(siblings[index], siblings[index + 1]);
}

function withoutTrailingComma(nodes: SyntaxNode[]): SyntaxNode[] {
  const at = nodes.length - (/^[)\]}]$/.test(nodes.at(-1)?.type ?? '') ? 2 : 1);
  const comma = nodes[at];
  if (comma?.type !== ',' || !nodes[at - 1]?.named) return nodes;
  const list = comma.parent?.type ?? '';
  const several = nodes.filter(({ type }) => type === ',').length > 1;
  return several || plainList.test(list) ? nodes.toSpliced(at, 1) : nodes;
}

/** JSX drops the white space around a line break, and joins lines of text with one space. */
const jsxText = (text: string): string =>
  text.replace(/^[ \t]*\n[ \t\n]*|[ \t]*\n[ \t\n]*$/g, '').replace(/[ \t]*\n[ \t\n]*/g, ' ');
