// What a person is shown of a claim's change. The inspector and the command line both draw it.
import type { Claim, RecordedResult } from '@countersign/contracts/claim';
import { LINE_STATUSES } from '@countersign/contracts/describe-shown';
import type { Diff, HeldTest } from '@countersign/contracts/diff';
import type { Examined } from '@countersign/contracts/evidence';
import type { Task } from '@countersign/contracts/task';
import { counted } from '../counted';
import { type CriterionView, viewCriteria } from './criteria';
import { type FileView, type Note, viewFiles } from './files';
import { linesOf, type Pair, sideBySide } from './rows';

export interface TestView {
  id: string;
  /** How the old test ends, in a sentence or two. */
  outcome: string;
  /** The runner's words for its failure. */
  failure?: string;
  /** Absent where there are no two wordings to compare, and `outcome` then says why. */
  versions?: { old_heading: string; new_heading: string; pairs: Pair[] };
}

export interface ChangeView {
  /** Such as `2 files, +10 −3`. Absent without a diff. */
  size?: string;
  /** Why there is no diff, or what it leaves out. */
  remarks: string[];
  tests: TestView[];
  criteria: CriterionView[];
  /** How many changed lines have each status. */
  legend: { status: Examined; words: string; count: number }[];
  files: FileView[];
  /** The notes on files that the diff does not list. */
  elsewhere: Note[];
}

/** A status is told by its mark as well as by its colour. */
export const MARKS: Record<Examined, string> = {
  witnessed: '✓',
  ran: '○',
  unnoticed: '!',
  never_ran: '✗',
  not_examined: '?',
};

const OLD_OUTCOMES: Record<HeldTest['old_outcome'], string> = {
  failed: 'fails',
  passed: 'passes',
  no_result: 'gives no result',
};

function viewTest({ id, failed_on_base, old_outcome, message, still_runs, source }: HeldTest): TestView {
  const pairs = source ? sideBySide(linesOf(source)) : [];
  const isReworded = pairs.some(({ old, now }) => old !== now);
  const hasSuccessor = pairs.some(({ now }) => now);
  const outcome = [
    `With the claim’s code, the old test ${OLD_OUTCOMES[old_outcome]}.`,
    failed_on_base && (old_outcome === 'failed' ? 'It fails on the base too.' : 'It fails on the base.'),
    still_runs ? 'As the claim has it, it passes.' : 'The claim no longer runs it.',
    !isReworded &&
      (source
        ? 'Its own lines are the same, so the cause lies around it.'
        : 'Its wording was not found in the changed files, so see those below.'),
  ];
  const versions = source && {
    old_heading: `Old: ${source.old_path}`,
    new_heading: hasSuccessor ? `${still_runs ? 'New' : 'In its place'}: ${source.path}` : 'No test took its place',
    pairs,
  };
  return {
    id,
    outcome: outcome.filter(Boolean).join(' '),
    failure: (old_outcome === 'failed' && message) || undefined,
    versions: isReworded ? versions : undefined,
  };
}

function whyNoDiff({ repository }: Task, { commit, result, status }: Claim): string {
  if (!repository || !commit) return 'There is no diff: the task has no repository.';
  if (!result)
    return status === 'open'
      ? 'The diff appears when the verifier has checked the commit.'
      : 'There is no diff: the claim ended before a verifier had checked its commit.';
  return result.outcome === 'failed' && !result.changed_files
    ? 'There is no diff: the verifier did not get as far as reading the change.'
    : 'No diff was stored with this claim. Countersign 0.1.0 stored none.';
}

/** `result` is the claim's whole result, of which the task may hold only a part. */
function viewChange(task: Task, claim: Claim, result?: RecordedResult, diff?: Diff): ChangeView {
  const criteria = result && task.repository ? viewCriteria(task, claim, result) : [];
  if (!result || !diff)
    return { remarks: [whyNoDiff(task, claim)], tests: [], criteria, legend: [], files: [], elsewhere: [] };
  const { files, files_left_out, tests, tests_left_out } = diff;
  const sum = (count: 'added' | 'removed'): string =>
    files.reduce((all, file) => all + file[count], 0).toLocaleString('en-US');
  const partial = files.filter(({ unread, lines_left_out }) => unread === 'too_large' || lines_left_out).length;
  const inPart = files.reduce((all, { lines_in_part = 0 }) => all + lines_in_part, 0);
  const remarks = [
    tests_left_out > 0 && `There was no room for ${counted(tests_left_out, 'more held test')}.`,
    files_left_out > 0 && `There was no room for ${counted(files_left_out, 'more file')}.`,
    partial > 0 && `Lines are left out of ${counted(partial, 'file')}.`,
    inPart > 0 && `Redacted or cut: ${counted(inPart, 'changed line')}.`,
    files_left_out + partial + inPart > 0 &&
      `For all of it, run: git diff ${result.stacked?.forks?.[0] ?? result.base}...${claim.commit}`,
  ];
  return {
    size: `${counted(files.length + files_left_out, 'file')}, +${sum('added')} −${sum('removed')}`,
    remarks: remarks.filter((remark) => typeof remark === 'string'),
    tests: tests.map(viewTest),
    criteria,
    legend: (Object.entries(LINE_STATUSES) as [Examined, string][])
      .map(([status, words]) => ({ status, words, count: result.evidence?.totals[status] ?? 0 }))
      .filter(({ count }) => count > 0),
    ...viewFiles(diff, result),
  };
}

/** `read` answers the text of one of the task's artifacts. */
export async function loadChange(
  task: Task,
  claim: Claim,
  read: (digest: string) => Promise<{ text: string }>,
): Promise<ChangeView> {
  const json = async <Value>(digest?: string): Promise<Value | undefined> =>
    digest ? (JSON.parse((await read(digest)).text) as Value) : undefined;
  const { result } = claim;
  const [diff, whole] = await Promise.all([
    json<Diff>(result?.diff_digest),
    json<RecordedResult>(result?.report_digest),
  ]);
  return viewChange(task, claim, whole ?? result, diff);
}
