import type { Rejection } from '@countersign/contracts/inbox';
import type { VNode } from 'preact';
import { call } from '../api';
import { withLocalTime } from '../format';
import { Ago, Badge, Code, Commit, Words } from '../parts/text';
import { Artifact } from '../tasks/artifact';
import { toneOf } from '../tones';
import { type Action, ActionForm } from './action-form';
import { CardHeading } from './card-heading';
import type { CardProps, Notice } from './cards-of';
import { ClaimEvidence } from './claim-card';
import { ClaimForm } from './claim-form';
import { EscalationForm } from './escalation-form';
import { StalledForm } from './stalled-form';

/** A log is fetched only when it is opened, since its arrival would move the buttons below it. */
function Strike({ rejection, isLast }: { rejection: Rejection; isLast: boolean }): VNode {
  const { task_id, claim, strike, claimant, commit, time, output, logs } = rejection;
  return (
    <details class="strike" open={isLast}>
      <summary>
        {strike ? `Strike ${strike}` : `Claim ${claim}`}{' '}
        <span class="muted">
          by {claimant}, <Ago time={time} /> {commit && <Commit id={commit} />}
        </span>
      </summary>
      <Code text={output} />
      {logs.map(({ step, digest }) => (
        <Artifact label={`Log of ${step}`} task_id={task_id} digest={digest} />
      ))}
    </details>
  );
}

function NoticeForm({ notice, movedOn }: { notice: Notice; movedOn: boolean }): VNode | null {
  const { id: notice_id, kind, task, waiting, escalation, may_steer, actions } = notice;
  const acknowledge: Action = {
    label: 'Acknowledge',
    keepsOpen: (waiting ?? escalation) !== undefined || kind === 'blocked',
    async run() {
      await call('acknowledge_notice', { notice_id });
      return 'The notice is acknowledged, and climbs no further.';
    },
  };
  const also = actions.includes('acknowledge') ? [acknowledge] : [];
  if (waiting) return <ClaimForm waiting={waiting} movedOn={movedOn} also={also} />;
  if (task && escalation) return <EscalationForm task={task} escalation={escalation} movedOn={movedOn} also={also} />;
  if (task && may_steer) return <StalledForm task={task} movedOn={movedOn} also={also} />;
  return also.length > 0 ? <ActionForm actions={also} movedOn={movedOn} /> : null;
}

export function NoticeCard({ notice, movedOn, brief }: CardProps & { notice: Notice }): VNode {
  const { kind, task, pool, detail, advice, guidance, rejections, refusal, waiting, acknowledged, closed_at } = notice;
  const subject = waiting ? `Attempt ${waiting.claim}, by ${waiting.claimant},` : 'This task';
  const title = task ? `${subject} waits for you` : pool ? `Pool ${pool}` : `${notice.branch} of ${notice.repository}`;
  return (
    <article class={`panel card stack ${toneOf(kind)}`}>
      <CardHeading kind={kind} task={brief ? undefined : task} title={title} time={notice.opened_at} />
      <p>
        <b>
          <Words text={withLocalTime(detail)} />
        </b>{' '}
        {!closed_at && advice}
      </p>
      {!brief && (
        <>
          {guidance && (
            <blockquote>
              <h4>The guidance when it was last resumed</h4>
              <Words text={guidance} />
            </blockquote>
          )}
          {rejections.map((rejection, index) => (
            <Strike rejection={rejection} isLast={index === rejections.length - 1} />
          ))}
          {refusal && <Code text={refusal} />}
          {waiting && <ClaimEvidence waiting={waiting} />}
        </>
      )}
      {(acknowledged ?? closed_at) && (
        <div class="row">
          {acknowledged && <Badge of={`acknowledged by ${acknowledged.by}`} />}
          {closed_at && <Badge of="closed: its cause is gone" tone="good" />}
        </div>
      )}
      <NoticeForm notice={notice} movedOn={movedOn} />
    </article>
  );
}
