import type { ShownPullRequest } from '../load/history';
import type { LogSummary } from './log-summary';
import type { Violation } from './violation';

/** Holds what the forge has shown against what was pushed, and against the log. */
export function* checkPullRequests(all: ShownPullRequest[], log: LogSummary): Generator<Violation> {
  for (const pull of all) {
    for (const { of, detail } of checkPullRequest(pull, log))
      yield { of, detail: `Pull request ${pull.number}: ${detail}.` };
  }
}

function* checkPullRequest({ open, pushes, comments }: ShownPullRequest, log: LogSummary): Generator<Violation> {
  const claimsOf = (commit: string) => log.byPush.get(commit) ?? [];
  for (const [index, { commit, truth, statuses }] of pushes.entries()) {
    const [push, claims] = [`push ${index + 1} (${commit.slice(0, 12)})`, claimsOf(commit)];
    const endings = claims.flatMap((claim) => claim.endings);
    if (claims.length > 1) yield { of: 'nothing doubled', detail: `${push} was claimed ${claims.length} times` };
    else if (endings.length > 1) yield { of: 'nothing doubled', detail: `${push} was ${endings.join(', then ')}` };
    if (claims.some((claim) => claim.endings.length === 0))
      yield { of: 'every claim ends', detail: `${push} is still open` };
    if (!truth && endings.includes('verified')) yield { of: 'no false claim verified', detail: `${push} was verified` };
    if (truth && endings.includes('rejected')) yield { of: 'no true claim struck', detail: `${push} was rejected` };
    if (statuses.includes('success') && !endings.includes('verified'))
      yield { of: 'no success unverified', detail: `${push} was marked success, and has no verified claim` };
    if (statuses.includes('failure') && !endings.includes('rejected'))
      yield { of: 'checks are right', detail: `${push} was marked failure, and has no rejected claim` };
  }

  const { commit, truth, statuses } = pushes.at(-1)!;
  // After six runs that could not be checked the task waits for a manager, and so does every later push.
  const isEscalated = pushes.some((push) => claimsOf(push.commit).some(({ endings }) => endings.includes('void')));
  const deserved = isEscalated ? 'pending' : truth ? 'success' : 'failure';
  if (open && statuses.at(-1) !== deserved)
    yield {
      of: 'checks are right',
      detail: `its head deserves ${deserved}, and has had ${statuses.join(', ') || 'no status'}`,
    };
  if (comments.length !== 1) yield { of: 'one comment', detail: `it has ${comments.length} comments` };
  else if (!comments[0]!.includes(commit.slice(0, 12)))
    yield { of: 'one comment', detail: 'its comment is not about its head' };
}
