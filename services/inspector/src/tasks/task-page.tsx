import type { Inbox } from '@countersign/contracts/inbox';
import { openEscalation } from '@countersign/contracts/open-notices';
import { landingOf } from '@countersign/contracts/landing';
import type { Task } from '@countersign/contracts/task';
import type { ComponentChildren, VNode } from 'preact';
import { duration, localTime, spaced, withLocalTime } from '../format';
import { useQuery } from '../hooks';
import { Cards } from '../inbox/cards';
import { Facts, Loaded, Panel } from '../parts/panel';
import { ProjectTag } from '../parts/projects';
import { Ago, Badge, Commit, Copy, Strikes, Words } from '../parts/text';
import { href } from '../route';
import { type Tone, toneOf } from '../tones';
import { Attempts } from './attempts';
import { Contract } from './contract';
import { Dependencies, Lineage } from './relations';
import { Disclosures, Result } from './result';
import { StatusBadges } from './status-badges';

const HISTORY_SHOWN = 12;

interface Props {
  task: Task;
  /** What the reader may decide about it. */
  inbox?: Inbox;
}

function Standing({ task, inbox }: Props): VNode {
  const { status, escalation, blocker, guidance, cancellation } = task;
  const notice = inbox?.notices.find(({ id }) => id === openEscalation(task));
  const toInbox = notice && <a href={href('/inbox', { notice: notice.id })}>Open in the inbox</a>;
  const callout = (tone: Tone, lead: string, text?: string, action?: ComponentChildren): VNode => (
    <p class={`callout spread ${tone}`}>
      <span>
        <b>{lead}</b> <Words text={text} />
      </span>
      {action}
    </p>
  );
  return (
    <>
      {status === 'escalated' &&
        callout('urgent', 'Only a manager moves this on.', notice ? undefined : escalation?.detail, toInbox)}
      {status === 'awaiting_approval' &&
        !inbox?.approvals.length &&
        callout('warn', 'Not verified yet.', 'Its assigner or a manager must acknowledge each disclosure.')}
      {status === 'blocked' && callout('warn', 'Blocked.', blocker && withLocalTime(blocker))}
      {cancellation && callout('plain', `Cancelled by ${cancellation.by}.`, cancellation.reason)}
      {guidance && callout('busy', 'The manager’s guidance:', guidance)}
    </>
  );
}

function Details({ task }: { task: Task }): VNode {
  const { assignee, repository, plan, scope, deadline, recheck } = task;
  const listed = (field: string, name?: string): ComponentChildren =>
    name && <a href={href('/tasks', { [field]: name })}>{name}</a>;
  const paths = (globs?: string[]): ComponentChildren => globs?.length && <Words text={globs.join('\n')} />;
  return (
    <Panel title="Details">
      <Facts
        of={{
          Assignee: listed('assignee', assignee),
          Assigner: listed('assigner', task.assigner),
          Combines: task.combines?.map((id) => (
            <div>
              <a href={`#/tasks/${id}`}>{id}</a>
            </div>
          )),
          Makers: task.makers.join(', '),
          Pool: listed('pool', task.pool),
          Repository: listed('repository', repository?.name),
          Base: repository?.base && <Commit id={repository.base} />,
          Follows: repository?.follow,
          [`Landed on ${task.landed?.branch}`]: task.landed && <Commit id={task.landed.commit} />,
          'Reverted by': task.reverted && <Commit id={task.reverted.commit} />,
          Plan: listed('plan', plan?.name),
          Stage: task.stage,
          'On rejection': task.on_rejection,
          'May change': paths(scope?.allow),
          'Must not change': paths(scope?.forbid),
          Protected: paths(task.protect),
          Evidence: task.evidence_required?.join(', '),
          Accepted: task.accept_disclosures?.map(spaced).join(', '),
          Deadline: deadline && <Ago time={deadline} />,
          Recheck: recheck && `every ${duration(recheck)}`,
          Created: localTime(task.created_at),
        }}
      />
    </Panel>
  );
}

function History({ task }: { task: Task }): VNode {
  return (
    <Panel title="History" aside={<a href={href('/events', { task_id: task.id })}>All events</a>}>
      <ol class="facets">
        {task.history
          .slice(-HISTORY_SHOWN)
          .reverse()
          .map(({ position, type, actor, time }) => (
            <li title={`${actor}, ${localTime(time)}`}>
              <i class={`swatch ${toneOf(type)}`} />
              <a class="mono plain-link" href={href('/events', { task_id: task.id, at: String(position) })}>
                {type}
              </a>
              <span class="muted">
                <Ago time={time} />
              </span>
            </li>
          ))}
      </ol>
    </Panel>
  );
}

function Checks({ checks }: { checks: NonNullable<Task['checks']> }): VNode {
  return (
    <Panel title="Output checks">
      <div class="stack tight">
        {checks.map(({ name, passed, by, provenance = 'none', label, notes }) => (
          <div class="row">
            <Badge of={passed ? 'passed' : 'failed'} /> <Words text={notes ? `${name}: ${notes}` : name} />
            <span class="muted">
              by {by}, provenance: {provenance}
            </span>
            {label && <Badge of={label} tone="warn" />}
          </div>
        ))}
      </div>
    </Panel>
  );
}

function Page({ task, inbox }: Props): VNode {
  const { id, title, regression, disclosures, checks } = task;
  return (
    <div class="stack">
      <div class="spread">
        <div class="stack tight">
          <h1>
            <Words text={title} />
          </h1>
          <div class="row one-line">
            <StatusBadges task={{ ...task, landing: landingOf(task) }} />
            {regression && <Badge of="regression" />}
            <Strikes count={task.strikes} limit={task.strike_limit} />
            <ProjectTag project={task.project} />
            <span class="mono muted">{id}</span>
            <span class="muted">
              <Ago time={task.status_since} />
            </span>
          </div>
        </div>
        <Copy label="Copy JSON" text={JSON.stringify(task, null, 2)} />
      </div>
      {inbox && <Cards latest={inbox} brief />}
      <Standing task={task} inbox={inbox} />
      <div class="with-side">
        <div class="stack">
          <Contract task={task} />
          {regression && (
            <Panel title="Regression" aside="the steps failed after it was verified">
              <div class="stack">
                <Result task_id={id} result={regression} />
              </div>
            </Panel>
          )}
          {disclosures.length > 0 && (
            <Panel title="Disclosures">
              <div class="stack tight">
                <Disclosures disclosures={disclosures} />
              </div>
            </Panel>
          )}
          <Attempts task={task} />
          {checks && <Checks checks={checks} />}
        </div>
        <div class="stack">
          <Details task={task} />
          {(task.supersedes ?? task.superseded_by) && <Lineage task={task} />}
          <Dependencies task={task} />
          <History task={task} />
        </div>
      </div>
    </div>
  );
}

export function TaskPage({ id }: { id: string }): VNode {
  const task = useQuery('get_task', { task_id: id }, { refreshSeconds: 3 });
  const inbox = useQuery('get_inbox', { task_id: id }, { refreshSeconds: 3 });
  // The two are drawn together, so that buttons do not arrive where the reader was about to click on something else.
  return (
    <Loaded query={inbox.loading ? { loading: true } : task}>
      {(shown) => <Page task={shown} inbox={inbox.data} />}
    </Loaded>
  );
}
