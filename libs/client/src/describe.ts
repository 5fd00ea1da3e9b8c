import type { Claim, RecordedResult, RecordedStep } from '@countersign/contracts/claim';
import type { CounterTest, CounterTestResult } from '@countersign/contracts/counter-test';
import { COUNTER_TEST_OUTCOMES } from '@countersign/contracts/counter-test-outcomes';
import { describeClaimed } from '@countersign/contracts/criteria';
import { describeShownBy } from '@countersign/contracts/describe-shown';
import type { Finding } from '@countersign/contracts/finding';
import { nameWork } from '@countersign/contracts/foundation';
import type { ClaimedCriteria, WrongTests } from '@countersign/contracts/kind';
import type { Status, Task } from '@countersign/contracts/task';
import { describeProgress } from './describe-progress';
import { oneLine } from './inert';

// Plain text for people and agents alike. It quotes agents' words, so make it inert before it reaches a terminal.

const FAILURES_SHOWN = 10;
/** In these the worker has nothing to do, so guidance would only be noise. */
const PAST_GUIDANCE: Status[] = ['claimed', 'awaiting_approval', 'verified', 'rejected', 'cancelled'];

const DEFERRED =
  ' That costs no strike, and the claim is then judged again by itself. If mending the branch is this task, the claim has not done so: claim again once it does.';

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

const labelled = (label: string, text: string | undefined): string[] =>
  text ? [`${label} ${indent(text.trim(), ' '.repeat(label.length + 1)).trimStart()}`] : [];

export const describeFinding = ({ path, line, code, message, remedy }: Finding): string =>
  `${path}${line > 0 ? `:${line}` : ''}  ${code}: ${message}\n  → ${remedy}`;

/** The maker's own words, each on one line so that none can pass for a line of ours. */
export const describeWrongTests = (wrong: WrongTests = []): string[] =>
  wrong.map(({ test, reason }) => oneLine(`The claimant says that the test ${test} was wrong: ${reason}`));

export const describeClaimedCriteria = (criteria: ClaimedCriteria = []): string[] =>
  criteria.map((each) => oneLine(`The claimant says that ${describeClaimed(each)}`));

/** Claims and steps refer to a criterion by this number. */
export const numberCriteria = (criteria: string[]): string[] =>
  criteria.map((criterion, index) => `${index + 1}. ${indent(criterion, '   ').trimStart()}`);

export const describeProves = ({ proves = [] }: { proves?: number[] }): string[] =>
  proves.length > 0 ? [`proves ${proves.length > 1 ? 'criteria' : 'criterion'} ${proves.join(', ')}`] : [];

export type ShownStep = RecordedStep & { log?: string };

/** The steps as their maker may see them: of a hidden one, only its name and status. */
export const stepsAsShown = (steps: ShownStep[]): ShownStep[] =>
  steps.map((step) => (step.hidden ? { name: step.name, status: step.status, soft: step.soft, hidden: true } : step));

export function headingOfStep({ name, status, soft, hidden, tests }: RecordedStep): string {
  const mark = { passed: '✓', failed: '✗', not_run: '-' }[status];
  const remarks = [
    status === 'not_run' && 'not run',
    soft && 'soft',
    hidden && 'hidden',
    tests && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
  ].filter(Boolean);
  return `${mark} ${name}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}`;
}

function describeStep(step: RecordedStep): string {
  const { expected, actual, notes = [], tests } = step;
  const details = [
    ...labelled('expected:', expected),
    ...labelled('actual:  ', actual),
    ...(tests?.failures ?? []).slice(0, FAILURES_SHOWN).map(({ id, message }) => `✗ ${id}\n${indent(message.trim())}`),
    ...notes.flatMap((note) => labelled('note:', note)),
  ];
  return [headingOfStep(step), ...details.map((line) => indent(line))].join('\n');
}

const partsOf = ({ notes, command, files = {}, output }: CounterTest & { output?: string }): string =>
  [
    ...labelled('reviewer:', notes),
    ...labelled('command: ', command),
    ...Object.entries(files).map(([path, text]) => `file ${oneLine(path)}:\n${indent(text.trimEnd())}`),
    ...(output ? [`output:\n${indent(output)}`] : []),
  ].join('\n');

/** One that someone must act on is given whole: a maker mends the code by it, and an approver decides on a contest. */
export function describeCounterTest(test: CounterTestResult): string {
  const { name, criterion, status, kept } = test;
  const mark = status === 'passed' ? '✓' : status === 'failed' || status === 'contested' ? '✗' : '-';
  const heading = `${mark} ${name}, the reviewer’s test of criterion ${criterion}, ${COUNTER_TEST_OUTCOMES[status]}`;
  const isWhole = mark === '✗' || (kept && status !== 'passed');
  return isWhole ? `${heading}\n${indent(partsOf(test))}` : heading;
}

/** The task's counter-tests that its latest claim has not met, as when a step failed first or the task is a successor. */
export const describeKeptTests = ({ counter_tests = [], claims }: Task): string[] =>
  (claims.at(-1)?.result?.counter_tests ? [] : counter_tests).map(
    (test) => `${test.name}, of criterion ${test.criterion}\n${indent(partsOf(test))}`,
  );

/** The verifier's own output, with what failed first. */
export function describeResult({
  reason,
  findings,
  steps,
}: Pick<RecordedResult, 'reason' | 'findings' | 'steps'>): string {
  const failedFirst = steps.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'));
  const blocking = findings.filter((finding) => finding.blocking);
  return [...(reason ? [reason] : []), ...blocking.map(describeFinding), ...failedFirst.map(describeStep)].join('\n');
}

/** What was found about one claim, and who decided what. It leaves out the claimant's own account. */
export function describeJudgement(claim: Claim): string {
  const { result, verdict, approval, inconclusive, deferred, dispute } = claim;
  // The notes on a failed run only repeat its result.
  const notes = result?.outcome === 'failed' ? undefined : verdict?.notes;
  const criteria = verdict?.criteria ?? result?.review?.criteria ?? [];
  return [
    result?.stacked?.count && !result.conflict && `Judged with ${nameWork(result.stacked)} in its base.`,
    result && describeResult(result),
    ...(result?.counter_tests ?? []).map(describeCounterTest),
    ...(deferred
      ? [
          ...labelled(`${deferred.branch} is red at ${deferred.commit.slice(0, 12)}:`, deferred.detail),
          ...labelled('With this claim:', deferred.output),
        ]
      : []),
    inconclusive && `Could not check, which costs no strike: ${inconclusive.reason}`,
    ...criteria.map(({ status, criterion, notes }) => `${status}: ${criterion}${notes ? ` (${notes})` : ''}`),
    verdict &&
      `${verdict.verdict === 'verified' ? 'Passed' : 'Rejected'} by ${verdict.by}${notes ? `: ${notes}` : '.'}`,
    describeShownBy(claim),
    approval &&
      `${approval.decision === 'approved' ? 'Approved' : 'Declined'} by ${approval.by}${approval.notes ? `: ${approval.notes}` : '.'}`,
    dispute && `${dispute.by} marked the rejection as wrong: ${dispute.notes}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Who has to act on the open claim. */
export function waitsFor({ claims, repository, verification_steps, pool }: Task): string {
  const { deferred } = claims.at(-1) ?? {};
  if (deferred) return `${deferred.branch} to be mended`;
  const checked = claims.at(-1)?.result || (!repository && verification_steps.length === 0);
  return checked ? 'a reviewer' : `the result from the pool ${pool}`;
}

function standing(task: Task): string {
  const claim = task.claims.at(-1);
  switch (task.status) {
    case 'verified':
      if (task.regression) return `It was verified and has since regressed. ${task.superseded_by} supersedes it.`;
      if (task.superseded_by) return `It was verified, and ${task.superseded_by} supersedes it.`;
      return task.reverted ? `It was verified, and ${task.reverted.commit} has since reverted it.` : 'It is verified.';
    case 'claimed':
      return `It is not verified yet: it waits for ${waitsFor(task)}.${claim?.deferred ? DEFERRED : ''}`;
    case 'awaiting_approval':
      return 'It is not verified yet: the assigner or a manager must acknowledge each disclosure.';
    case 'escalated':
      return `It is escalated, and only a manager moves it on. ${task.escalation?.detail}`;
    case 'rejected':
      if (task.combines)
        return claim?.result?.outcome === 'inconclusive'
          ? 'The commit could not be checked, which costs no strike. Mend the cause, and check it again.'
          : 'The commit is not verified. That costs no strike, and each of its tasks stays verified.';
      return 'It is rejected and closed. To try again, create a task that supersedes it.';
    case 'cancelled':
      return task.cancellation?.reason
        ? oneLine(`It is cancelled, by ${task.cancellation.by}: ${task.cancellation.reason}`)
        : 'It is cancelled.';
    default:
      if (claim?.status === 'void' && claim.result?.blocked)
        return 'What it builds on must be mended first, which costs no strike. Claim again then.';
      if (claim?.status === 'void' && claim.result?.conflict) {
        return claim.result.stacked?.count
          ? 'A conflict with other work costs no strike. Merge that, and claim again.'
          : 'The branch has moved, which costs no strike. Rebase onto it, and claim again.';
      }
      if (claim?.status !== 'rejected') return `It is ${task.status.replace('_', ' ')}.`;
      return `It is not done: strike ${task.strikes} of ${task.strike_limit}. Fix what failed, and claim again.`;
  }
}

/** The latest claim's outcome and what to do next. */
export function describeOutcome(task: Task): string {
  const claim = task.claims.at(-1);
  return [
    claim && describeJudgement(claim),
    ...describeWrongTests(claim?.wrong_tests),
    // A disclosure quotes what was called unmet.
    ...describeClaimedCriteria(claim?.criteria?.filter((each) => 'tests' in each || task.disclosures.length === 0)),
    ...task.disclosures.map(({ code, detail }) => `Disclosed, ${code}: ${indent(detail).trimStart()}`),
    task.guidance && !PAST_GUIDANCE.includes(task.status) && `The manager’s guidance: ${task.guidance}`,
    task.progress && oneLine(`The verifier has been ${describeProgress(task.progress)}.`),
    `Task ${task.id}: ${standing(task)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
