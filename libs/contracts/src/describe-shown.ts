import type { Claim, RecordedStep } from './claim';
import { counterTestsWith } from './counter-test-outcomes';
import type { Examined } from './evidence';
import type { Shown } from './kind';
import type { RunResult } from './run';

type Passed = Pick<RunResult, 'shown' | 'evidence' | 'counter_tests'> & { steps: RecordedStep[] };

const NAMES_SHOWN = 3;

const GAPS_SHOWN = 5;

export const LINE_STATUSES: Record<Examined, string> = {
  witnessed: 'witnessed',
  ran: 'only run',
  unnoticed: 'broken unnoticed',
  never_ran: 'never run',
  not_examined: 'not examined',
};

const KINDS: Record<Shown['kind'], string> = {
  fix: 'a fix',
  feature: 'a feature',
  refactor: 'a refactor',
  tests: 'a change to tests',
  docs: 'a change to documents',
  chore: 'a chore',
};

const WORD_OF: Record<Shown['word_of'], string> = {
  assigner: 'on the assigner’s word',
  maker: 'on the maker’s word',
  diff: 'from its diff',
  default: 'by default',
};

/** A result may hold only the first of a list, so the rest is counted only where `total` is known. */
function some(names: string[], total?: number): string {
  const first = names.slice(0, NAMES_SHOWN).map((name) => name.replace(/\s+/g, ' '));
  if ((total ?? names.length) <= first.length) return first.join(', ');
  return `${first.join(', ')} and ${total === undefined ? 'others' : `${total - first.length} more`}`;
}

function change({ shown, steps }: Passed): string {
  if (shown) {
    const witnesses = shown.witnesses.length > 0 ? ` Red to green: ${some(shown.witnesses)}.` : '';
    // Only an assigner tells a fix from a feature, since both must show the same.
    const kind = shown.kind === 'fix' && shown.word_of !== 'assigner' ? 'a fix or feature' : KINDS[shown.kind];
    return `Judged as ${kind}, ${WORD_OF[shown.word_of]}.${witnesses}`;
  }
  const passed = steps.filter(({ status }) => status === 'passed').length;
  return passed === 0 ? 'No step was run.' : `Judged by ${passed === 1 ? '1 step' : `${passed} steps`}.`;
}

function tests({ steps }: Passed): string | undefined {
  const reports = steps.flatMap(({ hidden, tests }) => (hidden ? [] : (tests ?? [])));
  const where = steps.some(({ hidden }) => hidden) ? 'Tests outside hidden steps' : 'Tests';
  if (reports.length === 0) return steps.length > 0 ? `${where}: none reported.` : undefined;
  const sum = (count: 'passed' | 'skipped' | 'failed'): number => reports.reduce((all, each) => all + each[count], 0);
  const failing = reports.flatMap(({ failures }) => failures.map(({ id }) => id));
  const named = failing.length > 0 ? ` (${some(failing, sum('failed'))})` : '';
  return `${where}: ${sum('passed')} passed, ${sum('skipped')} skipped, ${sum('failed')} still failing${named}.`;
}

function lines({ evidence }: Passed): string[] {
  const counts = Object.entries(LINE_STATUSES).flatMap(([status, words]) => {
    const count = evidence?.totals[status as Examined];
    return count ? `${count} ${words}` : [];
  });
  return counts.length > 0 ? [`Changed lines: ${counts.join(', ')}.`] : [];
}

/** A gap that holds the claim is in its disclosure. */
export function describeGaps({ evidence }: Pick<Passed, 'evidence'>): string[] {
  const gaps = (evidence?.gaps ?? []).filter(({ blocking, waived }) => !blocking && !waived);
  return [
    ...gaps.slice(0, GAPS_SHOWN).map(({ message, remedy }) => `Gap: ${message} ${remedy}`.replace(/\s+/g, ' ')),
    ...(gaps.length > GAPS_SHOWN ? ['The result’s `evidence` has further gaps.'] : []),
  ];
}

function counterTests({ counter_tests }: Passed): string | undefined {
  const counts = (['passed', 'withdrawn', 'contested', 'flaky', 'not_run'] as const).flatMap((status) => {
    const alike = counterTestsWith(status, counter_tests);
    const criteria = [...new Set(alike.map(({ criterion }) => criterion))].sort((a, b) => a - b);
    const which = `${criteria.length > 1 ? 'criteria' : 'criterion'} ${criteria.join(', ')}`;
    return alike.length > 0 ? `${alike.length} ${status.replace('_', ' ')} (${which})` : [];
  });
  return counts.length > 0 ? `The reviewer’s counter-tests: ${counts.join(', ')}.` : undefined;
}

/**
 * What a passing result showed and what it did not, in a few lines. `reviewer` is whoever checked the work against the
 * request itself. The text quotes the names of tests, so make it inert before it reaches a terminal.
 */
export function describeShown(result: Passed, reviewer?: string): string {
  return [
    change(result),
    tests(result),
    ...lines(result),
    ...describeGaps(result),
    counterTests(result),
    ...(result.shown?.not_shown ?? []).map((sentence) => `Not shown: ${sentence}`),
    `${reviewer ?? 'Nobody'} checked the work against the request itself.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Undefined for a claim that has not passed. An approver answers for the disclosures only, and so is no reviewer. */
export function describeShownBy({ result, verdict }: Claim): string | undefined {
  if (verdict?.verdict !== 'verified') return undefined;
  // Only Countersign's own services have a colon in their name.
  const agent = verdict.criteria && result?.review && `The reviewer agent ${result.review.agent}`;
  return describeShown(result ?? { steps: [] }, verdict.by.includes(':') ? agent : verdict.by);
}
