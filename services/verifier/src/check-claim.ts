import type { Finding } from '@countersign/contracts/finding';
import type { Dispatch, RunResult } from '@countersign/contracts/run';
import { scanChanges } from '@countersign/gates/scan-changes';
import type { Brief } from '@countersign/proof/brief';
import { outcomeOf } from '@countersign/proof/inconclusive';
import { prove, unchecked } from '@countersign/proof/prove';
import type { CleanContext } from './clean-context';
import type { Progress } from './progress';
import { readChange, readySteps } from './read-claim';
import { withReview } from './review/with-review';
import { Runs } from './runs/runs';
import type { Source } from './workspace/mirrors';

/**
 * Judges one run of one claim. What is wrong with the claim, and what keeps it from being checked, are both results:
 * it rejects only when `signal` fires or the worker itself is at fault.
 */
export async function checkClaim(
  dispatch: Dispatch,
  context: CleanContext,
  signal: AbortSignal,
  onProgress?: Progress,
): Promise<RunResult> {
  async function judge(brief: Brief, findings: Finding[], source?: Source): Promise<RunResult> {
    const runs = new Runs(context, brief, source, signal);
    return (await runs.until((results) => prove(brief, findings, results), onProgress)).verdict;
  }

  const { repository, commit, recheck } = dispatch;
  const checking = { dispatch, context, signal, onProgress };
  if (!repository) return withReview(await judge({ dispatch, steps: await readySteps(dispatch) }, []), checking);
  let source: Source | undefined;
  try {
    onProgress?.('fetching the commit');
    source = await context.mirrors.open({ repository, commit, recheck }, signal);
    onProgress?.('reading the change');
    const { change, files } = await readChange(context, source, recheck);
    const brief = {
      dispatch,
      change,
      steps: await readySteps(dispatch, change),
      gapSeconds: context.settings.gapSeconds,
    };
    const verdict = await judge(brief, recheck ? [] : await scanChanges(files, dispatch.gates), source);
    const changed = recheck ? {} : { changed_files: [...change.edits.keys()].sort() };
    const result = { ...verdict, base: source.base, tree: source.tree, ...changed };
    return await withReview(result, checking, { source, change });
  } catch (error) {
    return { ...unchecked(dispatch, outcomeOf(error)), ...(source && { base: source.base }) };
  } finally {
    await source?.release();
  }
}
