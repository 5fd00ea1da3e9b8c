import type { SyntaxNode } from '../parse';
import type { FunctionFile, Pick } from './read-functions';

interface Side {
  file: FunctionFile;
  node: SyntaxNode;
}

export interface ChangedStep {
  node: SyntaxNode;
  /** The base's steps in whose place it stands, perhaps none. Absent if it only marks where steps were deleted or moved. */
  replaces?: SyntaxNode[];
}

export const isClause = ({ type }: SyntaxNode): boolean => /_(clause|case|default|arm)$/.test(type);

/** The spelling of a step without the steps in it. */
export const ownLine = ({ file, node }: Side, omit: Pick): string =>
  file.spell(node, (inner) => omit(inner) || (inner !== node && file.dialect.isStep(inner)));

/**
 * The steps under `now` that differ from those under `old`. A step whose own line changed stands for all that it holds,
 * since none of that is reached without it. A deletion is marked by the next step, or else by what held it.
 */
export function changedSteps(old: Side, now: Side, omit: Pick): ChangedStep[] {
  const [olds, news] = [old.file.stepsIn(old.node, omit), now.file.stepsIn(now.node, omit)];
  const kept = commonPairs(
    olds.map((node) => old.file.spell(node, omit)),
    news.map((node) => now.file.spell(node, omit)),
  );

  const changed: ChangedStep[] = [];
  let [oldFrom, newFrom] = [0, 0];
  for (const [oldTo, newTo] of [...kept, [olds.length, news.length] as const]) {
    const replaces = olds.slice(oldFrom, oldTo);
    const removed = replaces.map((node) => ({ file: old.file, node }));
    const lines = removed.map((step) => ownLine(step, omit));
    let replaced = false;
    for (const node of news.slice(newFrom, newTo)) {
      const step = { file: now.file, node };
      const at = lines.indexOf(ownLine(step, omit));
      const [twin] = at < 0 ? [] : removed.splice(at, 1);
      if (twin) lines.splice(at, 1);
      else replaced = true;
      const inner = twin ? changedSteps(twin, step, omit) : [];
      changed.push(...(inner.length ? inner : [twin ? { node } : { node, replaces }]));
    }
    // What took a deleted clause need not reach the next one, nor does the end of one branch lead into another.
    const leadsOn = removed.every(({ node }) => !isClause(node) && node.parent === olds[oldTo]?.parent);
    const next = leadsOn ? news[newTo] : undefined;
    if (removed.length && !replaced) changed.push({ node: next && !isClause(next) ? next : now.node });
    [oldFrom, newFrom] = [oldTo + 1, newTo + 1];
  }
  return changed;
}

/** The positions in both lists of a longest common subsequence. */
export function commonPairs(left: string[], right: string[]): (readonly [number, number])[] {
  const width = right.length + 1;
  const lengths = new Uint16Array((left.length + 1) * width);
  const from = (l: number, r: number): number => lengths[l * width + r] ?? 0;
  for (let l = left.length - 1; l >= 0; l--)
    for (let r = right.length - 1; r >= 0; r--)
      lengths[l * width + r] = left[l] === right[r] ? from(l + 1, r + 1) + 1 : Math.max(from(l + 1, r), from(l, r + 1));

  const pairs: [number, number][] = [];
  for (let l = 0, r = 0; l < left.length && r < right.length;) {
    if (left[l] === right[r]) pairs.push([l++, r++]);
    else if (from(l + 1, r) >= from(l, r + 1)) l++;
    else r++;
  }
  return pairs;
}
