import type { Actor } from '@countersign/contracts/actor';
import type { PullRequestStanding, PullRequestState } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { isOpen } from '../guards';
import { approve } from '../rules/verify';
import { claimPush, isToFollow } from './claim-push';
import { needsClaim, whyNotClaimable } from './needs-claim';
import { close, fallsShortOfRules } from './own-task';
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
  const [own, named] = [ownTie(decision, pull), namedTie(decision, pull)];
  if (!named) return planFor(decision, own, pull);
  if (named.judged && needsOwnBeside(decision, named.judged, pull)) {
    const { standing, act } = planFor(decision, own, pull);
    return { standing: { ...standing, beside: named.judged.task.id }, act };
  }
  const { standing, act } = planFor(decision, named, pull);
  const { task: idle } = own;
  if (act || !idle || !isOpen(idle) || !named.judged) return { standing, act };
  return { standing, act: () => close(decision, idle, `The task ${named.task?.id} decides on the pull request.`) };
}

/** A named task can be verified without the repository's steps, or for another branch. Then those must pass on this one too. */
const needsOwnBeside = (
  { registry }: Decision,
  { task, claim }: NonNullable<Tie['judged']>,
  pull: PullRequestState,
): boolean =>
  claim.status === 'verified' &&
  (fallsShortOfRules(registry, task) ||
    (task.repository?.follow !== pull.target && (task.superseded_by !== undefined || !isToFollow(task, pull))));

function planFor(decision: Decision, tie: Tie, pull: PullRequestState): Plan {
  const { registry } = decision;
  const { task, judged } = tie;
  const standing = { reference: referenceOf(tie), task, approvers: [] };
  if (judged && !needsClaim(decision, tie, pull))
    return planVerdict(decision, { ...standing, task: judged.task, claim: judged.claim.number }, pull);

  const obstacle = whyNotClaimable(decision, tie, pull);
  if (obstacle) return { standing: { ...standing, obstacle } };
  if (!judged && isOutsider(registry, pull) && !pull.outsiders_pool) {
    const approvers = approversOf(registry, pull);
    const isAdmitted = pull.approvals?.some(({ user }) => approvers.includes(user));
    if (!isAdmitted) return { standing: { ...standing, awaits_admission: true, approvers } };
  }
  return { standing, act: () => claimPush(decision, tie, pull) };
}

function planVerdict(decision: Decision, standing: PullRequestStanding & { task: Task }, pull: PullRequestState): Plan {
  const { task, claim } = standing;
  if (task.status === 'verified' && task.repository?.follow !== pull.target)
    return { standing: { ...standing, obstacle: `${task.id} was not judged on ${pull.target}. Push a new commit.` } };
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
