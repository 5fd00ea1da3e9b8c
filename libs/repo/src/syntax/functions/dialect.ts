import type { SyntaxNode } from '../parse';
import type { Splice } from './splice';

export const reached = 'COUNTERSIGN_REACHED';

/** No test is likely to expect these. The number fits in sixteen bits with a sign. */
export const unlikely = { number: '29873', string: '"countersign"' };

export interface Definition {
  node: SyntaxNode;
  body: SyntaxNode;
  /** The whole file. */
  source: string;
}

export type Constant = Splice & { shown: string };

/** How one language writes functions, and how to break them so that they still compile. */
export interface Dialect {
  /** The types of the nodes that can be functions. */
  functions: RegExp;
  /** The name of a function, or of a class or the like that qualifies the functions in it. */
  nameOf(node: SyntaxNode): string | undefined;
  /** Whether the node is a statement, or a clause such as a `case` that holds statements. */
  isStep(node: SyntaxNode): boolean;
  /** What a caller can notice of the function's head, apart from its types. */
  head(node: SyntaxNode): SyntaxNode[];
  /** What a body relies on its head for. A head that provides all of another's can take that one's body. */
  provides(node: SyntaxNode): string[];
  returnsNothing(definition: Definition): boolean;
  /** Matches the start of a statement that only logs. */
  logging: RegExp;
  isAbstract?(node: SyntaxNode): boolean;
  isTest?(node: SyntaxNode): boolean;
  trap(definition: Definition): Splice;
  /** Nothing can stand before most clauses, and then the first step in the clause is trapped. */
  trapBefore(step: SyntaxNode, source: string): Splice | undefined;
  putBack(now: Definition, old: Definition): Splice | undefined;
  constants(definition: Definition): Constant[];
}

export const isComment = ({ type }: SyntaxNode): boolean => type.endsWith('comment');

export const partsOf = (node: SyntaxNode | undefined): SyntaxNode[] =>
  node?.children.filter((child) => child.named && !isComment(child)) ?? [];

export const ancestry = (node: SyntaxNode | undefined): SyntaxNode[] => (node ? [node, ...ancestry(node.parent)] : []);

/** Everything under a node, but for what is under the nodes that `closed` picks. */
export const within = (node: SyntaxNode, closed: (node: SyntaxNode) => boolean): SyntaxNode[] =>
  node.children.flatMap((child) => (closed(child) ? [child] : [child, ...within(child, closed)]));

/** Rust's grammar puts attributes beside the item that they are for. The nearest comes first. */
export function attributesOf(node: SyntaxNode): SyntaxNode[] {
  const siblings = node.parent?.children ?? [];
  const found: SyntaxNode[] = [];
  for (let at = siblings.indexOf(node) - 1, sibling = siblings[at]; sibling; sibling = siblings[--at]) {
    if (sibling.type === 'attribute_item') found.push(sibling);
    else if (!isComment(sibling)) break;
  }
  return found;
}
