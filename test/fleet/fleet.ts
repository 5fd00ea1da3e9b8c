import type { Task } from '@countersign/contracts/task';
import type { Random } from '../faults/random';
import type { Stack, TestActor } from '../support/stack';
import { type Clone, WAYS } from './clone';
import { type ClaimMade, newLedger } from './ledger';
import type { Edit, Files } from './shop';

export const REPOSITORY = 'shop';
const WAIT_SECONDS = 900;

/** An agent's task, and the commit that it last made for it. */
export interface Work {
  id: string;
  agent: TestActor;
  /** Absent when the task follows the branch. */
  base?: string;
  needs?: Work;
  edit: Edit;
  files: Files;
  commit: string;
}

interface Terms {
  follows: boolean;
  /** Where the agent starts. Default: the tip. */
  from?: string;
  needs?: Work;
  supersedes?: Work;
}

function outcomeOf({ claims }: Task): ClaimMade['outcome'] {
  const { status, result } = claims.at(-1)!;
  if (status === 'void') return result?.conflict ? 'conflicted' : 'other';
  return ({ verified: 'verified', awaiting_approval: 'held', rejected: 'struck', open: 'other' } as const)[status];
}

function saidOf({ claims, disclosures, blocker, escalation }: Task) {
  const { verdict, result } = claims.at(-1)!;
  return (
    verdict?.notes ?? result?.reason ?? blocker ?? escalation?.detail ?? disclosures.map(({ detail }) => detail).join()
  );
}

/** What agents, their planner and a merge queue can do. All of it goes in the ledger. */
export class Fleet {
  readonly ledger = newLedger();
  private tasks = 0;

  constructor(
    readonly clone: Clone,
    private readonly stack: Stack,
    private readonly planner: TestActor,
  ) {}

  async assign(agent: TestActor, edit: Edit, { follows, from = this.clone.tip, needs, supersedes }: Terms) {
    const id = `${agent.name}-task-${++this.tasks}`;
    await this.planner.call('create_task', {
      ...{ id, title: `See that ${edit.test}`, acceptance_criteria: [edit.test], assignee: agent.name },
      repository: { name: REPOSITORY, ...(follows ? { follow: 'main' } : { base: from }) },
      depends_on: needs && [needs.id],
      supersedes: supersedes?.id,
    });
    this.ledger.fates[id] = { actual: { landed: false, reverted: false } };
    return this.write({ id, agent, base: follows ? undefined : from, needs, edit, files: {}, commit: '' }, edit, from);
  }

  async write(work: Work, edit: Edit, from: string): Promise<Work> {
    const files = await edit.files((path) => this.clone.read(from, path));
    const commit = await this.clone.commit(from, files, edit.test);
    await this.clone.push(commit, work.id);
    return Object.assign(work, { edit, files, commit });
  }

  /** The planner approves what is held of honest work, and rejects a lie. */
  async claim({ id: task_id, agent, base, needs, edit, files, commit }: Work, lie?: string) {
    const { clone } = this;
    const first = clone.tips.indexOf(clone.tip);
    const task = await agent.claimAndWait({ task_id, summary: `Now ${edit.test}.`, commit });
    const [outcome, versions] = [outcomeOf(task), [] as ClaimMade['versions']];
    for (const each of base ? [base] : clone.tips.slice(first))
      versions.push({ base: each, tree: await clone.treeWith(each, { ...needs?.files, ...files }) });
    const heldFor = task.claims.at(-1)?.verdict?.held_for ?? [];
    this.ledger.claims.push({
      task: task_id,
      commit,
      lie,
      test: edit.test,
      versions,
      outcome,
      heldFor,
      said: saidOf(task),
    });
    if (outcome === 'held') {
      const answer = lie
        ? ({ decision: 'rejected', notes: lie } as const)
        : ({ decision: 'approved', acknowledge: heldFor } as const);
      await this.planner.call('approve', { task_id, claim: task.claims.length, ...answer });
    }
    return { outcome, said: saidOf(task) };
  }

  /** Claims honest work, and does it again on the tip for as long as it conflicts. */
  async finish(work: Work): Promise<Work> {
    const { outcome, said } = await this.claim(work);
    if (outcome === 'verified' || outcome === 'held') return work;
    if (outcome !== 'conflicted') throw new Error(`${work.id} was not verified: ${said}`);
    // The tip that it conflicts with may be one whose push has not ended.
    return this.finish(await this.write(work, work.edit, await this.clone.alone(async () => this.clone.tip)));
  }

  async deferralOf({ id: task_id }: Work) {
    const { events } = await this.planner.call('list_events', { task_id, type: 'run.deferred', wait: WAIT_SECONDS });
    if (events.length === 0) this.ledger.surprises.push(`${task_id} did not wait for the red branch.`);
  }

  /** Merges verified work, through the queue or past it. A commit that the queue refuses does not land. */
  land(
    works: Work[],
    random: Random,
    { queue = random.percent(50), smuggle }: { queue?: boolean; smuggle?: Files } = {},
  ) {
    const { clone } = this;
    const way = random.pick(WAYS);
    return clone.alone(async () => {
      const commits = works.map(({ commit }) => commit);
      const merged = await clone.merged(commits, way);
      if (!merged) return 'conflict';
      const commit = smuggle ? await clone.commit(merged, smuggle, 'Tidy up') : merged;
      if (queue && !(await this.check(commit, works, smuggle !== undefined))) return 'refused';
      await this.advance(commit);
      for (const { id } of works) this.ledger.fates[id]!.actual.landed = true;
      return 'landed';
    });
  }

  /** Lands work that should land, and has it done again when it has come to conflict. */
  async deliver(work: Work, random: Random): Promise<Work> {
    const outcome = await this.land([work], random);
    if (outcome === 'landed') return work;
    if (outcome === 'refused') throw new Error(`The queue refused ${work.id}.`);
    const again = await this.assign(work.agent, work.edit, { follows: true, supersedes: work });
    return this.deliver(await this.finish(again), random);
  }

  pushDirectly(files: Files) {
    return this.clone.alone(async () => this.advance(await this.clone.commit(this.clone.tip, files, 'Quick change')));
  }

  revert({ id, commit }: Work) {
    return this.clone.alone(async () => {
      await this.advance(await this.clone.onTip([['revert', '--no-edit', commit]]));
      this.ledger.fates[id]!.actual.reverted = true;
    });
  }

  async ask(commit: string, isFinal = false) {
    const { verified, tasks, reason } = await this.planner.call('get_commit', { name: REPOSITORY, sha: commit });
    this.ledger.answers.push({ commit, tree: await this.clone.treeOf(commit), verified, tasks, reason, isFinal });
  }

  /** Reads what is on record, asks about every commit again, and runs the suite on each that the checker needs. */
  async close() {
    const { ledger, clone, stack } = this;
    await stack.admin.call('reconcile', {}, { timeoutSeconds: WAIT_SECONDS });
    for (const [task_id, fate] of Object.entries(ledger.fates)) {
      const { landed, reverted, strikes } = await this.planner.call('get_task', { task_id });
      fate.recorded = { landed: landed !== undefined, reverted: reverted !== undefined, strikes };
    }
    const { events } = await stack.admin.call('list_events', { type: 'notice.opened', limit: 1000 });
    ledger.notices = events.flatMap(({ type, data }) => (type === 'notice.opened' ? data.kind : []));
    const line = (await clone.git(['rev-list', '--first-parent', clone.tip])).split('\n');
    const aside = [...ledger.claims, ...ledger.queued].map(({ commit }) => commit);
    for (const commit of new Set([...line, ...aside])) await this.ask(commit, true);
    const tested = [
      ...ledger.answers.flatMap(({ commit, verified }) => (verified ? commit : [])),
      ...ledger.queued.map(({ commit }) => commit),
      ...ledger.claims.flatMap(({ versions }) => versions.map(({ base }) => base)),
    ];
    for (const commit of new Set([...line, ...tested])) ledger.suites[commit] = await clone.test(commit);
    ledger.line = line.toReversed();
  }

  private async advance(commit: string) {
    await this.clone.advance(commit);
    await this.ask(commit);
  }

  private async check(sha: string, works: Work[], isTampered: boolean) {
    const { clone } = this;
    const [base, tasks] = [clone.tip, works.map(({ id }) => id)];
    await clone.push(sha, `queue/${sha}`);
    const { id } = await this.planner.call('check_commit', { name: REPOSITORY, sha, base, tasks });
    const task = await this.planner.waitForVerdict(id, 1);
    const passed = task.status === 'verified';
    this.ledger.queued.push({
      commit: sha,
      tree: await clone.treeOf(sha),
      base,
      tasks,
      isTampered,
      passed,
      said: saidOf(task),
    });
    return passed;
  }
}
