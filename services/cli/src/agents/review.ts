import { existsSync } from 'node:fs';
import type { AgentName } from '@countersign/agents/names';
import { type OwnReviewer, ownReviewer } from '@countersign/agents/setup/logins';
import type { Client } from '@countersign/client/client';
import type { Repository } from '@countersign/contracts/repository';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import { reviewersFile } from '@countersign/local/reviewers-file';
import { which } from '@countersign/local/run';
import { followTrial } from '../follow-trial';

/** Who will judge the request, or else why nobody can. */
export type Review = { reviewer: string; login?: string[] } | { lacking: string };

const readReviewers = (data: string): Record<string, OwnReviewer> => readPrivateJson(reviewersFile(data)) ?? {};

/** Sets or forgets the reviewer that the local server has for this repository alone. */
export function setOwnReviewer(data: string, repository: string, reviewer?: OwnReviewer): void {
  const all = readReviewers(data);
  if (reviewer || Object.hasOwn(all, repository))
    writePrivateJson(reviewersFile(data), { ...all, [repository]: reviewer });
}

/** The pool's reviewer if it has one, and otherwise the person's own CLI, which only a server in `data` can run. */
export async function arrangeReview(
  client: Client,
  { name, url }: Repository,
  agent: AgentName,
  data: string | undefined,
  isAskedAnew = false,
): Promise<Review> {
  const tried = await followTrial(client, { repository: { name, url }, only_reach: true });
  if ('outcome' in tried && tried.reviewer) return { reviewer: tried.reviewer };
  if (data === undefined) {
    const why = 'untried' in tried ? tried.untried : 'Its operator can give it one with COUNTERSIGN_REVIEWER.';
    return { lacking: `this server shows no reviewer, and cannot run yours. ${why}` };
  }
  // A later `init` for another agent, or from a shell without the key, must not change whose tokens are spent.
  const own = (isAskedAnew ? undefined : readReviewers(data)[name]) ?? ownReviewer(agent);
  if (!own) return { lacking: `${agent} cannot review. Name a CLI that can in COUNTERSIGN_REVIEWER.` };
  if (isAskedAnew && !which(agent)) return { lacking: `${agent} is not on PATH.` };
  setOwnReviewer(data, name, own);
  return { reviewer: own.name, login: [...Object.keys(own.env), ...Object.values(own.logins).filter(existsSync)] };
}

export function describeReview(review: Review | undefined): string {
  if (!review) return 'is not checked. `init --review` has your agent’s CLI check it, with your tokens';
  if ('lacking' in review) return `is not checked: ${review.lacking}`;
  if (!review.login) return `is checked by the server’s reviewer, ${review.reviewer}`;
  return `is checked by ${review.reviewer}, with your tokens and ${review.login.join(', ') || 'no login that was found'}`;
}
