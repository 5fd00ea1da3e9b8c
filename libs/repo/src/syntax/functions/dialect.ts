import type { SyntaxNode } from '../parse';
import type { Splice } from './splice';
import type { Shape } from './spot';

export const reached = 'COUNTERSIGN_REACHED';

/** No test is likely to expect these. The number fits in sixteen bits with a sign. */
export const unlikely = { number: '29873', string: '"countersign"' };

export interface Definition {
  node: SyntaxNode;
  body: SyntaxNode;
  /** The whole file. */
  source: string;
}

/** The compilers and `go vet` take neither for a reason to call code unreachable, and both have the same characters. */
export const comparisons = { on: '0 < 1', off: '1 < 0' };

/** A way to leave a function, written for either kind of body. */
export interface Exit {
  statement: string;
  expression: string;
}

export interface Constant extends Exit {
  /** What it returns, as a person would write it. It is '' where that is nothing. */
  value: string;
  /** The body that would do the same, for a message. */
  shown: string;
  /** Whether the compiler would object to leaving there. */
  breaksTypes?: boolean;
  /** What it needs elsewhere in the file. */
  imports?: Splice;
}

/** How one language writes functions, and how to break them so that they still compile. */
export interface Dialect {
  /** The types of the nodes that can be functions. */
  functions: RegExp;
  /** The name of a function, or of a class or the like that qualifies the functions in it. */
  nameOf(node: SyntaxNode): string | undefined;
  /** The name that a node outside functions declares. It is '' for an import, an export or a group of declarations. */
  declares(node: SyntaxNode): string | undefined;
  /** Whether the node is a statement, or a clause such as a `case` that holds statements. */
  isStep(node: SyntaxNode): boolean;
  /** Whether a step has no code of its own to reach, as a `try`, an `else` or a bare declaration has none. */
  isCodeless(step: SyntaxNode): boolean;
  /** What a caller can notice of the function's head, apart from its types. */
  head(node: SyntaxNode): SyntaxNode[];
  /** What a body relies on its head for. A head that provides all of another's can take that one's body. */
  provides(node: SyntaxNode): string[];
  /** The scope in which an identifier declares its name, if it does. Absent where a compiler checks names. */
  scopeOf?(identifier: SyntaxNode): SyntaxNode | undefined;
  returnsNothing(definition: Definition): boolean;
  /** Matches the start of a statement that only logs. */
  logging: RegExp;
  isAbstract?(node: SyntaxNode): boolean;
  /** Whether the node and all that it holds are tests. */
  isTest?(node: SyntaxNode): boolean;
  /** Conditions that always and never hold. */
  guard: { on: string; off: string };
  not: string;
  fail: Exit;
  /** Leaves, if the guard holds, on reaching a function's body or a step. Nothing can stand before most clauses. */
  leaveAt(place: SyntaxNode, exit: Exit, guard: string, source: string): Splice[] | undefined;
  putBack(now: Definition, old: Definition, guard: string): Splice[] | undefined;
  constants(definition: Definition, seen: Shape[]): Constant[];
  /** Turns off a file's check of types, where code can run without it. */
  uncheck?(source: string): Splice[];
  /** Keeps a statement from running. */
  remove(step: SyntaxNode): Splice[];
}

export const isComment = ({ type }: SyntaxNode): boolean => type.endsWith('comment');

export const partsOf = (node: SyntaxNode | undefined): SyntaxNode[] =>
  node?.children.filter((child) => child.named && !isComment(child)) ?? [];

export const ancestry = (node: SyntaxNode | undefined): SyntaxNode[] => (node ? [node, ...ancestry(node.parent)] : []);

/** Everything under a node, but for what is under the nodes that `closed` picks. */
export const within = (node: SyntaxNode, closed: (node: SyntaxNode) => boolean): SyntaxNode[] =>
  node.children.flatMap((child) => (closed(child) ? [child] : [child, ...within(child, closed)]));

export const isBlock = ({ type }: SyntaxNode): boolean => /^(statement_)?block$/.test(type);

export const isCall = ({ type }: SyntaxNode): boolean => /^(call|(call|new)_expression|macro_invocation)$/.test(type);

const scope =
  /^(\w*function(_(declaration|expression|definition|item))?|method_definition|lambda|func_literal|closure_expression)$/;

/** What lies in a function's body and not in a function under it. */
export const ownNodes = (body: SyntaxNode): SyntaxNode[] => within(body, ({ type }) => scope.test(type));

/** The expressions that a body returns, in the languages whose blocks have no value. */
export const returnedBy = (body: SyntaxNode): SyntaxNode[] =>
  isBlock(body)
    ? ownNodes(body).flatMap((node) =>
        node.type === 'return_statement' ? partsOf(node).filter(({ type }) => type !== 'none') : [],
      )
    : [body];

export const isAttribute = ({ type }: SyntaxNode): boolean => type === 'attribute_item' || type === 'decorator';

/** Grammars put attributes, and most decorators, beside the item that they are for. The nearest comes first. */
export function attributesOf(node: SyntaxNode): SyntaxNode[] {
  const siblings = node.parent?.children ?? [];
  const found: SyntaxNode[] = [];
  for (let at = siblings.indexOf(node) - 1, sibling = siblings[at]; sibling; sibling = siblings[--at]) {
    if (isAttribute(sibling)) found.push(sibling);
    else if (sibling.named && !isComment(sibling)) break;
  }
  return found;
}
