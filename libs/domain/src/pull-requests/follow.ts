import type { Actor } from '@countersign/contracts/actor';
import type { PullRequestStanding, PullRequestState } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { isOpen } from '../guards';
import { approve } from '../rules/verify';
import { claimPush, needsClaim, whyNotClaimable } from './claim-push';
import { close, fallsShortOfRules, isOutdated } from './own-task';
import { actorOf, approversOf, isOutsider } from './people';
import { namedTie, ownTie, referenceOf, type Tie } from './tie';

/** How a pull request stands, and the one thing that is to be done about it. */
interface Plan {
  standing: PullRequestStanding;
  act?: () => void;
}

/** Does what the pull request's present state calls for, so it can be told that state any number of times. */
export function followPullRequest(decision: Decision, pull: PullRequestState): PullRequestStanding {
  const { standing, act } = plan(decision, pull);
  if (!act) return standing;
  // What the caller read from the forge may be older than what another replica has acted on since.
  if (pull.seen !== standing.reference) return { ...standing, due: true };
  act();
  const after = plan(decision, { ...pull, approvals: undefined, rerun: undefined });
  return { ...after.standing, due: after.act && true };
}

function plan(decision: Decision, pull: PullRequestState): Plan {
  const own = ownTie(decision, pull);
  if (pull.state !== 'open') return planEnd(decision, own, pull);
  const named = namedTie(decision, pull);
  if (!named) return planOpen(decision, own, pull, true);
  // A contract that replaced the repository's steps verifies its task. The repository's own must pass as well.
  const { task, claim } = named.judged ?? {};
  if (!task || claim?.status !== 'verified' || !fallsShortOfRules(decision.registry, task))
    return planOpen(decision, named, pull, false);
  const { standing, act } = planOpen(decision, own, pull, true);
  return { standing: { ...standing, beside: task.id }, act };
}

function planEnd(decision: Decision, own: Tie, { state }: PullRequestState): Plan {
  const { task } = own;
  const reason = state === 'merged' ? 'The pull request was merged unverified.' : 'The pull request was closed.';
  return {
    standing: { reference: referenceOf(own), approvers: [] },
    act: task && isOpen(task) ? () => close(decision, task, reason) : undefined,
  };
}

function planOpen(decision: Decision, tie: Tie, pull: PullRequestState, isOwn: boolean): Plan {
  const { registry } = decision;
  const { task, judged } = tie;
  const standing = { reference: referenceOf(tie), task, approvers: [] };
  const isAskedAnew = isOwn && task && !task.landed && task.status !== 'cancelled' && isOutdated(registry, task, pull);
  const isDue = needsClaim(tie, pull, isOwn) || isAskedAnew;
  if (judged && !isDue)
    return planVerdict(decision, { ...standing, task: judged.task, claim: judged.claim.number }, pull);

  const obstacle = whyNotClaimable(decision, tie, pull, isOwn);
  if (obstacle) return { standing: { ...standing, obstacle } };
  if (!judged && isOutsider(registry, pull) && !pull.outsiders_pool) {
    const approvers = approversOf(registry, pull);
    const isAdmitted = pull.approvals?.some(({ user }) => approvers.includes(user));
    if (!isAdmitted) return { standing: { ...standing, awaits_admission: true, approvers } };
  }
  return { standing, act: () => claimPush(decision, tie, pull, isOwn) };
}

function planVerdict(decision: Decision, standing: PullRequestStanding & { task: Task }, pull: PullRequestState): Plan {
  const { task, claim } = standing;
  if (task.status !== 'awaiting_approval' || claim !== task.claims.length) return { standing };
  const approvers = approversOf(decision.registry, pull, task);
  const approval = pull.approvals?.find(({ user }) => approvers.includes(user));
  const act = ({ user, url }: { user: string; url: string }): Task =>
    decision.onBehalfOf(actorOf(decision.registry, user) as Actor, () =>
      approve(decision, {
        task_id: task.id,
        claim,
        decision: 'approved',
        acknowledge: task.disclosures.map(({ code }) => code),
        notes: `In the review ${url}`,
      }),
    );
  return { standing: { ...standing, approvers }, act: approval && (() => act(approval)) };
}
