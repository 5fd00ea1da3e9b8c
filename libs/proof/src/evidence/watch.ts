import type { Spot } from '@countersign/repo/syntax/functions/spot';
import type { Change, Edit } from '../brief';
import type { RunRequest } from '../runs';
import { type Side, sideOfPath } from '../versions/version';

/** Each costs a breakpoint in every process that loads its file: 1,600 made a suite of 3 seconds take 17. */
const MOST_SPOTS = 400;

export const linesOf = (text: string): Spot[] =>
  text.split('\n').map(({ length }, at) => ({ line: at + 1, column: 0, endLine: at + 1, endColumn: length }));

function spotsIn({ code }: Edit, side: Side, perFunction: number): Spot[] {
  if (side === 'base') return (code?.removed ?? []).flatMap(({ entry }) => entry ?? []);
  const spots = (code?.functions ?? []).flatMap(({ entry, statements, putBack }) => [
    ...statements.slice(0, perFunction).map(({ spot }) => spot),
    // A function that cannot be put back is replaced by a constant of its type.
    ...(entry ? [{ ...entry, gives: !putBack }] : []),
  ]);
  return [...new Map(spots.map((spot) => [`${spot.line}:${spot.column}`, spot])).values()];
}

/** The spots of which a run is to report coverage: the claim's changed statements, and on the base what it deletes. */
export function spotsToWatch(change: Change | undefined, request: RunRequest): Record<string, Spot[]> | undefined {
  const { version, step, patch, only, attempt, without, watch = !(patch || only || attempt) } = request;
  if (!change || !version || !watch || without === 'probes' || without === 'coverage') return undefined;
  const functions = [...change.edits.values()].flatMap(({ code }) => code?.functions ?? []);
  const isFew = functions.flatMap(({ statements }) => statements).length <= MOST_SPOTS;
  const perFunction = isFew ? MOST_SPOTS : Math.ceil(MOST_SPOTS / functions.length);
  const files = [...change.edits].flatMap(([path, edit]): [string, Spot[]][] => {
    const side = sideOfPath(change, version, path);
    const isReported = step.coverage && side === 'claim' && !edit.code && change.claim.layout.isCode(path);
    if (isReported) return [[path, linesOf(edit.after ?? '')]];
    const spots = side ? spotsIn(edit, side, perFunction) : [];
    return spots.length > 0 ? [[path, spots]] : [];
  });
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}
