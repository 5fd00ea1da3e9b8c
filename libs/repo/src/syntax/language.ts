import type { Grammar, SyntaxNode } from './parse';

/** How the parts of one file are read when two versions of it are compared. */
export interface Reading {
  /** Whether the node has no effect at run time. */
  inert?(node: SyntaxNode): boolean;
  /** The node that stands for this one, such as the value inside a cast. */
  unwrap?(node: SyntaxNode): SyntaxNode | undefined;
  /** One spelling for all the ways to write the node, such as a string in either kind of quotes. */
  spell?(node: SyntaxNode): string | undefined;
}

export interface Language {
  grammar: Grammar;
  /** Whether the grammar leaves some meaning in the spaces, so that `a -b` and `a - b` must be told apart. */
  spacingCounts?: boolean;
  /** Whether a carriage return or a byte order mark reaches the running program. */
  lineEndsCount?: boolean;
  /** A file that matches prints its own white space, so any change to it counts. */
  template?: RegExp;
  /** The comments that a compiler, a bundler or a runner obeys. */
  directive?: RegExp;
  read?(root: SyntaxNode): Reading;
}

/** The one expression between a pair of parentheses. */
export function insideParentheses(node: SyntaxNode): SyntaxNode | undefined {
  const inside = node.children.filter(({ named, type }) => named && type !== 'comment');
  return node.type === 'parenthesized_expression' && inside.length === 1 ? inside[0] : undefined;
}

export const withoutEscapedQuotes = (text: string): string =>
  text.replace(/\\(.)/gs, (escape, char: string) => (char === '"' || char === "'" ? char : escape));

/** The names in a tree, apart from its imports: those that the running program uses, and those in inert parts. */
export function namesIn(root: SyntaxNode, inert: (node: SyntaxNode) => boolean): Record<'used' | 'typed', Set<string>> {
  const names = { used: new Set<string>(), typed: new Set<string>() };
  const visit = (node: SyntaxNode, erased: boolean): void => {
    if (/^(future_)?import_(from_)?statement$/.test(node.type)) return;
    const gone = erased || inert(node);
    if (node.type.includes('identifier')) names[gone ? 'typed' : 'used'].add(node.text);
    for (const child of node.children) visit(child, gone);
  };
  visit(root, false);
  return names;
}
