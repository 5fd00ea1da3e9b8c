import type { Dispatch, ReportedResult, RunResult } from '@countersign/contracts/run';
import { changeOf } from '@countersign/proof/describe-change';
import { outcomeOf } from '@countersign/proof/inconclusive';
import { unchecked } from '@countersign/proof/prove';
import { changeId } from '@countersign/repo/git/changes';
import { Unstackable } from '@countersign/repo/git/stack';
import type { CleanContext } from './clean-context';
import { withDiff } from './diff/with-diff';
import type { Progress } from './progress';
import { listCommits } from './read-claim';
import { blameBase } from './red-base/blame-base';
import type { Checking, Claimed } from './review/counter-test-runs';
import { withReview } from './review/with-review';
import { Runs } from './runs/runs';
import { withJudge } from './scans/threads';
import { Conflict } from './workspace/heads';
import type { Source } from './workspace/mirrors';

/**
 * Judges one run of one claim. What is wrong with the claim, and what keeps it from being checked, are both results:
 * it rejects only when `signal` fires or the worker itself is at fault.
 */
export const checkClaim = (
  dispatch: Dispatch,
  context: CleanContext,
  signal: AbortSignal,
  onProgress?: Progress,
): Promise<ReportedResult> =>
  withJudge(dispatch, signal, (judge) => check({ dispatch, context, signal, onProgress, judge }));

async function check(checking: Checking): Promise<ReportedResult> {
  const { dispatch, context, signal, onProgress, judge } = checking;
  const { repository, recheck, combination } = dispatch;
  if (!repository) return withReview(await judgeSteps(checking), checking);
  let source: Source | undefined;
  let claimed: Claimed | undefined;
  const reported = async (result: RunResult): Promise<ReportedResult> =>
    claimed && context.keepsDiff && !recheck ? withDiff(result, judge, claimed) : result;
  try {
    onProgress?.('fetching the commit');
    source = await (dispatch.landed
      ? context.mirrors.openTip(repository, signal)
      : context.mirrors.open({ ...dispatch, repository, bundles: context.bundles }, signal));
    onProgress?.('reading the change');
    const commits = listCommits(source, recheck);
    const { edits, texts } = await judge('read', commits, recheck || combination ? undefined : dispatch.gates);
    claimed = { source, change: changeOf(edits, commits, texts) };
    const changed = !recheck && {
      changed_files: [...edits.keys()].sort(),
      base_tree: source.startTree,
      merged: source.isMerged || undefined,
      stacked: source.stacked,
    };
    const result = { ...(await judgeSteps(checking, claimed)), base: source.start, tree: source.tree, ...changed };
    // Only an approval is ever carried over by it.
    const change_id =
      result.disclosures.length > 0 ? await changeId(source.mirror, source.base, source.head) : undefined;
    const reviewed = await withReview({ ...result, change_id }, checking, claimed);
    return await blameBase(checking, source, await reported(reviewed));
  } catch (error) {
    if (error instanceof Unstackable) {
      const outcome = recheck ? 'inconclusive' : 'failed';
      return { ...unchecked(dispatch, { outcome, reason: error.message }), blocked: true };
    }
    const against = error instanceof Conflict ? { ...error.against, conflict: true } : source && { base: source.start };
    return await reported({ ...unchecked(dispatch, outcomeOf(error)), ...against });
  } finally {
    await source?.release();
  }
}

async function judgeSteps(checking: Checking, claimed?: Claimed): Promise<RunResult> {
  const { dispatch, context, signal, onProgress, judge } = checking;
  const { gapSeconds, slowSeconds } = context.settings;
  const steps = await judge('begin', dispatch, { gapSeconds, slowSeconds });
  const runs = new Runs(context, { dispatch, steps, change: claimed?.change }, claimed?.source, signal);
  const { verdict, carried = [] } = await runs.until((made) => judge('prove', made), onProgress);
  await runs.remember(carried);
  return verdict;
}
