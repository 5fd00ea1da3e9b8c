import type { WaitingClaim } from '@countersign/contracts/inbox';
import type { VNode } from 'preact';
import { WaitingChange } from '../change/waiting-change';
import { withLocalTime } from '../format';
import { Code, Commit, Words } from '../parts/text';
import { Criteria } from '../tasks/contract';
import { ClaimedCriteriaList, WrongTestList } from '../tasks/result';
import { toneOf } from '../tones';
import { CardHeading } from './card-heading';
import { ClaimForm } from './claim-form';
import type { CardProps } from './cards-of';

/** What a judge reads before deciding. */
export function ClaimEvidence({ waiting }: { waiting: WaitingClaim }): VNode {
  const { claimant, commit, summary, found, acceptance_criteria, output } = waiting;
  return (
    <>
      <Criteria criteria={acceptance_criteria} />
      <WaitingChange waiting={waiting} />
      {output && <Code text={output} />}
      <blockquote>
        <h4>
          {found ? 'Filed by the reconciler' : `What ${claimant} claims, unchecked`} {commit && <Commit id={commit} />}
        </h4>
        <Words text={found ? withLocalTime(summary) : summary} />
      </blockquote>
      <ClaimedCriteriaList criteria={waiting.criteria} />
      <WrongTestList tests={waiting.wrong_tests} />
    </>
  );
}

export function ClaimCard({ waiting, movedOn, brief }: CardProps & { waiting: WaitingClaim }): VNode {
  const { task, claim, claimant, actions } = waiting;
  const kind = actions.includes('approve') ? 'approval' : 'review';
  const title = `Attempt ${claim}, by ${claimant}, waits for your ${kind}`;
  return (
    <article class={`panel card stack ${toneOf(kind)}`}>
      <CardHeading kind={kind} task={brief ? undefined : task} title={title} time={task.status_since} />
      {!brief && <ClaimEvidence waiting={waiting} />}
      <ClaimForm waiting={waiting} movedOn={movedOn} />
    </article>
  );
}
