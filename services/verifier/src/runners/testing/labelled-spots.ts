import { keyOfSpot, type Observation } from '@countersign/proof/report';
import type { Spot } from '@countersign/repo/syntax/functions/spot';

interface Seen {
  all<Kind extends Observation['kind']>(kind: Kind): Extract<Observation, { kind: Kind }>[];
}

/** Takes the spots out of files that spell them `«label|statement»`. One that also `gives` has a `!` for the bar. */
export function labelledSpots(labelled: Record<string, string>) {
  const files: Record<string, string> = {};
  const watch: Record<string, Spot[]> = {};
  const labels = new Map<string, string>();
  for (const [path, source] of Object.entries(labelled)) {
    const open: Spot[] = [];
    let text = '';
    for (const piece of source.split(/(«\w+[|!]|»)/)) {
      const lines = text.replace(/^\uFEFF/, '').split('\n');
      const [line, column] = [lines.length, lines.at(-1)?.length ?? 0];
      if (piece === '»') Object.assign(open.pop() ?? {}, { endLine: line, endColumn: column });
      else if (piece.startsWith('«')) {
        const spot = { line, column, endLine: line, endColumn: column, ...(piece.endsWith('!') && { gives: true }) };
        open.push(spot);
        (watch[path] ??= []).push(spot);
        labels.set(keyOfSpot(path, spot), piece.slice(1, -1));
      } else text += piece;
    }
    files[path] = text;
  }

  const labelOf = (seen: { path: string; line: number; column: number }) =>
    labels.get(keyOfSpot(seen.path, seen)) ?? 'no spot';
  return {
    files,
    watch,
    /** The sorted units for which each spot ran. A spot of which nothing was said is left out. */
    ran(seen: Seen) {
      const units: Record<string, string[]> = {};
      for (const each of seen.all('watched')) units[labelOf(each)] = [];
      for (const each of seen.all('ran'))
        units[labelOf(each)] = [...new Set([...(units[labelOf(each)] ?? []), each.unit])].sort();
      return units;
    },
    gave: (seen: Seen, label: string) =>
      seen.all('gave').flatMap((each) => (labelOf(each) === label ? each.shape : [])),
  };
}
