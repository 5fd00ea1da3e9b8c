import type { Language } from '../language';
import { childIn, descendants, type SyntaxNode } from '../parse';
import { readCode } from '../tokens';
import { ancestry, type Definition, type Dialect } from './dialect';

export type Pick = (node: SyntaxNode) => boolean;

export interface NamedFunction extends Definition {
  name: string;
  head: string;
  /** Its body, without the named functions in it. */
  spelling: string;
}

export interface FunctionFile {
  dialect: Dialect;
  root: SyntaxNode;
  functions: NamedFunction[];
  /** A text that is equal for two nodes that do the same, leaving out named functions and whatever `omit` picks. */
  spell(node: SyntaxNode, omit?: Pick): string;
  /** The outermost steps under a node that have an effect. */
  stepsIn(node: SyntaxNode, omit?: Pick): SyntaxNode[];
}

export async function readFunctions(language: Language, dialect: Dialect, source: string): Promise<FunctionFile> {
  const code = await readCode(language, source);
  const definitions = descendants(code.root).flatMap((node): Definition[] => {
    const body = dialect.functions.test(node.type) && childIn(node, 'body');
    return body && dialect.nameOf(node) ? [{ node, body, source: code.text }] : [];
  });
  // A decorated definition is the statement that holds its function.
  const named = new Set(
    definitions.map(({ node }) => (node.parent?.type === 'decorated_definition' ? node.parent : node)),
  );

  const spell = (node: SyntaxNode, omit?: Pick): string =>
    code
      .tokensIn(node, (inner) => named.has(inner) || isLayout(inner) || !!omit?.(inner))
      .map(({ text }) => text)
      .filter((text, at, texts) => !isEmptyList(texts, at))
      .join('\0');

  const stepsIn = (node: SyntaxNode, omit?: Pick): SyntaxNode[] =>
    node.children.flatMap((child) => {
      if (named.has(child) || omit?.(child)) return [];
      if (!dialect.isStep(child)) return stepsIn(child, omit);
      return spell(child) ? [child] : [];
    });

  const functions = definitions
    .filter(({ node }) => !dialect.isTest?.(node))
    .map((definition) => ({
      ...definition,
      name: ancestry(definition.node)
        .flatMap((node) => dialect.nameOf(node) ?? [])
        .reverse()
        .join('.'),
      head: dialect
        .head(definition.node)
        .map((node) => spell(node))
        .join('\0'),
      spelling: spell(definition.body),
    }));
  return { dialect, root: code.root, functions, spell, stepsIn };
}

/** Go ends a statement with a line break or a semicolon, or with neither before a brace. */
const isLayout = ({ type, parent }: SyntaxNode): boolean =>
  type === '\n' || (type === ';' && parent?.type === 'statement_list');

/** Go's grammar gives an empty block no list of statements, so one whose statements were all left out must match that. */
const isEmptyList = (texts: string[], at: number): boolean =>
  [at, at - 1].some((start) => texts[start] === '<statement_list' && texts[start + 1] === '/>');
