import { descendants, enclosing, type SyntaxNode } from '../parse';
import { type Constant, within } from './dialect';
import { unobserved, type Version } from './exemption';
import { type Mutation, mutations } from './mutations';
import type { Splice } from './splice';
import { isUntested } from './untested';

/** `was` and `shown` are short, for "`a < b` changed to `a <= b`". `shown` is '' for a removal. */
export interface Mutant {
  splices: Splice[];
  was: string;
  shown: string;
}

const bare = ({ text }: SyntaxNode): string => text.replace(/\s+/g, '');
const firstWord = ({ text }: SyntaxNode): string => /^\w*/.exec(text)?.[0] ?? '';

/** Gives the most telling mutant of a statement of the function. `olds` are the base's statements in its place. */
export function mutantsOf({
  file,
  definition,
}: Version): (statement: SyntaxNode, olds: SyntaxNode[]) => Mutant | undefined {
  const { dialect } = file;
  const omit = unobserved(dialect);
  const isClosed = (node: SyntaxNode): boolean =>
    dialect.isStep(node) || file.isApart(node) || omit(node) || isUntested(node);
  const partsIn = (statement: SyntaxNode): SyntaxNode[] => [
    statement,
    ...within(statement, isClosed).filter((node) => !isClosed(node)),
  ];
  const identifiers = descendants(definition.node).filter(({ type }) => type === 'identifier');
  const firsts = new Map(identifiers.reverse().map((node) => [node.text, node]));
  let constants: Constant[] | undefined;
  const known = new Map<SyntaxNode[], Map<string, Set<string>>>();

  /** The parts of the base's statements that begin as this one does, of which it is likely an edit. */
  function earlierParts(statement: SyntaxNode, olds: SyntaxNode[]): Set<string> | undefined {
    if (!known.has(olds)) {
      const byWord = new Map(olds.map((old) => [firstWord(old), new Set<string>()]));
      for (const old of olds) for (const part of partsIn(old)) byWord.get(firstWord(old))?.add(bare(part));
      known.set(olds, byWord);
    }
    const word = statement === definition.body && olds[0] ? firstWord(olds[0]) : firstWord(statement);
    return known.get(olds)?.get(word);
  }

  return (statement, olds) => {
    const onlyLogs = file.stepsIn(statement).length > 0 && !file.stepsIn(statement, omit).length;
    if (onlyLogs || file.isApart(statement) || isUntested(statement)) return undefined;
    const parts = partsIn(statement);
    const isOwn = enclosing(statement, dialect.functions) === definition.node;
    const context = {
      dialect,
      definition,
      statement,
      parts,
      isSimple: !file.stepsIn(statement).length,
      firstMention: (name: string) => firsts.get(name),
      constants: () => (isOwn ? (constants ??= dialect.constants(definition, [])) : []),
    };
    const found = mutations.flatMap((mutate) => parts.flatMap((node) => mutate(node, context) ?? []));
    const earlier = earlierParts(statement, olds);
    const isNew = (node: SyntaxNode | undefined): boolean => !!earlier && !!node && !earlier.has(bare(node));
    const best: Mutation | undefined =
      found.find(({ token }) => isNew(token)) ?? found.find(({ node }) => isNew(node)) ?? found[0];
    // A changed condition no longer narrows types as the code after it needs.
    const unchecked = dialect.uncheck?.(definition.source) ?? [];
    return best && { splices: [...best.splices, ...unchecked], was: best.was, shown: best.shown };
  };
}
