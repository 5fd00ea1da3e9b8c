import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';

export type Grammar =
  | 'bash'
  | 'c-sharp'
  | 'cpp'
  | 'css'
  | 'go'
  | 'java'
  | 'javascript'
  | 'php'
  | 'python'
  | 'ruby'
  | 'rust'
  | 'tsx'
  | 'typescript';

/** A node of a syntax tree as plain data, which no caller has to free. */
export interface SyntaxNode {
  /** The grammar's name for it, or `ERROR` for what does not parse and for what is missing. */
  type: string;
  /** Its role in its parent, such as `name` or `body`. */
  field: string | null;
  /** Keywords and punctuation are not named. */
  named: boolean;
  hasError: boolean;
  start: number;
  end: number;
  text: string;
  parent: SyntaxNode | undefined;
  children: SyntaxNode[];
}

/** Callers recurse over a tree, so whatever lies deeper than this counts as an error. */
const deepest = 800;

/** Recovery from errors can take quadratic time. The parser reports progress once in a hundred operations. */
const mostProgressReports = 50_000;

const require = createRequire(import.meta.url);
const languages = new Map<Grammar, Promise<TreeSitter.Language>>();
let runtime: Promise<typeof TreeSitter> | undefined;

export const parse = async (grammar: Grammar, source: string): Promise<SyntaxNode> =>
  (await parserFor(grammar))(source);

/** For callers that cannot wait for each text. */
export async function parserFor(grammar: Grammar): Promise<(source: string) => SyntaxNode> {
  const { Language, Parser } = await (runtime ??= loadRuntime());
  const loading =
    languages.get(grammar) ??
    Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`));
  languages.set(grammar, loading);
  const language = await loading;

  return (source) => {
    const parser = new Parser().setLanguage(language);
    let reports = 0;
    const tree = parser.parse(source, null, { progressCallback: () => ++reports > mostProgressReports });
    const cursor = tree?.walk();
    try {
      return cursor ? copy(cursor, source, undefined, 0) : unparsed(source);
    } finally {
      cursor?.delete();
      tree?.delete();
      parser.delete();
    }
  };
}

export const childIn = (node: SyntaxNode | undefined, field: string): SyntaxNode | undefined =>
  node?.children.find((child) => child.field === field);

export const hasChild = (node: SyntaxNode, type: string): boolean => node.children.some((child) => child.type === type);

/** The node and everything under it, in source order. */
export function descendants(node: SyntaxNode, found: SyntaxNode[] = []): SyntaxNode[] {
  found.push(node);
  for (const child of node.children) descendants(child, found);
  return found;
}

/** The nearest node above this one that is of one of the types. */
export function enclosing(node: SyntaxNode, types: RegExp): SyntaxNode | undefined {
  let above = node.parent;
  while (above && !types.test(above.type)) above = above.parent;
  return above;
}

async function loadRuntime(): Promise<typeof TreeSitter> {
  // V8 would otherwise spend 0.7 s optimising each grammar, and keep the process from exiting meanwhile.
  setFlagsFromString('--liftoff-only');
  const loaded = require('@vscode/tree-sitter-wasm') as typeof TreeSitter;
  await loaded.Parser.init();
  return loaded;
}

function copy(
  cursor: TreeSitter.TreeCursor,
  source: string,
  parent: SyntaxNode | undefined,
  depth: number,
): SyntaxNode {
  const { startIndex: start, endIndex: end } = cursor;
  const type = cursor.nodeIsMissing || depth > deepest ? 'ERROR' : cursor.nodeType;
  const node: SyntaxNode = {
    type,
    field: cursor.currentFieldName ?? null,
    named: cursor.nodeIsNamed,
    hasError: type === 'ERROR',
    start,
    end,
    text: source.slice(start, end),
    parent,
    children: [],
  };
  if (depth > deepest || !cursor.gotoFirstChild()) return node;
  do node.children.push(copy(cursor, source, node, depth + 1));
  while (cursor.gotoNextSibling());
  cursor.gotoParent();
  node.hasError ||= node.children.some((child) => child.hasError);
  return node;
}

const unparsed = (text: string): SyntaxNode => ({
  type: 'ERROR',
  field: null,
  named: true,
  hasError: true,
  start: 0,
  end: text.length,
  text,
  parent: undefined,
  children: [],
});
