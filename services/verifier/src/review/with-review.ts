import { REVIEW_FOLDER } from '@countersign/agents/presets';
import { counterTestsWith } from '@countersign/contracts/counter-test-outcomes';
import type { RunResult } from '@countersign/contracts/run';
import { outcomeOf } from '@countersign/proof/inconclusive';
import { git } from '@countersign/repo/git/git';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { CleanContext } from '../clean-context';
import type { Source } from '../workspace/mirrors';
import { type Ask, asking } from './ask-reviewer';
import { type Checking, type Claimed, CounterTestRuns } from './counter-test-runs';
import { disarm } from './disarm';
import type { Material } from './prompt';
import { reviewClaim, runKept } from './review-claim';
import { ownReviewerOf, type Reviewer } from './reviewer-settings';

/** Two levels down, since some agents load skills and instructions from the top of a folder that they may read. */
const CHECKOUT = `${REVIEW_FOLDER}/claim/checkout`;
const CHANGE = `${REVIEW_FOLDER}/claim/change`;
const DIFF = ['diff-tree', '-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv'];

type Cleanups = (() => Promise<void>)[];

/**
 * Once a claim's steps have passed, runs the counter-tests that its task has kept, and then has the pool's reviewer agent
 * judge it, if it asks for a review.
 */
export async function withReview(result: RunResult, checking: Checking, claimed?: Claimed): Promise<RunResult> {
  const { dispatch, context } = checking;
  const { settings } = context;
  const reviewer =
    dispatch.review && (settings.reviewer ?? ownReviewerOf(settings.reviewersFile, dispatch.repository?.name));
  const isAsked = dispatch.counter_tests?.length || reviewer;
  if (!isAsked || result.outcome !== 'passed') return result;
  const cleanups: Cleanups = [];
  try {
    return await reviewed(result, checking, reviewer, claimed, cleanups);
  } catch (error) {
    return { ...result, outcome: 'inconclusive', reason: outcomeOf(error).reason };
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }
}

async function reviewed(
  passed: RunResult,
  checking: Checking,
  reviewer: Reviewer | undefined,
  claimed: Claimed | undefined,
  cleanups: Cleanups,
): Promise<RunResult> {
  const { dispatch, context, signal, onProgress } = checking;
  const { review, steps } = dispatch;
  const runs = claimed && new CounterTestRuns(checking, claimed, passed);
  const kept = runs ? await runKept(dispatch.counter_tests ?? [], runs, dispatch.wrong_tests) : [];
  const result = { ...passed, ...(kept.length > 0 && { counter_tests: kept }) };
  if (!review || !reviewer || counterTestsWith('failed', kept).length > 0) return result;

  await context.slot?.hold();
  const { change, mounts } = await layOutChange(claimed?.source, context, cleanups, signal);
  const askReviewer = asking(reviewer, mounts, context, signal);
  const ask: Ask = (question) => {
    onProgress?.('asking the reviewer');
    return askReviewer(question);
  };
  const { judged, results } = await reviewClaim({ review, steps, result, change }, ask, runs);
  return {
    ...result,
    review: { agent: reviewer.name, ...judged },
    ...(results.length > 0 && { counter_tests: [...kept, ...results] }),
  };
}

/** A checkout of its own, in which no step has run and no hidden file was laid. */
async function layOutChange(
  source: Source | undefined,
  { checkouts, sandbox }: CleanContext,
  cleanups: Cleanups,
  signal: AbortSignal,
): Promise<Pick<Material, 'change'> & { mounts: Mount[] }> {
  if (!source) {
    const empty = await sandbox.shareFolder();
    cleanups.push(empty.dispose);
    return { mounts: [{ source: empty.directory, target: CHANGE }] };
  }
  const checkout = await checkouts.create(source, source.head, { setup: false, signal });
  cleanups.push(checkout.dispose);
  await disarm(checkout, [...source.whole(source.head).files.keys()]);
  const diff = await git([...DIFF, source.base, source.head], { cwd: source.mirror, signal });
  const shared = await sandbox.shareFolder({ 'claim.diff': diff });
  cleanups.push(shared.dispose);
  return {
    change: { checkout: CHECKOUT, diffFile: `${CHANGE}/claim.diff`, diff },
    mounts: [
      { source: checkout.directory, target: CHECKOUT },
      ...(checkout.mounts ?? []),
      { source: shared.directory, target: CHANGE },
    ],
  };
}
