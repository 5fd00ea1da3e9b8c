import type { DomainEvent } from '@countersign/contracts/event';
import { limits } from '@countersign/contracts/limits';
import type { Proposal } from '@countersign/contracts/proposal';
import type { Task } from '@countersign/contracts/task';
import { claimChanges, voidClaim } from './evolve-claims';
import { leaseAfter } from './evolve-lease';
import { labelled, maker, withItem } from './evolve-makers';
import { besideRequired } from './same-steps';

const HISTORY_LENGTH = 200;

const without = <Item>(items: Item[] = [], item: Item): Item[] => items.filter((other) => other !== item);

/** A task after one more of its events. */
export function evolve(before: Task | undefined, event: DomainEvent): Task {
  const { position, type, actor, time } = event;
  const prior = event.type === 'task.created' ? born(event) : before;
  if (!prior) throw new Error(`Event ${position} is about ${event.subject}, which was never created.`);
  const task = { ...prior, ...changes(prior, event) };
  task.history = [...prior.history.slice(1 - HISTORY_LENGTH), { position, type, actor, time }];
  if (task.status !== prior.status) task.status_since = time;
  if (task.lease) task.lease = leaseAfter(task.lease, task, event);
  return task;
}

function born({ project, subject, time, position, data }: DomainEvent & { type: 'task.created' }): Task {
  const { contract, ...rest } = data;
  return {
    id: subject as string,
    project,
    status: data.assignee ? 'assigned' : 'pending',
    status_since: time,
    created_at: time,
    position,
    ...contract,
    ...rest,
    // Each edge follows as an event of its own, to the latest successor of the task that the contract names.
    depends_on: [],
    children: [],
    dependents: [],
    waiting_on: [],
    disclosures: [],
    claims: [],
    history: [],
  };
}

function changes(task: Task, event: DomainEvent): Partial<Task> {
  const { actor: by, time } = event;
  switch (event.type) {
    case 'task.assigned':
      return {
        status: 'assigned',
        assignee: event.data.assignee,
        lease: event.data.lease === undefined ? undefined : { seconds: event.data.lease },
        blocker: undefined,
        ...maker(task, event.data.assignee, event.data.team),
      };
    case 'task.released':
      return {
        status: 'pending',
        assignee: undefined,
        lease: undefined,
        blocker: undefined,
        releases: withItem(task.releases, { ...event.data, time }),
      };
    case 'task.accepted':
      return { status: 'accepted' };
    case 'task.started':
      return { status: 'in_progress', blocker: undefined };
    case 'task.blocked':
      return { status: 'blocked', blocker: event.data.reason, ...voidClaim(task) };
    case 'task.cancelled':
      return { status: 'cancelled', escalation: undefined, ...voidClaim(task) };
    case 'task.escalated':
      return { status: 'escalated', escalation: event.data, ...voidClaim(task) };
    case 'task.resumed':
      return { ...event.data, escalation: undefined, refusals: undefined, misses: undefined };
    case 'task.rejected':
      return { status: 'rejected' };
    case 'task.superseded':
      return { superseded_by: event.data.task_id, ...voidRecheck(task) };
    case 'task.regressed':
      return { regression: event.data.result };
    case 'task.landed':
      return { landed: event.data, reverted: undefined };
    case 'task.reverted':
      return { reverted: event.data };
    case 'maker.added':
      return maker(task, event.data.name, event.data.team);
    case 'steps.added':
      return { verification_steps: [...task.verification_steps, ...event.data.steps] };
    case 'floor.applied':
      return {
        verification_steps: [...event.data.steps, ...besideRequired(task.verification_steps, event.data.steps)],
        protect: [...(task.protect ?? []), ...event.data.protect],
      };
    case 'waiver.granted':
      return { waivers: withItem(task.waivers, { ...event.data, by }) };
    case 'base.moved':
      return { repository: task.repository && { ...task.repository, base: event.data.base } };
    case 'branch.followed':
      return { repository: task.repository && { ...task.repository, follow: event.data.branch } };
    case 'check.recorded':
      return { checks: withItem(task.checks, labelled({ ...event.data, by, time }, task)) };
    case 'review.recorded':
      return {
        gate_runs: [
          ...(task.gate_runs ?? []).filter((run) => run.review !== event.data.review),
          { ...event.data, time },
        ],
      };
    case 'counter_test.kept':
      return { counter_tests: withItem(task.counter_tests, event.data).slice(-limits.keptCounterTests) };
    case 'disclosure.added':
      return { disclosures: [...task.disclosures, event.data] };
    case 'evidence.flagged':
      return { evidence_seen: withItem(task.evidence_seen, event.data.found) };
    case 'dependency.added': {
      const { task_id, child, met } = event.data;
      const edge = child ? 'children' : 'depends_on';
      return { [edge]: withItem(task[edge], task_id), ...(!met && { waiting_on: withItem(task.waiting_on, task_id) }) };
    }
    case 'dependency.met':
      return { waiting_on: without(task.waiting_on, event.data.task_id) };
    case 'dependency.dropped': {
      const { task_id } = event.data;
      const [depends_on, children] = [without(task.depends_on, task_id), without(task.children, task_id)];
      return { depends_on, children, waiting_on: without(task.waiting_on, task_id) };
    }
    case 'dependent.added':
      return { dependents: withItem(task.dependents, event.data.task_id) };
    case 'proposal.made': {
      const { proposal: number, contract, notice_id } = event.data;
      const made: Proposal = { number, status: 'open', by, title: contract.title, contract, notice_id };
      return { proposals: withItem(task.proposals, made) };
    }
    case 'proposal.accepted':
    case 'proposal.declined': {
      const { proposal: number, ...answer } = event.data;
      const status = event.type === 'proposal.accepted' ? 'accepted' : 'declined';
      const answered = (made: Proposal): Proposal => ({ ...made, status, contract: undefined, ...answer });
      return { proposals: task.proposals?.map((each) => (each.number === number ? answered(each) : each)) };
    }
    case 'recheck.started':
    case 'recheck.finished':
      return { last_recheck: { run: event.data.run, time, running: event.type === 'recheck.started' } };
    case 'recheck.stopped':
      return { recheck: undefined, ...voidRecheck(task) };
    case 'notice.opened':
      return { open_notices: withItem(task.open_notices, event.data.notice_id) };
    case 'notice.closed':
      return { open_notices: without(task.open_notices, event.data.notice_id) };
    default:
      return claimChanges(task, event);
  }
}

const voidRecheck = ({ last_recheck }: Task): Partial<Task> =>
  last_recheck?.running ? { last_recheck: { ...last_recheck, running: false } } : {};
