import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { REVIEW_FOLDER } from '@countersign/agents/presets';
import type { Dispatch, RunResult } from '@countersign/contracts/run';
import { git } from '@countersign/repo/git/git';
import type { CleanContext } from '../clean-context';
import { isWithin } from '@countersign/repo/paths/is-within';
import { Inconclusive, outcomeOf } from '@countersign/proof/inconclusive';
import { HOME, type Mount } from '@countersign/sandbox/sandbox';
import { describeEnd } from '../steps/command-outcome';
import { lendFiles } from '../steps/lending';
import { cleanLog } from '../steps/log';
import type { CheckClaim } from '../worker/worker';
import type { Checkout } from '../workspace/checkouts';
import { disarm } from './disarm';
import { type Material, promptFor } from './prompt';
import { readAnswer } from './read-answer';
import type { Reviewer } from './reviewer-settings';

/** Two levels down, since some agents load skills and instructions from the top of a folder that they may read. */
const CHECKOUT = `${REVIEW_FOLDER}/claim/checkout`;
const CHANGE = `${REVIEW_FOLDER}/claim/change`;
const NOTES_BYTES = 2000;
const DIFF = ['diff-tree', '-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv'];

type Cleanups = (() => Promise<void>)[];

/** Has the pool's reviewer agent judge a claim that asks for a review and whose steps have passed. */
export function withReview(check: CheckClaim, context: CleanContext): CheckClaim {
  const { reviewer } = context.settings;
  if (!reviewer) return check;
  return async (dispatch, signal) => {
    const result = await check(dispatch, signal);
    const { review, steps } = dispatch;
    if (!review || result.outcome !== 'passed') return result;
    const cleanups: Cleanups = [];
    try {
      const { change, mounts } = await layOutChange(dispatch, context, cleanups, signal);
      const material = { id: randomBytes(8).toString('hex'), review, steps, result, change };
      return { ...result, review: await ask(reviewer, material, mounts, context, signal) };
    } catch (error) {
      return { ...result, outcome: 'inconclusive', reason: outcomeOf(error).reason };
    } finally {
      for (const cleanup of cleanups.reverse()) await cleanup();
    }
  };
}

/** A checkout of its own, in which no step has run and no hidden file was laid. */
async function layOutChange(
  { repository, commit }: Dispatch,
  { mirrors, checkouts, sandbox }: CleanContext,
  cleanups: Cleanups,
  signal: AbortSignal,
): Promise<Pick<Material, 'change'> & { mounts: Mount[] }> {
  if (!repository) {
    const empty = await sandbox.shareFolder();
    cleanups.push(empty.dispose);
    return { mounts: [{ source: empty.directory, target: CHANGE }] };
  }
  const source = await mirrors.open({ repository, commit }, signal);
  cleanups.push(source.release);
  const checkout = await checkouts.create(source, source.head, { setup: false, signal });
  cleanups.push(checkout.dispose);
  await disarm(checkout, [...(await checkouts.tree(source, source.head)).keys()]);
  const diff = await git([...DIFF, source.base, source.head], { cwd: source.mirror, signal });
  const shared = await sandbox.shareFolder({ 'claim.diff': diff });
  cleanups.push(shared.dispose);
  return {
    change: { checkout: CHECKOUT, diffFile: `${CHANGE}/claim.diff`, diff },
    mounts: [
      { source: checkout.directory, target: CHECKOUT },
      { source: shared.directory, target: CHANGE },
    ],
  };
}

/** The reviewer starts in an empty folder. Its home has the folders around its lent files, since it writes beside them. */
async function makePlace(lent: Mount[], { checkouts, sandbox }: CleanContext): Promise<Checkout> {
  const place = await checkouts.empty();
  for (const { target } of lent.filter((mount) => isWithin(mount.target, HOME)))
    await mkdir(dirname(join(place.home, relative(HOME, target))), { recursive: true });
  await sandbox.handOver(place.home);
  return place;
}

async function ask(
  reviewer: Reviewer,
  material: Material,
  mounts: Mount[],
  context: CleanContext,
  signal: AbortSignal,
): Promise<RunResult['review']> {
  const { name, command, env, seconds } = reviewer;
  const { sandbox, settings } = context;
  const lent = await lendFiles(reviewer.files, sandbox, settings.environment.HOME);
  const checkout = await makePlace(lent.mounts, context);
  const ran = await checkout
    .run({
      command,
      env,
      mounts: [...mounts, ...lent.mounts],
      network: true,
      input: promptFor(material),
      timeoutSeconds: seconds,
      signal,
    })
    .finally(() => Promise.all([lent.dispose(), checkout.dispose()]));
  const clean = (text: string): string => cleanLog(text, [...Object.values(env), ...lent.secrets], NOTES_BYTES);
  if (ran.exitCode !== 0)
    throw new Inconclusive(
      `The reviewer ${name} failed (${describeEnd(ran, seconds, sandbox.limits)}): ${clean(ran.stdout + ran.stderr)}`,
    );

  const message = reviewer.answer(ran.stdout);
  const answer = readAnswer(message ?? '', material.id, material.review.acceptance_criteria);
  if (!answer)
    throw new Inconclusive(`The answer of the reviewer ${name} could not be read: ${clean(message ?? ran.stdout)}`);
  const criteria = answer.criteria.map((entry) => ({ ...entry, notes: entry.notes && clean(entry.notes) }));
  return { agent: name, criteria, notes: clean(answer.notes) };
}
