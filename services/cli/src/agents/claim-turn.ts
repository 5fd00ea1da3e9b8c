import { HOOK_SECONDS, type HookAnswer } from '@countersign/agents/hook-protocol';
import { type Claim, isDue, type Plan } from '@countersign/agents/turns/claims';
import { type Edit, editsOf, isOwed, type Session, sessionOf } from '@countersign/agents/turns/ledger';
import { sendsBack } from '@countersign/agents/turns/sharing';
import type { Client } from '@countersign/client/client';
import { isSentBack } from '@countersign/client/send-back';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { withClient } from '../connection';
import { explainOutcome } from '../explain-outcome';
import type { Check } from './check-turn';
import { followClaim, isWorkable, saysMore, summaryOf } from './follow-claim';
import type { Identity } from './project';
import { withServer } from './project-server';
import { requestTerms } from './request-terms';
import { couldNotCheck, placeName } from './turn-messages';
import * as say from './verdict-messages';

/** Leaves time to say that the work is unverified, since an agent that ends a slow hook says nothing. */
const WAIT_MS = (HOOK_SECONDS - 60) * 1000;
const TITLE_LENGTH = 120;
const BASES_SOUGHT = 200;

interface Desk extends Check {
  /** Sets the contract, so that the agent is only ever a maker. */
  person: Client;
  maker: Client;
  assignee: string;
  /** The session as it was when it stopped. */
  state: Session;
}

/** Makes each claim that is due, and answers with the plan as it stands once earlier verdicts are taken into account. */
export async function claimTurn(check: Check, first: Plan): Promise<{ plan: Plan; answers: HookAnswer[] }> {
  const { file, session, options } = check;
  const project = await withServer(check.project, options);
  const state = sessionOf(file.read().ledger, session);
  const identity = project.agents[state.agent] as Identity;
  const as = <T>({ token }: Identity, work: (client: Client) => Promise<T>): Promise<T> =>
    withClient(work, { url: project.url, token, timeoutSeconds: 15 });
  return as(project.person, (person) =>
    as(identity, (maker) => claimAll({ ...check, person, maker, assignee: identity.name, state }, first)),
  );
}

async function claimAll(desk: Desk, first: Plan): Promise<{ plan: Plan; answers: HookAnswer[] }> {
  const { open, answers, hasNews } = await followUp(desk);
  const plan = hasNews ? await desk.plan() : first;
  const take = (edits: Edit[]): Task | undefined => {
    const task = edits.map((edit) => open.get(edit.task ?? '')).find(Boolean);
    open.delete(task?.id ?? '');
    return task;
  };
  const carried = plan.claims.map(({ edits }) => take(edits));
  const dropped = [...plan.undone, ...plan.lost, ...plan.claims.flatMap(({ edits }) => edits)];
  for (const [index, claim] of plan.claims.entries()) {
    // An agent that starts its work over keeps its strikes.
    if (isDue(claim)) answers.push(await claimOne(desk, claim, carried[index] ?? take(dropped)).catch(couldNotCheck));
  }
  for (let task = take(dropped); task; task = take(dropped)) {
    await desk.person.call('cancel_task', { task_id: task.id, reason: 'The changes were taken back.' });
    answers.push(say.withdrawn(task));
  }
  return { plan, answers };
}

const follow = ({ maker }: Desk, task: Task): Promise<Task> =>
  followClaim(maker, task, ({ inconclusive }) => inconclusive !== undefined || performance.now() > WAIT_MS);

const isUndecided = (task: Task): boolean =>
  isWorkable(task) || ['claimed', 'awaiting_approval', 'escalated'].includes(task.status);

/** Brings the ledger in line with what has become of the session's tasks, and answers with those that are still open. */
async function followUp(desk: Desk): Promise<{ open: Map<string, Task>; answers: HookAnswer[]; hasNews: boolean }> {
  const all = editsOf(desk.file.read().ledger, desk.session).filter(({ leftOn }) => !leftOn);
  const found = { open: new Map<string, Task>(), answers: [] as HookAnswer[], hasNews: false };
  for (const task_id of new Set(all.flatMap(({ task }) => task ?? []))) {
    const task = await desk.maker.call('get_task', { task_id }).then(
      (known) => follow(desk, known),
      (error: unknown) => {
        if (!(error instanceof Problem && error.code === 'E_NOT_FOUND')) throw error;
      },
    );
    if (!task) continue;
    const edits = all.filter((edit) => edit.task === task_id);
    const isDeclined = isWorkable(task) && !edits.every(isOwed);
    if (isDeclined) await desk.record(edits, 'rejected');
    if (isUndecided(task)) found.open.set(task_id, task);
    else {
      const isVerified = task.status === 'verified';
      await desk.record(isVerified ? edits.filter((edit) => isIn(task, edit)) : edits, 'settled');
      if (isVerified && edits.some(isOwed)) found.answers.push(say.passed(task));
    }
    found.hasNews ||= isDeclined || !isUndecided(task);
  }
  return found;
}

const isIn = ({ claims }: Task, { claim }: Edit): boolean => claim !== undefined && claim === claims.at(-1)?.commit;

/** Whether the task can take no claim for now, or has had this very one. */
async function isAnswerTo({ file, state }: Desk, task: Task, { edits, tree }: Claim): Promise<boolean> {
  if (task.status === 'escalated' || task.status === 'claimed') return true;
  const last = task.claims.at(-1);
  if (!last?.commit || last.status === 'void' || saysMore(state.fields, last)) return false;
  return edits.every((edit) => isIn(task, edit)) || (await file.snapshots.treeOf(last.commit)) === tree;
}

async function claimOne(desk: Desk, claim: Claim, open: Task | undefined): Promise<HookAnswer> {
  const { file, maker, summary, state } = desk;
  if (open && (await isAnswerTo(desk, open, claim))) return conclude(desk, open, claim);
  const { task_id, base } = await (open ? rebase(desk, open, claim) : create(desk, claim));
  const commit = await file.snapshots.commit(claim.tree, [base], 'The agent’s changes');
  // This is written first, so that the stop after a killed hook takes up the claim and does not repeat it.
  await file.tell({ type: 'claim', edits: claim.edits.map(({ id }) => id), task: task_id, commit });
  await send(desk, claim, commit);
  try {
    const claimed = await maker.call('claim_done', { task_id, summary: summaryOf(summary), commit, ...state.fields });
    return await conclude(desk, await follow(desk, claimed), claim);
  } catch (error) {
    if (!(error instanceof Problem && error.code === 'E_GATE_REFUSED')) throw error;
    // One chance to finish the work or to correct the summary. An agent that stands by its words may stop.
    if (await isFirstTime(desk, `refused ${claim.tree}`)) return say.refused(error);
    await desk.record(claim.edits, 'paused');
    return say.refusedAgain(error);
  }
}

async function isFirstTime({ file, session, state }: Desk, what: string): Promise<boolean> {
  if (state.asked.includes(what)) return false;
  await file.tell({ type: 'ask', session, what });
  return true;
}

const send = ({ file, person, project, tree }: Desk, { site }: Claim, commit: string): Promise<boolean> =>
  file.snapshots.send(person, project.repository, commit, site.root ?? tree.root);

/** Where the agent has committed its work, the base is as a rule the commit from which it started. */
async function sendBase(desk: Desk, claim: Claim): Promise<string> {
  const { snapshots } = desk.file;
  const { tree, head } = claim.base;
  const list = ['rev-list', `--max-count=${BASES_SOUGHT}`, '--no-commit-header', '--format=%T %H'];
  const history = head && head.tree !== tree ? await snapshots.ask([...list, head.commit]) : undefined;
  const commit = RegExp(`^${tree} (.+)`, 'm').exec(history ?? '')?.[1];
  const base = await snapshots.commitOf(commit ? { tree, head: { commit, tree } } : claim.base);
  await send(desk, claim, base);
  return base;
}

async function create(desk: Desk, claim: Claim): Promise<{ task_id: string; base: string }> {
  const { project, person, assignee, state } = desk;
  const base = await sendBase(desk, claim);
  const [firstLine = ''] = state.prompts[0]?.trim().split(/\r?\n/, 1) ?? [];
  const { id } = await person.call('create_task', {
    title: [...firstLine].slice(0, TITLE_LENGTH).join('') || `Changes by ${assignee}`,
    ...requestTerms(state.prompts, project.review),
    repository: { name: project.repository, base },
    kind: 'any',
    accept_disclosures: project.accept,
    assignee,
  });
  return { task_id: id, base };
}

async function rebase(desk: Desk, task: Task, claim: Claim): Promise<{ task_id: string; base: string }> {
  const { id: task_id, status, repository, acceptance_criteria } = task;
  // Criteria never change, and work must not be struck for following a later prompt.
  if (acceptance_criteria[0] !== requestTerms(desk.state.prompts, desk.project.review).acceptance_criteria[0]) {
    await desk.person.call('cancel_task', { task_id, reason: 'The request has changed since the last claim.' });
    return create(desk, claim);
  }
  if (repository?.base && (await desk.file.snapshots.treeOf(repository.base)) === claim.base.tree) {
    // The server may since have dropped a bundle with one of its submodules or LFS files.
    await send(desk, claim, repository.base);
    return { task_id, base: repository.base };
  }
  const reason = 'Someone else changed the files since the last claim.';
  if (status === 'awaiting_approval') {
    // A new base would have the held claim judged again, and struck for not descending from it.
    await desk.person.call('cancel_task', { task_id, reason });
    return create(desk, claim);
  }
  const moved = { task_id, base: await sendBase(desk, claim) };
  // After a rebase or on another branch, the new base does not descend from the old one.
  await desk.person.call('move_base', { ...moved, reason });
  return moved;
}

async function conclude(desk: Desk, task: Task, { edits, site, tree }: Claim): Promise<HookAnswer> {
  const place = site.root === desk.tree.root ? '' : ` ${placeName(site.root ?? site.branch ?? '')}`;
  const goesBack = sendsBack(desk.state, edits);
  const isShared = goesBack !== 'yes';
  if (goesBack !== 'no' && isSentBack(task) && (await isFirstTime(desk, `held ${task.id} ${task.claims.length}`)))
    return say.sentBack(task, place, isShared);
  if (task.status === 'verified' || task.status === 'awaiting_approval') {
    await desk.record(edits, task.status === 'verified' ? 'settled' : 'held');
    return say.passed(task, tree === site.files.tree ? place : `${place} apart from another session’s unfinished work`);
  }
  if (task.status === 'claimed' || task.status === 'cancelled') return say.undecided(task);
  // The person resolves an escalation on the server, so each stop must ask it again.
  if (task.status === 'escalated') return say.escalated(task);
  const explained = await explainOutcome(desk.maker, task);
  if (goesBack !== 'no') {
    await desk.record(edits, 'rejected');
    return say.rejected(explained, place, isShared);
  }
  const reason = 'It is not known which session made the changes.';
  await desk.person.call('cancel_task', { task_id: task.id, reason });
  await desk.record(edits, 'settled');
  return say.rejectedShared(explained, place);
}
