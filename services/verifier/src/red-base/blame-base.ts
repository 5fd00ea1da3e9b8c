import { nameWork } from '@countersign/contracts/foundation';
import type { Dispatch, ReportedResult, RunResult } from '@countersign/contracts/run';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { unchecked } from '@countersign/proof/prove';
import { isNamed } from '@countersign/proof/tests/identity';
import type { Checking } from '../review/counter-test-runs';
import type { Source } from '../workspace/mirrors';
import { type Failures, failuresOnBase } from './failures-on-base';

const isKeptBack = ({ outcome, findings, disclosures }: RunResult): boolean =>
  outcome === 'passed'
    ? disclosures.some(({ code }) => code === 'old_failures')
    : !findings.some(({ blocking }) => blocking);

/** Whether the result stands however red the base is. */
function isOwnDoing({ steps, recheck }: Dispatch, result: RunResult, { passed, failed }: Failures): boolean {
  if (recheck) return false;
  // Two claims that each mend a part would wait for each other, so a person decides on those.
  if (result.outcome === 'passed') return Boolean(result.shown?.witnesses.some((id) => failed.has(id)));
  return result.steps.some(({ name, status, tests }) => {
    // A maker who started from that very base has seen fail what the contract asks for by name.
    const asked = (!result.merged && steps.find((step) => step.name === name)?.must_pass) || [];
    const isOwn = (test: { id: string }): boolean =>
      passed.has(test.id) || (failed.has(test.id) && asked.some((each) => isNamed(test, each)));
    return status === 'failed' && tests?.failures.some(isOwn);
  });
}

/**
 * Finds out whether a claim or a recheck that did not get through was up against a base that fails by itself: the
 * followed branch, or the work that the task builds on. It never makes a pass of anything.
 */
export async function blameBase(checking: Checking, source: Source, result: ReportedResult): Promise<ReportedResult> {
  const { dispatch, context, signal, onProgress } = checking;
  const { follow } = dispatch.repository ?? {};
  const { stacked, start, repository } = source;
  if (!isKeptBack(result) || (follow === undefined && !stacked?.count)) return result;
  const steps = (dispatch.repository_steps ?? []).flatMap((step) =>
    typeof step === 'string' ? dispatch.steps.filter(({ name }) => name === step) : step,
  );

  async function failuresOnStart(): Promise<Failures | undefined> {
    const alone = await context.mirrors.openAt(repository, start, signal, source.bundled ? context.bundles : undefined);
    return failuresOnBase(checking, alone, steps).finally(alone.release);
  }

  try {
    onProgress?.('seeing whether the base fails by itself');
    const onBase = await failuresOnBase(checking, source, steps);
    if (!onBase || isOwnDoing(dispatch, result, onBase)) return result;
    const onStart = stacked?.count ? await failuresOnStart() : onBase;
    if (onStart) return follow === undefined ? result : { ...result, red: { commit: start, detail: onStart.detail } };
    // Whoever may approve the claim sees what fails.
    if (!stacked || result.outcome === 'passed') return result;
    const reason = `The repository’s steps pass on ${follow ?? 'the base'}, and fail with ${nameWork(stacked)}, before this claim. That work must be superseded, unless a claim on this task mends it. ${onBase.detail}`;
    const outcome = dispatch.recheck ? 'inconclusive' : 'failed';
    return { ...unchecked(dispatch, { outcome, reason }), base: start, stacked, blocked: true };
  } catch (error) {
    // A pool need not be able to run steps that the task does not have.
    if (error instanceof Inconclusive) return result;
    throw error;
  }
}
