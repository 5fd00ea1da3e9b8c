import { mkdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { isWithin } from '@countersign/repo/paths/is-within';
import { HOME, type Mount } from '@countersign/sandbox/sandbox';
import type { CleanContext } from '../clean-context';
import { describeEnd } from '../steps/command-outcome';
import { lendFiles } from '../steps/lending';
import { cleanLog } from '../steps/log';
import type { Checkout } from '../workspace/checkouts';
import { type Clean, UnreadableAnswer } from './read-answer';
import type { Reviewer } from './reviewer-settings';

const QUOTED_BYTES = 2000;

export interface Question<Answer> {
  prompt: string;
  /** Throws UnreadableAnswer. All that it takes from the message must go through `clean`. */
  read(message: string, clean: Clean): Answer;
}

export type Ask = <Answer>(question: Question<Answer>) => Promise<Answer>;

/** The reviewer starts in an empty folder. Its home has the folders around its lent files, since it writes beside them. */
async function makePlace(lent: Mount[], { checkouts, sandbox }: CleanContext): Promise<Checkout> {
  const place = await checkouts.empty();
  for (const { target } of lent.filter((mount) => isWithin(mount.target, HOME)))
    await mkdir(dirname(join(place.home, relative(HOME, target))), { recursive: true });
  await sandbox.handOver(place.home);
  return place;
}

/** Each question starts the reviewer afresh, with `mounts` in view. */
export const asking =
  (reviewer: Reviewer, mounts: Mount[], context: CleanContext, signal: AbortSignal): Ask =>
  async ({ prompt, read }) => {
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
        input: prompt,
        timeoutSeconds: seconds,
        signal,
      })
      .finally(() => Promise.all([lent.dispose(), checkout.dispose()]));
    const clean: Clean = (text, maxBytes) => cleanLog(text, [...Object.values(env), ...lent.secrets], maxBytes);
    if (ran.exitCode !== 0) {
      const said = clean(ran.stdout + ran.stderr, QUOTED_BYTES);
      throw new Inconclusive(`The reviewer ${name} failed (${describeEnd(ran, seconds, sandbox.limits)}): ${said}`);
    }
    const message = reviewer.answer(ran.stdout);
    try {
      return read(message ?? '', clean);
    } catch (error) {
      if (!(error instanceof UnreadableAnswer)) throw error;
      const [why, said] = [error.message, message ?? ran.stdout].map((text) => clean(text, QUOTED_BYTES));
      throw new Inconclusive(`The answer of the reviewer ${name} could not be read (${why}): ${said}`);
    }
  };
