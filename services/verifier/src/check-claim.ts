import type { Dispatch, RunResult } from '@countersign/contracts/run';
import { scanChanges } from '@countersign/gates/scan-changes';
import type { CleanContext } from './clean-context';
import { checkCommit } from './proof/check-commit';
import { checkOutside } from './proof/check-outside';
import { readClaimedChange } from './proof/claimed-change';
import { awaitsRun } from './proof/crash-tests';
import { notRun, outcomeOf, runInOrder } from './proof/in-order';
import { asTestIfItIsOne } from './proof/ready-step';
import { counted, some } from './proof/wording';
import type { Repository, Source } from './workspace/mirrors';

/**
 * Judges one run of one claim. What is wrong with the claim, and what keeps it from being checked, are both results:
 * it rejects only when `signal` fires or the worker itself is at fault.
 */
export function checkClaim(dispatch: Dispatch, context: CleanContext, signal: AbortSignal): Promise<RunResult> {
  const { repository, commit } = dispatch;
  if (repository) return checkInRepository(dispatch, repository, context, signal);
  const place = { commit, signal };
  return runInOrder(dispatch.steps, (step) => checkOutside(step, context, place));
}

async function checkInRepository(
  dispatch: Dispatch,
  repository: Repository,
  context: CleanContext,
  signal: AbortSignal,
): Promise<RunResult> {
  const { commit, recheck = false } = dispatch;
  const result: RunResult = { outcome: 'failed', steps: dispatch.steps.map(notRun), findings: [], disclosures: [] };
  let source: Source | undefined;
  try {
    source = await context.mirrors.open({ repository, commit, recheck }, signal);
    result.base = source.base;
    const change = await readClaimedChange(context, source, recheck);
    if (!recheck) {
      result.changed_files = [...change.touched].sort();
      result.findings = await scanChanges(change.changes, dispatch.gates);
    }
    const hasTests = dispatch.steps.some((step) => asTestIfItIsOne(step).type === 'test');
    const isLost = result.findings.some((each) => each.blocking && !(hasTests && awaitsRun(each, dispatch.gates)));
    if (!isLost) Object.assign(result, await checkCommit(dispatch, change, result.findings, context, signal));
    return result.outcome === 'inconclusive' ? result : heldToFindings(result);
  } catch (error) {
    return { ...result, ...outcomeOf(error) };
  } finally {
    await source?.release();
  }
}

function heldToFindings(result: RunResult): RunResult {
  const blocking = result.findings.filter((finding) => finding.blocking);
  if (blocking.length === 0) return result;
  const places = some(blocking.map(({ code, path, line }) => `${code} at ${path}:${line}`));
  const reason = result.reason ?? `The diff has ${counted(blocking.length, 'blocking finding')}: ${places}.`;
  return { ...result, outcome: 'failed', reason, disclosures: [] };
}
