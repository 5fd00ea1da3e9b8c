import { z } from 'zod';
import { Identified, RecordedActor } from './actor';
import { RecordedResult, SubmittedClaim } from './claim';
import { Contract, NewContract } from './contract';
import { CounterTest } from './counter-test';
import { Disclosure, DisclosureCode } from './disclosure';
import { Finding, Waiver } from './finding';
import { Release } from './lease';
import { Delivery, Notice } from './notice';
import { IssuedToken } from './operations/tokens';
import { Policy } from './policy';
import { Pool, Project } from './project';
import { BranchName, Deferral, RedBranch } from './red-branch';
import { Forgotten, Precedent, SavedRepository } from './repository';
import { CriterionReview } from './run';
import { ContractStep } from './step';
import { Escalation, Landed, OutputCheck, Reverted, Status, Task } from './task';
import { GateRun } from './work-gate/gate-run';

const text = z.string();
const notes = text.optional();
const claim = z.int();
const run = z.int();
const nothing = z.object({});
const other = z.object({ task_id: text });
const verdict = { claim, by: text, notes, criteria: z.array(CriterionReview).optional() };
/** Whose work a verdict is about, so that a subscriber need not read the task. Events that 0.1.0 stored lack these. */
const work = { claimant: text.optional(), repository: text.optional(), commit: text.optional() };

/** The `data` of every type of event. */
export const eventData = {
  'task.created': Task.pick({
    assigner: true,
    proposer: true,
    assignee: true,
    makers: true,
    maker_teams: true,
    strikes: true,
    strike_limit: true,
    supersedes: true,
    plan: true,
    waivers: true,
    checks: true,
    combines: true,
  }).extend({ contract: Contract }),
  'task.assigned': z.object({ assignee: text, team: text.optional(), lease: z.number().optional() }),
  'task.ready': Task.pick({ assignee: true, priority: true, labels: true }),
  'task.released': Release,
  'task.accepted': nothing,
  'task.started': nothing,
  'task.blocked': z.object({ reason: text }),
  'task.cancelled': z.object({ reason: notes }),
  'task.escalated': Escalation,
  'task.resumed': z.object({ status: Status, guidance: notes, strike_limit: z.int() }),
  'task.rejected': nothing,
  'task.superseded': other,
  'task.regressed': z.object({ result: RecordedResult }),
  'task.landed': Landed,
  'task.reverted': Reverted,
  'maker.added': z.object({ name: text, team: text.optional() }),
  'steps.added': z.object({ steps: z.array(ContractStep) }),
  'floor.applied': z.object({ steps: z.array(ContractStep), protect: z.array(text) }),
  'waiver.granted': Waiver,
  'base.moved': z.object({
    base: text,
    forward: z.boolean().optional().describe('Whether it descends from the old base. Absent when that is unknown.'),
    reason: notes,
  }),
  'branch.followed': z.object({ branch: text }),
  'check.recorded': OutputCheck.omit({ by: true, time: true, label: true }),
  'review.recorded': GateRun,
  'dependency.added': other.extend({ child: z.boolean(), met: z.boolean() }),
  'dependency.met': other,
  'dependency.dropped': other.extend({ reason: text }),
  'dependent.added': other,
  'proposal.made': z.object({ proposal: z.int(), contract: NewContract, notice_id: text }),
  'proposal.accepted': other.extend({ proposal: z.int() }),
  'proposal.declined': z.object({ proposal: z.int(), reason: notes }),
  'claim.submitted': SubmittedClaim.extend({ claim }),
  'claim.refused': z.object({ findings: z.array(Finding), commit: text.optional() }),
  'claim.verified': z.object({ ...verdict, ...work, disclosures: z.array(Disclosure) }),
  'claim.held': z.object({
    ...verdict,
    ...work,
    disclosures: z.array(Disclosure),
    held_for: z.array(DisclosureCode).optional(),
  }),
  'claim.rejected': z.object({ ...verdict, ...work, strike: z.boolean() }),
  'claim.conflicted': z.object({ claim, detail: text }),
  'claim.withdrawn': z.object({ claim }),
  'claim.approved': z.object({
    claim,
    ...work,
    notes,
    acknowledged: z.array(DisclosureCode),
    by: text.optional().describe('Present when their approval of the very same change was carried over.'),
  }),
  'claim.declined': z.object({ claim, ...work, notes: text, strike: z.boolean() }),
  'claim.disputed': z.object({ claim, notes: text }),
  'combination.submitted': SubmittedClaim.extend({ claim }),
  'combination.verified': z.object({ ...verdict, disclosures: z.array(Disclosure) }),
  'combination.rejected': z.object(verdict),
  'counter_test.kept': CounterTest,
  'disclosure.added': Disclosure,
  'evidence.flagged': z.object({ found: text }),
  'run.started': z.object({ claim, run, cause: z.enum(['amended', 'retry', 'lost', 'branch']) }),
  'run.finished': z.object({ claim, run, result: RecordedResult }),
  'run.inconclusive': z.object({ claim, run, worker: text, reason: text, retry_at: text }),
  'run.deferred': Deferral.extend({ claim, run }),
  'recheck.started': z.object({ run }),
  'recheck.stopped': z.object({ reason: z.string().optional() }),
  'recheck.finished': z.object({ run, outcome: RecordedResult.shape.outcome }),
  'rule.observed': z.object({ rule: z.literal('team_rule'), detail: text }),
  'command.refused': z.object({ operation: text, code: text, detail: text }),

  'notice.opened': Notice.pick({ kind: true, pool: true, repository: true, branch: true, detail: true }).extend({
    notice_id: text,
  }),
  'notice.routed': z.object({ notice_id: text, recipients: z.array(text) }),
  'notice.sent': Delivery.omit({ time: true }).extend({ notice_id: text }),
  'notice.acknowledged': z.object({ notice_id: text }),
  'notice.closed': z.object({ notice_id: text }),

  'project.created': Project,
  'project.changed': Project,
  'pool.saved': Pool,
  'actor.saved': RecordedActor,
  'actor.identified': Identified.extend({ name: text }),
  'actor.disabled': z.object({ name: text, reason: notes }),
  'actor.enabled': z.object({ name: text }),
  'token.issued': IssuedToken,
  'token.revoked': z.object({ token_id: text }),
  'repository.saved': SavedRepository,
  'repository.forgot': Forgotten.extend({ repository: text }),
  'precedent.set': Precedent.omit({ by: true, task_id: true }).extend({ repository: text }),
  'flakiness.seen': z.object({ repository: text, tests: z.array(text) }),
  'branch.failed': RedBranch,
  'branch.mended': BranchName.extend({ commit: text.optional().describe('Absent when the branch is gone.') }),
  'policy.set': Policy,
  'projections.repaired': z.object({ kind: z.enum(['task', 'notice']), count: z.int(), first_ids: z.array(text) }),
  'restore.acknowledged': z.object({ lost_from: z.int(), lost_to: z.int(), checkpoint_hash: text, reason: text }),
};

export type EventType = keyof typeof eventData;
export type EventData<Type extends EventType> = z.infer<(typeof eventData)[Type]>;

/** An event as the rules see it. `subject` is the task's id. */
export type DomainEvent = {
  [Type in EventType]: {
    type: Type;
    project: string;
    subject?: string;
    actor: string;
    time: string;
    position: number;
    data: EventData<Type>;
  };
}[EventType];

export const CloudEvent = z.object({
  specversion: z.literal('1.0'),
  id: text.describe('Unique, also across a restore that uses a position again.'),
  source: z.literal('countersign'),
  type: z.enum(Object.keys(eventData) as [EventType, ...EventType[]]),
  subject: text.optional().describe('The task’s id.'),
  project: text.optional().describe('Absent for `default`. `_` is the installation itself, with its actors and pools.'),
  time: text,
  sequence: text.describe('The position in the log, padded to 16 digits.'),
  actor: text,
  schemaversion: z.literal(1),
  prevhash: text.describe('The SHA-256 of the previous event’s canonical text.'),
  traceparent: text.optional(),
  data: z.record(text, z.unknown()),
});

export type CloudEvent = Omit<z.infer<typeof CloudEvent>, 'type' | 'data'> &
  { [Type in EventType]: { type: Type; data: EventData<Type> } }[EventType];
