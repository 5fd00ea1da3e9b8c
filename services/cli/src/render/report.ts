import { percent, verdictTime } from '@countersign/contracts/figures';
import { describeLandings } from '@countersign/contracts/landing';
import type { ByClaimant, Report } from '@countersign/contracts/report';
import { table } from '../output';

/** A text in a row may be an agent's, and is quoted. A figure of ours is not. */
type Cell = string | number | { figure: string } | undefined;

interface Section {
  title: string;
  heading: string[];
  rows: Cell[][];
}

function summary({
  claims,
  false_completions: caught,
  first_pass,
  by_landing,
  regressions,
  reconciler,
}: Report): string[] {
  return [
    `False completions caught: ${caught.total} of ${claims} claims (${percent(caught.total, claims)}); ${caught.refused} refused by a gate, ${caught.rejected} rejected`,
    `First-pass rate: ${percent(first_pass.verified, first_pass.decided)} (${first_pass.verified} of ${first_pass.decided})`,
    `Rejections marked as wrong: ${caught.disputed} of ${caught.rejected}`,
    ...(by_landing ? [`Verified for a branch: ${describeLandings(by_landing)}`] : []),
    `Verified, then regressed: ${regressions}`,
    `Filed by the reconciler, and held against no agent: ${reconciler.claims}, of which ${reconciler.missed} missed`,
  ];
}

const claimants = (what: string, rows: ByClaimant[]): Section => ({
  title: `False completions by ${what.toLowerCase()}`,
  heading: [what, 'Claims', 'Refused', 'Rejected', 'False', 'Disputed'],
  rows: rows.map(({ name, claims, refused, rejected, disputed }) => [
    name ?? { figure: '(none)' },
    claims,
    refused,
    rejected,
    { figure: percent(refused + rejected, claims) },
    disputed,
  ]),
});

const counted = (title: string, { total, rows }: { total: number; rows: unknown[] }): string =>
  total > rows.length ? `${title} (${rows.length} of ${total})` : title;

function sections({ false_completions: caught, thrashed, disputed, unverifiable, ...report }: Report): Section[] {
  return [
    {
      title: 'False completions by gate',
      heading: ['Gate', 'Refused', 'Rejected', 'Disputed'],
      rows: caught.by_gate.map((row) => [row.name, row.refused, row.rejected, row.disputed]),
    },
    {
      title: 'False completions by step',
      heading: ['Step', 'Rejected', 'Disputed'],
      rows: caught.by_step.map((row) => [row.name, row.rejected, row.disputed]),
    },
    claimants('Agent', caught.by_agent),
    claimants('Team', caught.by_team),
    {
      title: 'Lineage lengths',
      heading: ['Tasks', 'Lineages'],
      rows: report.lineage_lengths.map((row) => [row.tasks, row.lineages]),
    },
    {
      title: counted('Tasks that thrashed', thrashed),
      heading: ['Task', 'Status', 'Strikes', 'Tasks', 'Title'],
      rows: thrashed.rows.map((row) => [row.task_id, row.status, row.strikes, row.tasks, row.title]),
    },
    {
      title: counted('Rejections marked as wrong', disputed),
      heading: ['Task', 'Claim', 'By', 'Notes'],
      rows: disputed.rows.map((row) => [row.task_id, row.claim, row.by, row.notes]),
    },
    {
      title: counted('Criteria marked unverifiable', unverifiable),
      heading: ['Task', 'Claim', 'By', 'Criterion', 'Notes'],
      rows: unverifiable.rows.map((row) => [row.task_id, row.claim, row.by, row.criterion, row.notes]),
    },
    {
      title: 'Time to verdict',
      heading: ['Judge', 'Verdicts', 'Median', 'p90', 'p99', 'Longest'],
      rows: report.time_to_verdict.map((row) => [
        row.judge,
        row.verdicts,
        ...[row.p50, row.p90, row.p99, row.max].map((seconds) => ({ figure: verdictTime(seconds) })),
      ]),
    },
  ];
}

const titleOf = ({ since, until }: Report): string =>
  `Countersign report, ${[since, until].map((time) => time.slice(0, 16).replace('T', ' ')).join(' to ')} UTC`;

const plain = (cell: Cell): string => String(typeof cell === 'object' ? cell.figure : (cell ?? '-'));

export const reportAsText = (report: Report): string =>
  [
    titleOf(report),
    summary(report).join('\n'),
    ...sections(report).map(({ title, heading, rows }) => {
      const cells = rows.map((row) => row.map(plain));
      return `${title}\n${table(heading, cells, 'None.').replace(/^/gm, '  ')}`;
    }),
  ].join('\n\n');

/** Only in a code span is text safe from every renderer's links, images, mentions and HTML. */
function quoted(text: string): string {
  const line = text
    .replace(/\s+/g, ' ')
    .replace(/\\+\|?|\|/g, (run) => (run.endsWith('|') ? `${run.slice(0, -1).repeat(2)}\\|` : run));
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

export function reportAsMarkdown(report: Report): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const row = (cells: Cell[]): string =>
    line(cells.map((cell) => (cell && typeof cell === 'string' ? quoted(cell) : plain(cell))));
  return [
    `# ${titleOf(report)}`,
    summary(report)
      .map((figure) => `- ${figure}`)
      .join('\n'),
    ...sections(report).flatMap(({ title, heading, rows }) => [
      `## ${title}`,
      rows.length > 0 ? [line(heading), line(heading.map(() => '---')), ...rows.map(row)].join('\n') : 'None.',
    ]),
  ].join('\n\n');
}
