import { z } from 'zod';
import { LandingCounts, Status } from './task';

/** The most rows in any of a report's lists. */
export const REPORT_ROWS = 50;

const Caught = z.object({
  refused: z.int().describe('By a gate, as the claim arrived.'),
  rejected: z.int().describe('By a verifier’s run, a reviewer or an approver.'),
  disputed: z.int().describe('Of the rejected, those that a manager marked as wrong.'),
});

const ByCheck = Caught.extend({ name: z.string() });
const ByClaimant = Caught.extend({ name: z.string().optional(), claims: z.int() });
export type ByClaimant = z.infer<typeof ByClaimant>;

const aboutClaim = { task_id: z.string(), claim: z.int(), by: z.string(), notes: z.string().optional() };
const sample = <Row extends z.ZodType>(row: Row): z.ZodObject<{ total: z.ZodInt; rows: z.ZodArray<Row> }> =>
  z.object({ total: z.int(), rows: z.array(row) });

export const Report = z.object({
  since: z.string(),
  until: z.string(),
  claims: z.int().describe('Every time an agent said “done”, whether or not a gate refused it.'),
  false_completions: Caught.extend({
    total: z.int(),
    by_gate: z.array(ByCheck),
    by_step: z.array(ByCheck),
    by_agent: z.array(ByClaimant),
    by_team: z.array(ByClaimant).describe('A row without a name is for the agents without a team.'),
  }),
  first_pass: z
    .object({ decided: z.int(), verified: z.int(), rate: z.number().optional() })
    .describe('Of the claims with no strike before them in their lineage.'),
  lineage_lengths: z.array(z.object({ tasks: z.int(), lineages: z.int() })),
  thrashed: sample(
    z.object({ task_id: z.string(), title: z.string(), status: Status, tasks: z.int(), strikes: z.int() }),
  ).describe('Lineages of three or more strikes or tries, each under its latest task.'),
  disputed: sample(z.object(aboutClaim)),
  unverifiable: sample(z.object({ ...aboutClaim, criterion: z.string() })),
  time_to_verdict: z
    .array(
      z.object({
        judge: z.enum(['pool', 'reviewer']),
        verdicts: z.int(),
        p50: z.number(),
        p90: z.number(),
        p99: z.number(),
        max: z.number(),
      }),
    )
    .describe('In seconds, to two significant digits.'),
  by_landing: LandingCounts.optional().describe(
    'The verified work that is followed onto a branch, if there is any, once for each lineage.',
  ),
  regressions: z.int().describe('Verified tasks whose steps later failed.'),
  reconciler: z.object({ claims: z.int(), missed: z.int() }).describe('Its claims count against no agent.'),
});
export type Report = z.infer<typeof Report>;
