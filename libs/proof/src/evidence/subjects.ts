import type { ChangedFunction } from '@countersign/repo/syntax/functions/changed-functions';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { diffArrays } from 'diff';
import type { Change, Edit } from '../brief';
import type { Coverage } from './coverage';
import { linesOf } from './watch';

/** A new or changed function. One that is known only from a file of coverage cannot be broken. */
export interface Subject extends Pick<ChangedFunction, 'name' | 'line' | 'isNew' | 'exempt' | 'statements'> {
  path: string;
  /** It was called if one of these ran. */
  entries: Spot[];
  parsed?: Partial<ChangedFunction>;
}

/** A longer difference counts as a rewritten file. */
const MOST_EDITS = 2000;

export const placeOf = ({ name, path, line }: Pick<Subject, 'name' | 'path' | 'line'>): string =>
  `${name} (${path}:${line})`;

const fromParser = (path: string, parsed: Partial<ChangedFunction> & Pick<Subject, 'name' | 'line'>): Subject => ({
  ...{ isNew: false, statements: [], ...parsed },
  ...{ path, entries: parsed.entry ? [parsed.entry] : [], parsed },
});

/** The new and changed functions of these files, new ones first, since a constant in place of one is the most telling mutant. */
export const subjectsOf = ({ edits }: Change, code: string[], coverage: Coverage): Subject[] =>
  code
    .flatMap((path) => {
      const edit = edits.get(path);
      return (
        edit?.code?.functions.map((each) => fromParser(path, each)) ?? (edit ? reported(path, edit, coverage) : [])
      );
    })
    .sort((a, b) => Number(b.isNew) - Number(a.isNew));

/** The functions of the base that the claim deletes. */
export const removedOf = ({ edits }: Change, code: string[]): Subject[] =>
  code.flatMap((path) => (edits.get(path)?.code?.removed ?? []).map((each) => fromParser(path, each)));

/** The functions in which a file of coverage places the changed lines. Where it names none, the whole file is one. */
function reported(path: string, { before = '', after = '' }: Edit, coverage: Coverage): Subject[] {
  const functions = new Map<string, Spot[]>();
  for (const spot of linesOf(after)) {
    const name = coverage.functionAround(path, spot);
    if (name !== undefined && !functions.get(name)?.push(spot)) functions.set(name, [spot]);
  }
  const kept = functions.size > 0 ? keptLines(before, after) : new Set();
  return [...functions].flatMap(([name, entries]) => {
    const statements = entries.filter(({ line }) => !kept.has(line)).map((spot) => ({ spot, lines: [spot.line] }));
    const [first] = statements;
    const isNew = statements.length === entries.length;
    return first ? { path, name: name || 'the code', line: first.spot.line, isNew, entries, statements } : [];
  });
}

function keptLines(before: string, after: string): Set<number> {
  const [old = [], now = []] = [before, after].map((text) => text.split('\n').map((line) => line.trim()));
  const parts = (diffArrays(old, now, { maxEditLength: MOST_EDITS }) ?? []).filter(({ removed }) => !removed);
  const isKept = parts.flatMap(({ added, value }) => value.map(() => !added));
  return new Set(isKept.flatMap((is, at) => (is ? at + 1 : [])));
}
