import { inert, oneLine } from '@countersign/client/inert';
import { table } from '../output';
import { clip, duration, shortId } from './layout';
import { ratioOf, renderSpeed } from './speed';
import { sum } from './statistics';
import type { Replayed, Totals } from './totals';

const HEADING = ['COMMIT', 'SUBJECT', 'OUTCOME', 'WHY', 'TIME'];
const WITH_NATIVE = [...HEADING, 'NATIVE', 'RATIO'];
const PIPED_COLUMNS = 200;
/** On a narrower terminal the rows wrap, which is better than saying nothing. */
const FEWEST_COLUMNS = 80;
const GAP = 2;

const HINT = 'For a whole verdict: countersign prove --head COMMIT --kind any [--refactor]';

export function renderReplay({
  commits,
  totals,
  notes,
}: {
  commits: Replayed[];
  totals: Totals;
  notes: string[];
}): string {
  const heading = totals.speed ? WITH_NATIVE : HEADING;
  const rows = fitted(heading, commits.map(rowOf));
  const lines = [table(heading, rows, 'No commit was judged.'), '', ...notes, ...summary(totals)];
  if (totals.speed) lines.push('', renderSpeed(totals.speed));
  return [...lines, ...(totals.outcomes.verified < totals.judged ? ['', HINT] : [])].join('\n');
}

function rowOf(each: Replayed): string[] {
  const start = [shortId(each.commit), each.subject];
  if (!('outcome' in each)) return [...start, 'left out', each.left_out];
  const { outcome, why, duration_ms, native, cold } = each;
  const beside = native && [
    `${duration(native.duration_ms)}${native.passed ? '' : ' red'}`,
    `${ratioOf(duration_ms, native.duration_ms).toFixed(2)}${cold ? ' cold' : ''}`,
  ];
  return [...start, outcome, why, duration(duration_ms), ...(beside ?? [])];
}

/** The subject and the reason share what the other columns leave of a line, and the reason gets more. */
function fitted(heading: string[], given: string[][]): string[][] {
  const rows = given.map((row) => heading.map((_, column) => inert(oneLine(row[column] ?? '-'))));
  const widest = (column: number): number => Math.max(...[heading, ...rows].map((row) => row[column]?.length ?? 0));
  const columns = Math.max(process.stdout.columns || PIPED_COLUMNS, FEWEST_COLUMNS);
  const others = heading.map((_, column) => (column === 1 || column === 3 ? 0 : widest(column)));
  const left = columns - sum(others) - GAP * (heading.length - 1);
  const subject = Math.min(widest(1), Math.max(Math.floor(left * 0.4), left - widest(3)));
  return rows.map((row) =>
    row.map((cell, column) => clip(cell, [Infinity, subject, Infinity, left - subject][column] ?? Infinity)),
  );
}

function summary({ judged, left_out, outcomes, disclosures, duration_ms, evidence }: Totals): string[] {
  if (judged === 0) return ['There was nothing to judge.'];
  const list = (counts: object): string =>
    Object.entries(counts)
      .map(([name, count]) => `${count} ${name}`)
      .join(', ');
  const { total, median, longest } = duration_ms;
  return [
    `Judged    ${judged} commit${judged === 1 ? '' : 's'}${left_out > 0 ? `, and ${left_out} left out` : ''}`,
    `Outcomes  ${list(outcomes)}`,
    ...(outcomes.held > 0 ? [`Held for  ${list(disclosures)}`] : []),
    `Time      ${duration(total)} in all, ${duration(median)} at the median, ${duration(longest)} at most`,
    ...(evidence
      ? [
          `Evidence  ${evidence.median_share} of one run of the suite (${duration(evidence.median_suite_ms)}) at the median`,
        ]
      : []),
  ];
}
