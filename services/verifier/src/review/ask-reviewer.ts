import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { withoutRefreshTokens } from '@countersign/agents/setup/logins';
import { which } from '@countersign/local/run';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { isWithin } from '@countersign/repo/paths/is-within';
import { HOME, type Mount } from '@countersign/sandbox/sandbox';
import type { CleanContext } from '../clean-context';
import { describeEnd } from '../steps/command-outcome';
import { lendFiles, MAX_SECRETS, secretsIn } from '../steps/lending';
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

type Login = [pathInHome: string, text: string];

const readLogins = ({ logins = {} }: Reviewer): Login[] =>
  Object.entries(logins)
    .filter(([, file]) => existsSync(file))
    .map(([path, file]) => [path, withoutRefreshTokens(readFileSync(file, 'utf8'))]);

/** A CLI that has updated itself since the worker started lies where no sandbox is shown. */
function programOf({ name, logins }: Reviewer): Mount[] {
  const program = logins && which(name);
  return program ? [{ source: realpathSync(program), target: realpathSync(program) }] : [];
}

/** The reviewer starts in an empty folder. Its home has the folders around its lent files, since it writes beside them. */
async function makePlace(lent: Mount[], logins: Login[], { checkouts, sandbox }: CleanContext): Promise<Checkout> {
  const place = await checkouts.empty();
  for (const { target } of lent.filter((mount) => isWithin(mount.target, HOME)))
    await mkdir(dirname(join(place.home, relative(HOME, target))), { recursive: true });
  for (const [path, text] of logins) {
    await mkdir(dirname(join(place.home, path)), { recursive: true });
    await writeFile(join(place.home, path), text, { mode: 0o600 });
  }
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
    const logins = readLogins(reviewer);
    const checkout = await makePlace(lent.mounts, logins, context);
    const ran = await checkout
      .run({
        command,
        env,
        mounts: [...mounts, ...lent.mounts, ...programOf(reviewer)],
        network: true,
        input: prompt,
        timeoutSeconds: seconds,
        signal,
      })
      .finally(() => Promise.all([lent.dispose(), checkout.dispose()]));
    const ofLogins = logins.flatMap(([, text]) => secretsIn(text).slice(0, MAX_SECRETS));
    const clean: Clean = (text, maxBytes) =>
      cleanLog(text, [...Object.values(env), ...lent.secrets, ...ofLogins], maxBytes);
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
