import type { Language } from '../language';
import { childIn, type SyntaxNode } from '../parse';
import { readCode } from '../tokens';
import { isWrapper, nameByPlace, returnerOf } from './anonymous';
import type { Definition, Dialect } from './dialect';

export type Pick = (node: SyntaxNode) => boolean;

export interface NamedFunction extends Definition {
  name: string;
  head: string;
  /** Its body, without the functions in it that have a name or that it returns. */
  spelling: string;
}

export interface FunctionFile {
  dialect: Dialect;
  root: SyntaxNode;
  functions: NamedFunction[];
  /** Whether the node is one of those functions, or a test, and so no part of the code around it. */
  isApart: Pick;
  /** A text that is equal for two nodes that do the same, leaving out what is apart and whatever `omit` picks. */
  spell(node: SyntaxNode, omit?: Pick): string;
  /** The outermost steps under a node that have an effect. */
  stepsIn(node: SyntaxNode, omit?: Pick): SyntaxNode[];
}

export async function readFunctions(language: Language, dialect: Dialect, source: string): Promise<FunctionFile> {
  const code = await readCode(language, source);
  const definitions: (Definition & { name: string })[] = [];
  const apart = new Set<SyntaxNode>();

  function collect(node: SyntaxNode, outer: string[], isInFunction: boolean): void {
    if (!node.named) return;
    if (dialect.isTest?.(node)) return void apart.add(node);
    const body = dialect.functions.test(node.type) ? childIn(node, 'body') : undefined;
    const returner = body && returnerOf(node, dialect);
    const isReturned = returner && definitions.some((each) => each.node === returner);
    const own = dialect.nameOf(node) ?? (isReturned ? '<returned>' : undefined);
    const isOpen = !body || (!own && isWrapper(node));
    const byPlace = own || isOpen || isInFunction ? undefined : nameByPlace(node, dialect);
    const names = byPlace ? [byPlace] : own ? [...outer, own] : outer;
    if (body && (own ?? byPlace)) {
      definitions.push({ node, body, source: code.text, name: names.join('.') });
      // A decorated definition is the statement that holds its function.
      apart.add(node.parent?.type === 'decorated_definition' ? node.parent : node);
    }
    for (const child of node.children) collect(child, names, isInFunction || !isOpen);
  }
  collect(code.root, [], false);

  const spell = (node: SyntaxNode, omit?: Pick): string =>
    code
      .tokensIn(node, (inner) => apart.has(inner) || isLayout(inner) || !!omit?.(inner))
      .map(({ text }) => text)
      .filter((text, at, texts) => !isEmptyList(texts, at))
      .join('\0');

  const stepsIn = (node: SyntaxNode, omit?: Pick): SyntaxNode[] =>
    (apart.has(node) ? [] : node.children).flatMap((child) => {
      if (apart.has(child) || omit?.(child)) return [];
      if (!dialect.isStep(child)) return stepsIn(child, omit);
      return spell(child) ? [child] : [];
    });

  const functions = definitions.map((definition) => ({
    ...definition,
    head: dialect
      .head(definition.node)
      .map((node) => spell(node))
      .join('\0'),
    spelling: spell(definition.body),
  }));
  return { dialect, root: code.root, functions, isApart: (node) => apart.has(node), spell, stepsIn };
}

/** Go ends a statement with a line break or a semicolon, or with neither before a brace. */
const isLayout = ({ type, parent }: SyntaxNode): boolean =>
  type === '\n' || (type === ';' && parent?.type === 'statement_list');

/** Go's grammar gives an empty block no list of statements, so one whose statements were all left out must match that. */
const isEmptyList = (texts: string[], at: number): boolean =>
  [at, at - 1].some((start) => texts[start] === '<statement_list' && texts[start + 1] === '/>');
