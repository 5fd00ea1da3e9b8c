import type { Inbox } from '@countersign/contracts/inbox';
import type { VNode } from 'preact';
import { call } from '../api';
import { useQuery } from '../hooks';
import { Ago, Badge, Code, Commit, Words } from '../parts/text';
import { Artifact } from '../tasks/artifact';
import { toneOf } from '../tones';
import { type Action, ActionForm, textIn } from './action-form';
import { CardHeading } from './card-heading';

type Notice = Inbox['notices'][number];

function actionsOf({ id: notice_id, task_id = '', actions }: Notice): Action[] {
  const resolve = (action: 'resume' | 'reassign' | 'cancel') => (form: FormData) =>
    call('resolve_escalation', {
      task_id,
      action,
      guidance: textIn(form, 'guidance'),
      assignee: action === 'reassign' ? textIn(form, 'assignee') : undefined,
    });
  const known: Record<string, Action> = {
    resume: {
      label: 'Resume',
      style: 'primary',
      lacks: (form) => !textIn(form, 'guidance') && 'To resume, say what the worker should do differently.',
      run: resolve('resume'),
      done: `${task_id} is resumed, with three more attempts.`,
    },
    reassign: {
      label: 'Reassign',
      lacks: (form) => !textIn(form, 'assignee') && 'Choose who takes the task over.',
      run: resolve('reassign'),
      done: `${task_id} is reassigned, with three more attempts.`,
    },
    acknowledge: {
      label: 'Acknowledge',
      run: () => call('acknowledge_notice', { notice_id }),
      done: 'The notice is acknowledged, and climbs no further.',
    },
    cancel: {
      label: 'Cancel the task',
      style: 'danger',
      lacks: (form) => !textIn(form, 'guidance') && 'A cancelled task cannot be reopened. Write the reason first.',
      run: (form) => call('cancel_task', { task_id, reason: textIn(form, 'guidance') }),
      done: `${task_id} is cancelled.`,
    },
  };
  return Object.entries(known).flatMap(([name, action]) => ((actions as string[]).includes(name) ? action : []));
}

function WorkerChoice({ current }: { current?: string }): VNode {
  const actors = useQuery('list_actors', {}).data?.actors ?? [];
  return (
    <label>
      New assignee
      <select name="assignee">
        <option value="">Choose a worker</option>
        {actors
          .filter(({ name, roles }) => roles.includes('worker') && name !== current)
          .map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
      </select>
    </label>
  );
}

export function NoticeCard({ notice, onDone }: { notice: Notice; onDone: (message: string) => void }): VNode {
  const { kind, task, pool, detail, advice, rejections, refusal, acknowledged, closed_at, actions } = notice;
  return (
    <article class={`panel card stack ${toneOf(kind)}`}>
      <CardHeading kind={kind} task={task} title={`Pool ${pool}`} time={notice.opened_at} />
      <p>
        <b>
          <Words text={detail} />
        </b>{' '}
        {!closed_at && advice}
      </p>
      {rejections.map(({ task_id, claim, strike, claimant, commit, time, output, logs }, index) => (
        <details open={index === rejections.length - 1}>
          <summary>
            {strike ? `Strike ${strike}` : `Claim ${claim}`}{' '}
            <span class="muted">
              by {claimant}, <Ago time={time} /> {commit && <Commit id={commit} />}
            </span>
          </summary>
          <Code text={output} />
          {logs.map(({ step, digest }, place) => (
            <Artifact
              label={`Log of ${step}`}
              task_id={task_id}
              digest={digest}
              opened={place === 0 && index === rejections.length - 1}
            />
          ))}
        </details>
      ))}
      {refusal && <Code text={refusal} />}
      {(acknowledged ?? closed_at) && (
        <div class="row">
          {acknowledged && <Badge of={`acknowledged by ${acknowledged.by}`} />}
          {closed_at && <Badge of="closed: its cause is gone" tone="good" />}
        </div>
      )}
      {actionsOf(notice).length > 0 && (
        <ActionForm actions={actionsOf(notice)} onDone={onDone}>
          <div class="fields">
            {actions.some((action) => action === 'resume' || action === 'cancel') && (
              <label>
                Guidance, or the reason to cancel
                <textarea name="guidance" rows={2} />
              </label>
            )}
            {actions.includes('reassign') && <WorkerChoice current={task?.assignee} />}
          </div>
        </ActionForm>
      )}
    </article>
  );
}
