import { inert, oneLine } from '@countersign/client/inert';
import { table } from '../output';
import { clip, duration, shortId } from './layout';
import type { Replayed, Totals } from './totals';

const HEADING = ['COMMIT', 'SUBJECT', 'OUTCOME', 'WHY', 'TIME'];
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
  const lines = [table(HEADING, fitted(commits.map(rowOf)), 'No commit was judged.'), '', ...notes, ...summary(totals)];
  return [...lines, ...(totals.outcomes.verified < totals.judged ? ['', HINT] : [])].join('\n');
}

const rowOf = (each: Replayed): string[] => [
  shortId(each.commit),
  each.subject,
  ...('outcome' in each ? [each.outcome, each.why, duration(each.duration_ms)] : ['left out', each.left_out, '-']),
];

/** The subject and the reason share what the other columns leave of a line, and the reason gets more. */
function fitted(given: string[][]): string[][] {
  const rows = given.map((row) => row.map((cell) => inert(oneLine(cell))));
  const widest = (column: number): number => Math.max(...[HEADING, ...rows].map((row) => row[column]?.length ?? 0));
  const columns = Math.max(process.stdout.columns || PIPED_COLUMNS, FEWEST_COLUMNS);
  const left = columns - widest(0) - widest(2) - widest(4) - GAP * (HEADING.length - 1);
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
