import type { Caller, Role } from '@countersign/contracts/actor';
import type { RecordedResult } from '@countersign/contracts/claim';
import type { DomainEvent } from '@countersign/contracts/event';
import type { Finding } from '@countersign/contracts/finding';
import type { Notice } from '@countersign/contracts/notice';
import { Problem } from '@countersign/contracts/problem';
import { DEFAULT_PROJECT, INSTALLATION } from '@countersign/contracts/project';
import type { Task } from '@countersign/contracts/task';
import { doorOf } from '../access/doors';
import { rolesIn } from '../access/membership';
import { decide, type RuleInput, type RuleName } from '../decide';
import type { State } from '../decision';
import { dispatchOf, openRun } from '../dispatch';
import { emptyInstallation } from '../installation';
import { inQueueOrder, isIn, type Queue } from '../queue';
import { registryOf } from '../registry';
import type { NewTask } from '../rules/create-task';

export const PEOPLE: Record<string, { roles: Role[]; team?: string; manager?: string }> = {
  admin: { roles: ['admin'] },
  owner: { roles: ['assigner'] },
  director: { roles: ['viewer'] },
  lead: { roles: ['viewer'], manager: 'director' },
  builder: { roles: ['worker', 'verifier', 'assigner'], team: 'shop', manager: 'lead' },
  teammate: { roles: ['worker', 'verifier'], team: 'shop' },
  auditor: { roles: ['verifier'], team: 'audit' },
};

export const STEP = { type: 'command', command: 'make check', name: 'check' } as const;
export const COMMIT = 'c'.repeat(40);
export const IN_SHOP = { repository: { name: 'shop', base: 'b'.repeat(40) }, verification_steps: [STEP] };
export const FINDING: Finding = {
  code: 'warnings_found',
  rule: 'r',
  path: 'p',
  line: 1,
  message: 'm',
  remedy: 'r',
  blocking: true,
};

export const credential = (id: string) => ({ token_id: id, token_digest: id, public_key: id });

/** The rules on a state in memory. Each action answers with the types of its events, or with the code of its refusal. */
export class Board implements State {
  position = 0;
  installation = emptyInstallation();
  /** The project that commands are decided in. */
  project = DEFAULT_PROJECT;
  readonly log: DomainEvent[] = [];
  readonly tasks = new Map<string, Task>();
  readonly notices = new Map<string, Notice>();
  answer: unknown;

  constructor() {
    for (const [name, person] of Object.entries(PEOPLE)) this.enrol('admin', name, person);
    this.run('admin', 'register_repository', { name: 'shop', url: '/shop' });
  }

  get registry() {
    return registryOf(this.installation, this.project);
  }

  task = (id = 't') => this.tasks.get(id)!;
  notice = (id: string) => this.notices.get(id);
  expect() {}
  queued = (queue: Queue) => [...this.tasks.values()].filter((task) => isIn(queue, task)).sort(inQueueOrder);

  run<Name extends RuleName>(by: string, name: Name, input: RuleInput<Name>): string {
    const project = ['actors', 'installation'].includes(doorOf(name).scope) ? INSTALLATION : this.project;
    const roles = rolesIn(this.installation.actors.get(by) ?? PEOPLE[by] ?? { roles: [] }, project);
    const caller: Caller = { kind: 'token', token_id: by, name: by, roles, project, sight: [project] };
    const now = new Date(Date.UTC(2027, 0, 1) + this.position * 1000).toISOString();
    const { decision, answer } = decide({ name, input }, this, {
      caller,
      now,
      newTaskId: () => `new-${this.position}`,
    });
    this.log.push(...decision.events);
    this.position += decision.events.length;
    this.installation = decision.installation;
    for (const [id, task] of decision.changedTasks) this.tasks.set(id, task);
    for (const [id, notice] of decision.changedNotices) this.notices.set(id, notice);
    this.answer = answer;
    return answer instanceof Problem ? answer.code : decision.events.map(({ type }) => type).join(' ');
  }

  savePool = (name: string, projects = [DEFAULT_PROJECT]) => this.run('admin', 'save_pool', { name, projects });

  /** The actor's first token has its name for an id. */
  enrol(by: string, name: string, actor: Partial<RuleInput<'create_actor'>>): string {
    return this.run(by, 'create_actor', { name, ...actor, credential: credential(name) });
  }

  create = (terms: Partial<NewTask> = {}, by = 'owner') =>
    this.run(by, 'create_task', {
      id: 't',
      title: 'Fix',
      acceptance_criteria: ['Works'],
      assignee: 'builder',
      ...terms,
    });

  claim = (task_id = 't', more: Partial<RuleInput<'claim_done'>> = {}, by = 'builder') =>
    this.run(by, 'claim_done', { task_id, summary: 'Fixed', findings: [], ...more });

  verify = (task_id = 't', by = 'auditor') => this.run(by, 'verify', { task_id, verdict: 'verified' });

  reject = (task_id = 't', by = 'auditor') => this.run(by, 'verify', { task_id, verdict: 'rejected', notes: 'Broken' });

  /** The pool reports the open run, with every step as the outcome. */
  report(
    outcome: RecordedResult['outcome'],
    more: Partial<RecordedResult> = {},
    task_id = 't',
    run = openRun(this.task(task_id)),
  ) {
    const status = outcome === 'inconclusive' ? 'not_run' : outcome;
    const steps = this.task(task_id).verification_steps.map(({ name }) => ({ name, status }) as const);
    const result = { outcome, worker: 'w', steps, findings: [], disclosures: [], ...more };
    return this.run('verifier:default', 'report_run', { task_id, claim: run?.claim ?? 0, run: run?.run ?? 0, result });
  }

  /** What a worker would be sent for the open run. */
  dispatch = (id = 't') => dispatchOf(this.registry, this.task(id), openRun(this.task(id))!);

  strike(times = 1, id = 't') {
    for (let strike = 0; strike < times; strike++) {
      this.claim(id);
      this.reject(id);
    }
    return this;
  }

  finish(id: string, by = 'builder') {
    this.claim(id, {}, by);
    return this.verify(id);
  }
}

/** A board with the task `t`, which `owner` has assigned to `builder`. */
export function given(terms: Partial<NewTask> = {}, by?: string): Board {
  const board = new Board();
  board.create(terms, by);
  if (board.answer instanceof Problem) throw board.answer;
  return board;
}
