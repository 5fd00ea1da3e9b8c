import type { Finding } from '@countersign/contracts/finding';
import type { Dispatch, RunResult } from '@countersign/contracts/run';
import { scanChanges } from '@countersign/gates/scan-changes';
import type { Brief } from '@countersign/proof/brief';
import { outcomeOf } from '@countersign/proof/inconclusive';
import { prove, unchecked } from '@countersign/proof/prove';
import type { Run } from '@countersign/proof/runs';
import type { CleanContext } from './clean-context';
import { readChange, readySteps } from './read-claim';
import { Runs } from './runs/runs';
import type { Source } from './workspace/mirrors';

/** Hears what is being done, in a few words. */
export type Progress = (doing: string) => void;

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
  /** Makes the runs that the judgement asks for, until it gives the verdict. */
  async function judge(brief: Brief, findings: Finding[], source?: Source): Promise<RunResult> {
    const [runs, results] = [new Runs(context, brief, source, signal), new Map<string, Run>()];
    try {
      for (;;) {
        const next = prove(brief, findings, results);
        if ('verdict' in next) return next.verdict;
        for (const request of next.runs) results.set(request.key, await runs.make(request, onProgress));
      }
    } finally {
      await runs.close();
    }
  }

  const { repository, commit, recheck } = dispatch;
  if (!repository) return judge({ dispatch, steps: await readySteps(dispatch) }, []);
  let source: Source | undefined;
  try {
    onProgress?.('fetching the commit');
    source = await context.mirrors.open({ repository, commit, recheck }, signal);
    const { change, files } = await readChange(context, source, recheck);
    const brief = {
      dispatch,
      change,
      steps: await readySteps(dispatch, change),
      gapSeconds: context.settings.gapSeconds,
    };
    const verdict = await judge(brief, recheck ? [] : await scanChanges(files, dispatch.gates), source);
    const changed = recheck ? {} : { changed_files: [...change.edits.keys()].sort() };
    return { ...verdict, base: source.base, tree: source.tree, ...changed };
  } catch (error) {
    return { ...unchecked(dispatch, outcomeOf(error)), ...(source && { base: source.base }) };
  } finally {
    await source?.release();
  }
}
