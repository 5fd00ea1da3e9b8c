import { HOOK_SECONDS, type HookAnswer, type HookEvent } from '@countersign/agents/hook-protocol';
import type { Client } from '@countersign/client/client';
import { isSentBack } from '@countersign/client/send-back';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { withClient } from '../connection';
import { explainOutcome } from '../explain-outcome';
import { followClaim, isWorkable, summaryOf } from './follow-claim';
import * as say from './hook-messages';
import type { Ledger } from './ledger';
import type { Identity, Project } from './project';

/** Leaves time to say that the work is unverified, since an agent that ends a slow hook says nothing. */
const WAIT_MS = (HOOK_SECONDS - 60) * 1000;

interface Turn {
  ledger: Ledger;
  project: Project;
  /** Sets the contract, so that the agent is only ever a maker. */
  person: Client;
  agent: Client;
  assignee: string;
}

/** Claims the files as they are, on the task that the agent's last rejection left open or else on a new one. */
export function claimTurn(ledger: Ledger, project: Project, identity: Identity, event: HookEvent): Promise<HookAnswer> {
  const as = ({ token }: Identity): { url: string; token: string; timeoutSeconds: number } => ({
    url: project.url,
    token,
    timeoutSeconds: 15,
  });
  return withClient(
    (person) =>
      withClient((agent) => check({ ledger, project, person, agent, assignee: identity.name }, event), as(identity)),
    as(project.person),
  );
}

const follow = ({ agent }: Turn, task: Task): Promise<Task> =>
  followClaim(agent, task, ({ inconclusive }) => inconclusive !== undefined || performance.now() > WAIT_MS);

async function check(turn: Turn, { turnText, lastMessage = turnText }: HookEvent): Promise<HookAnswer> {
  const { ledger, person, agent } = turn;
  const earlier = await earlierTask(turn);
  if (earlier && (await isAnswerTo(earlier, ledger))) return conclude(turn, earlier);
  const open = earlier && (await carryOn(earlier, ledger));

  if (ledger.now.tree === ledger.state.base.tree) {
    if (open) await person.call('cancel_task', { task_id: open.id, reason: 'The changes were taken back.' });
    ledger.settle();
    return open ? say.withdrawn(open) : {};
  }
  const { task_id, base } = await (open ? rebase(turn, open) : create(turn));
  const commit = await ledger.snapshots.commit(ledger.now.tree, [base], 'The agent’s changes');
  await ledger.snapshots.send(person, turn.project.repository, commit);
  const claim = { task_id, summary: summaryOf(lastMessage), commit };
  try {
    return await conclude(turn, await follow(turn, await agent.call('claim_done', claim)));
  } catch (error) {
    if (!(error instanceof Problem && error.code === 'E_GATE_REFUSED')) throw error;
    // One chance to finish the work or to correct the summary. An agent that stands by its words may stop.
    const answer = say.refused(error, ledger.state.refused === ledger.now.tree);
    ledger.state.refused = ledger.now.tree;
    if (answer.tell) ledger.state.judged = { tree: ledger.now.tree, tell: answer.tell };
    return answer;
  }
}

async function earlierTask(turn: Turn): Promise<Task | undefined> {
  const task_id = turn.ledger.state.task;
  try {
    return task_id === undefined ? undefined : await follow(turn, await turn.agent.call('get_task', { task_id }));
  } catch (error) {
    if (error instanceof Problem && error.code === 'E_NOT_FOUND') return undefined;
    throw error;
  }
}

/** Whether the task can take no claim for now, or has since got a verdict on these very files. */
async function isAnswerTo(task: Task, ledger: Ledger): Promise<boolean> {
  if (task.status === 'escalated' || task.status === 'claimed') return true;
  const { commit, status } = task.claims.at(-1) ?? {};
  if (!commit || status === 'void' || task.status === 'cancelled' || ledger.state.held) return false;
  return (await ledger.snapshots.treeOf(commit)) === ledger.now.tree;
}

/** The task, if it is still the one to claim, with the ledger brought in line with what became of it. */
async function carryOn(task: Task, ledger: Ledger): Promise<Task | undefined> {
  const { state } = ledger;
  const startFrom = async (commit: string | undefined): Promise<void> => {
    if (commit) state.base = { ...state.base, tree: await ledger.snapshots.treeOf(commit) };
  };
  if (isWorkable(task) || (task.status === 'awaiting_approval' && !state.held)) {
    if (state.held) await startFrom(task.repository?.base);
    state.held = false;
    return task;
  }
  if (task.status === 'cancelled') state.base = state.seen;
  else if (!state.held) await startFrom(task.claims.at(-1)?.commit);
  return undefined;
}

async function create({ ledger, project, person, assignee }: Turn): Promise<{ task_id: string; base: string }> {
  const base = await ledger.baseCommit();
  await ledger.snapshots.send(person, project.repository, base);
  const { id } = await person.call('create_task', {
    title: ledger.state.turn?.title || `Changes by ${assignee}`,
    acceptance_criteria: ['The repository’s checks pass with the agent’s changes.'],
    repository: { name: project.repository, base },
    kind: 'any',
    verify_by: 'steps',
    accept_disclosures: project.accept,
    assignee,
  });
  ledger.state = { ...ledger.state, task: id, held: false, sentBack: undefined };
  ledger.save();
  return { task_id: id, base };
}

async function rebase(turn: Turn, { id, status, repository }: Task): Promise<{ task_id: string; base: string }> {
  const { ledger, person } = turn;
  if (repository?.base && (await ledger.snapshots.treeOf(repository.base)) === ledger.state.base.tree)
    return { task_id: id, base: repository.base };
  const reason = 'The person changed the files between turns.';
  if (status === 'awaiting_approval') {
    // A new base would have the held claim judged again, and struck for not descending from it.
    await person.call('cancel_task', { task_id: id, reason });
    return create(turn);
  }
  const moved = { task_id: id, base: await ledger.baseCommit() };
  await ledger.snapshots.send(person, turn.project.repository, moved.base);
  // After a rebase or on another branch, the new base does not descend from the old one.
  await person.call('move_base', { ...moved, reason });
  return moved;
}

async function conclude({ ledger, agent }: Turn, task: Task): Promise<HookAnswer> {
  if (isSentBack(task) && ledger.state.sentBack !== task.claims.length) {
    ledger.state = { ...ledger.state, sentBack: task.claims.length, judged: undefined };
    return say.sentBack(task);
  }
  if (task.status === 'verified' || task.status === 'awaiting_approval') {
    ledger.settle(task.status === 'verified' ? undefined : task.id);
    return say.passed(task);
  }
  if (task.status === 'claimed' || task.status === 'cancelled') return say.undecided(task);
  // The person resolves an escalation on the server, so each stop must ask it again.
  const isEscalated = task.status === 'escalated';
  ledger.state.judged = isEscalated ? undefined : { tree: ledger.now.tree, tell: say.leftAsItWas(task) };
  return isEscalated ? say.escalated(task) : say.rejected(await explainOutcome(agent, task));
}
