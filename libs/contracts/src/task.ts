import { z } from 'zod';
import { Claim, RecordedResult } from './claim';
import { Contract } from './contract';
import { CounterTest } from './counter-test';
import { Disclosure } from './disclosure';
import { Waiver } from './finding';
import { Foundation } from './foundation';
import { Lease, Release } from './lease';
import { RunProgress } from './progress';
import { Proposal } from './proposal';
import { Commit } from './scalars';
import { Provenance } from './step';
import { GateRun } from './work-gate/gate-run';

export const Status = z.enum([
  'pending',
  'assigned',
  'accepted',
  'in_progress',
  'blocked',
  'claimed',
  'awaiting_approval',
  'escalated',
  'verified',
  'rejected',
  'cancelled',
]);
export type Status = z.infer<typeof Status>;

export const Escalation = z.object({
  reason: z.enum(['strikes', 'refusals', 'inconclusive', 'dead_end', 'misses', 'releases']),
  detail: z.string(),
  from: Status,
});
export type Escalation = z.infer<typeof Escalation>;

export const SELF_UNVERIFIED = 'SELF — UNVERIFIED';

export const OutputCheck = z.object({
  name: z.string(),
  passed: z.boolean(),
  notes: z.string().optional(),
  provenance: Provenance.optional(),
  by: z.string(),
  team: z.string().optional(),
  onlooker: z
    .literal(true)
    .optional()
    .describe('It is by a viewer who does not oversee the task, so it holds no claim.'),
  time: z.string(),
  label: z.literal(SELF_UNVERIFIED).optional().describe('It was recorded by a maker, or by a maker’s teammate.'),
});
export type OutputCheck = z.infer<typeof OutputCheck>;

export const Landed = z.object({ commit: Commit, branch: z.string() });
export type Landed = z.infer<typeof Landed>;

export const Reverted = z.object({ commit: Commit });

export const Landing = z.enum(['landed', 'unlanded', 'reverted']);
export type Landing = z.infer<typeof Landing>;

export const LandingCounts = z.object({ landed: z.int(), unlanded: z.int(), reverted: z.int() });
export type LandingCounts = z.infer<typeof LandingCounts>;

export const Task = z.object({
  id: z.string(),
  project: z.string(),
  status: Status,
  status_since: z.string(),
  created_at: z.string(),
  position: z.int().describe('The position in the log at which the task was created.'),
  ...Contract.shape,
  assigner: z.string(),
  proposer: z.string().optional().describe('Who wrote the contract, if the assigner only accepted it.'),
  assignee: z.string().optional(),
  lease: Lease.optional().describe('For a task that `take_task` handed out.'),
  releases: z.array(Release.extend({ time: z.string() })).optional(),
  proposals: z.array(Proposal).optional().describe('The follow-ups that its makers have proposed.'),
  makers: z.array(z.string()).describe('Who can never verify, approve or amend this task.'),
  maker_teams: z.array(z.string()).optional(),
  strikes: z.int(),
  strike_limit: z.int().describe('The strike at which the task escalates.'),
  refusals: z.int().optional().describe('Gate refusals in a row.'),
  misses: z.int().optional().describe('Claims that the reconciler filed and that did not hold.'),
  evidence_seen: z.array(z.string()).optional().describe('Evidence that the reconciler has acted on.'),
  blocker: z.string().optional(),
  escalation: Escalation.optional(),
  guidance: z.string().optional().describe('What the manager said on resuming the task.'),
  cancellation: z
    .object({ by: z.string(), reason: z.string().optional() })
    .optional()
    .describe('Who cancelled the task, and why. Only `get_task` gives it.'),
  plan: z.object({ name: z.string(), digest: z.string() }).optional(),
  supersedes: z.string().optional(),
  superseded_by: z.string().optional(),
  combines: z
    .array(z.string())
    .optional()
    .describe('The task is a combination: `check_commit` made it to run these tasks’ steps on one commit.'),
  children: z.array(z.string()),
  dependents: z.array(z.string()),
  waiting_on: z.array(z.string()).describe('Dependencies and children that are not verified.'),
  builds_on: z
    .array(Foundation)
    .optional()
    .describe(
      'The verified work to start from, in order. `get_task`, `take_task`, `accept_task` and `start_task` give it.',
    ),
  waivers: z.array(z.object({ ...Waiver.shape, by: z.string() })).optional(),
  checks: z.array(OutputCheck).optional(),
  counter_tests: z
    .array(CounterTest)
    .optional()
    .describe('A reviewer’s tests that rejected a claim. Every later claim must pass them.'),
  gate_runs: z.array(z.object({ ...GateRun.shape, time: z.string() })).optional(),
  last_recheck: z.object({ run: z.int(), time: z.string(), running: z.boolean() }).optional(),
  regression: RecordedResult.optional().describe('The recheck that failed after the task was verified.'),
  landed: Landed.optional().describe('The commit with which the verified change arrived on a branch.'),
  reverted: Reverted.optional().describe('The commit that took it out again.'),
  open_notices: z.array(z.string()).optional(),
  disclosures: z.array(Disclosure),
  claims: z.array(Claim),
  progress: RunProgress.optional().describe(
    'What a worker is doing for a claim or a recheck that takes a while. Only `get_task` and a call that waits give it.',
  ),
  history: z
    .array(z.object({ position: z.int(), type: z.string(), actor: z.string(), time: z.string() }))
    .describe('The latest 200 events. `list_events` has them all.'),
});
export type Task = z.infer<typeof Task>;

export const TaskSummary = Task.pick({
  id: true,
  project: true,
  title: true,
  status: true,
  status_since: true,
  created_at: true,
  assigner: true,
  assignee: true,
  pool: true,
  priority: true,
  labels: true,
  strikes: true,
  parent: true,
  waiting_on: true,
  superseded_by: true,
  landed: true,
  reverted: true,
}).extend({ landing: Landing.optional().describe('Only for verified work that is followed onto a branch.') });
export type TaskSummary = z.infer<typeof TaskSummary>;

export const Rollup = z.object({
  total: z.int(),
  verified: z.int(),
  by_status: z.record(z.string(), z.int()),
  by_landing: LandingCounts.optional().describe(
    'Of the verified, those that are followed onto a branch, if there are any.',
  ),
});
export type Rollup = z.infer<typeof Rollup>;
