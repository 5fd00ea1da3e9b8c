import type { SyntaxNode } from '../parse';
import { type ChangedStep, changedSteps, isClause, ownLine } from './changed-steps';
import { ancestry, isBlock, isComment, within } from './dialect';
import { unobserved, type Version } from './exemption';
import { type Mutant, mutantsOf } from './mutants';
import { isForOtherPlatform } from './other-platform';
import type { Positions } from './positions';
import type { FunctionFile, Pick } from './read-functions';
import type { Splice } from './splice';
import type { Spot } from './spot';

export interface Statement {
  spot: Spot;
  /** Its own lines, without those of the statements in it. */
  lines: number[];
  /** The one finer mutant. A statement that only marks a change, or that the base has too, has none. */
  mutant?: Mutant;
}

/** The statements that have code of their own, from a step or a body downwards. */
function statementsIn(file: FunctionFile, node: SyntaxNode, omit: Pick): SyntaxNode[] {
  const inner = file.stepsIn(node, omit).flatMap((step) => statementsIn(file, step, omit));
  return isBlock(node) || file.dialect.isCodeless(node) ? inner : [node, ...inner];
}

export function entryOf({ file, definition: { body } }: Version): SyntaxNode | undefined {
  return isBlock(body) ? statementsIn(file, body, isForOtherPlatform)[0] : body;
}

function differences(now: Version, old: Version | undefined): ChangedStep[] {
  const { file, definition } = now;
  const outsideSteps = (side: Version): string =>
    side.file.spell(side.definition.body, (inner) => file.dialect.isStep(inner));
  if (!old || outsideSteps(old) !== outsideSteps(now))
    return [{ node: definition.body, replaces: old ? [old.definition.body] : [] }];
  return changedSteps(
    { file: old.file, node: old.definition.body },
    { file, node: definition.body },
    unobserved(file.dialect),
  );
}

/** The places of which one is reached exactly when a function's change is. Each is its body, or has a statement. */
export function changesIn(now: Version, old: Version | undefined): ChangedStep[] {
  const { file } = now;
  const { body } = now.definition;
  const omit = unobserved(file.dialect);
  const hasCode = (node: SyntaxNode): boolean => node === body || statementsIn(file, node, omit).length > 0;

  function markFor(node: SyntaxNode): SyntaxNode {
    if (hasCode(node) || !node.parent) return node;
    const next = file.stepsIn(node.parent, omit).find((step) => step.start > node.start && hasCode(step));
    if (next && !isClause(node) && !isClause(next)) return next;
    return markFor(ancestry(node.parent).find((above) => above === body || file.dialect.isStep(above)) ?? body);
  }

  const found = differences(now, old);
  // A bare declaration or an empty clause is marked by its neighbour, which must not stand in for a change that has code.
  const telling = found.filter(({ node, replaces }) => !replaces || hasCode(node));
  const changes = (telling.length ? telling : found).map((change) =>
    hasCode(change.node) ? change : { node: markFor(change.node) },
  );
  return changes.length ? changes : [{ node: body }];
}

export function trapsAt(changes: ChangedStep[], { file, definition }: Version, guard: string): Splice[] {
  const { dialect } = file;
  const omit = unobserved(dialect);
  const trapAt = (place: SyntaxNode | undefined): Splice[] | undefined =>
    place &&
    (dialect.leaveAt(place, dialect.fail, guard, definition.source) ??
      trapAt(file.stepsIn(place, omit).find((step) => statementsIn(file, step, omit).length)));
  return [...new Set(changes.map(({ node }) => node))].flatMap((node) => trapAt(node) ?? []);
}

function linesOf(file: FunctionFile, node: SyntaxNode, positions: Positions): number[] {
  const isOthers = (inner: SyntaxNode): boolean =>
    file.dialect.isStep(inner) || file.isApart(inner) || isComment(inner);
  const lines = new Set([positions.lineAt(node.start)]);
  if (file.isApart(node)) return [...lines];
  for (const leaf of within(node, isOthers).filter(
    (inner) => inner.named && !inner.children.length && !isOthers(inner),
  ))
    for (let line = positions.lineAt(leaf.start); line <= positions.lineAt(leaf.end - 1); line++) lines.add(line);
  return [...lines];
}

export function statementsAt(
  changes: ChangedStep[],
  now: Version,
  base: FunctionFile,
  positions: Positions,
): Statement[] {
  const { file } = now;
  const omit = unobserved(file.dialect);
  const mutantOf = mutantsOf(now);

  // Each statement that may be mutated has the base's statements in whose place it stands.
  const found = new Map<SyntaxNode, SyntaxNode[] | undefined>();
  const known = new Map<SyntaxNode[], { olds: SyntaxNode[]; lines: Set<string> }>();
  for (const { node, replaces } of changes) {
    const statements = statementsIn(file, node, omit);
    if (!replaces) {
      const mark = node === now.definition.body ? entryOf(now) : statements[0];
      if (mark && !found.has(mark)) found.set(mark, undefined);
      continue;
    }
    if (!known.has(replaces)) {
      const olds = replaces.flatMap((step) => statementsIn(base, step, omit));
      known.set(replaces, { olds, lines: new Set(olds.map((old) => ownLine({ file: base, node: old }, omit))) });
    }
    const { olds, lines } = known.get(replaces) ?? {};
    for (const statement of statements)
      found.set(statement, lines?.size && lines.has(ownLine({ file, node: statement }, omit)) ? undefined : olds);
  }

  const mutated = new Set<number>();
  return [...found]
    .sort(([a], [b]) => a.start - b.start)
    .map(([node, olds]) => {
      const spot = positions.spotOf(node);
      const mutant = olds && !mutated.has(spot.line) ? mutantOf(node, olds) : undefined;
      if (mutant) mutated.add(spot.line);
      return {
        spot,
        lines: linesOf(file, node, positions),
        ...(mutant && { mutant: { ...mutant, splices: positions.place(mutant.splices) } }),
      };
    });
}
