import { z } from 'zod';
import { type CounterTest, CounterTestResult } from './counter-test';
import { Diff } from './diff';
import { Disclosure } from './disclosure';
import type { Environment } from './environment';
import { Evidence } from './evidence';
import { Finding, type GateSettings } from './finding';
import { type Foundation, Stacked } from './foundation';
import { type ClaimedCriteria, type Kind, Shown, type WrongTests } from './kind';
import { Redness } from './red-branch';
import { Commit, Slug } from './scalars';
import type { Step } from './step';
import type { Lane } from './subjects';

/** A step with its hidden parts restored. */
export interface DispatchedStep extends Step {
  name: string;
  /** A maker wrote it, so it gets no network and nothing that the pool lends. */
  by_maker: boolean;
  /** It is one of the repository's own, so what it finds on the base too is no fault of the claim. */
  of_repository?: boolean;
}

/** Where a repository's submodules and LFS files may come from, in an installation with several projects. */
export interface Fence {
  /** The project's sources, and the URLs of its repositories. */
  own: string[];
  /** Digests of those of other projects. */
  others: string[];
}

export interface DispatchedRepository extends Environment {
  name: string;
  url: string;
  setup?: string;
  base?: string;
  follow?: string;
  protect: string[];
  /** Paths or globs that are the product, whatever reads them. */
  source?: string[];
  /** Tests that are known to fail, named as in `must_pass`. */
  known_failures?: string[];
  /** The ids of tests that earlier runs saw both pass and fail on a base. */
  flaky_tests?: string[];
  fence?: Fence;
}

/** A verified task's change: what `commit` adds to `base` with the work that it was judged with. */
export interface VerifiedWork {
  task_id: string;
  commit: string;
  base: string;
  stacked?: Stacked;
  /** The git tree that was verified. */
  tree?: string;
  /** The members that it builds on, or that supersede what it builds on. */
  after: string[];
  /** The commit with which it arrived on a branch. */
  landed?: string;
}

/** What a commit that is to combine verified tasks is held to. */
export interface Combination {
  members: VerifiedWork[];
  /** What members build on besides each other, each followed by its verified successors. The base must have one of each. */
  needs: [Foundation, ...Foundation[]][];
  /** What was accepted of the members. One without `paths` and `tests` stands for any with its code. */
  accepted: Pick<Disclosure, 'code' | 'paths' | 'tests'>[];
  /** The tests and steps that the members turned from red to green. */
  mended: string[];
}

/** Whatever a verifier worker is given to run. */
export interface Job {
  /** Absent for `default`. A worker keeps what it fetches, builds and learns apart for each project. */
  project?: string;
}

/** Says that a task's runs before this one can no longer count. Without a claim, or a run, that is all of them. */
export type Voiding = Pick<Dispatch, 'task_id'> & Partial<Pick<Dispatch, 'claim' | 'run'>>;

/** One run of one claim, as a verifier worker receives it. */
export interface Dispatch extends Job {
  task_id: string;
  claim: number;
  run: number;
  pool: string;
  steps: DispatchedStep[];
  /** The repository's own, which tell whether a base is red. A name stands for that one of `steps`. */
  repository_steps?: (DispatchedStep | string)[];
  commit?: string;
  /** The commit was sent in a bundle, and the repository's URL need not have it. */
  bundled?: boolean;
  repository?: DispatchedRepository;
  /** Its code belongs in the base. */
  builds_on?: Foundation[];
  /** For a recheck, what the claim was judged on. */
  stacked?: Stacked;
  /** The contract's. */
  kind?: Kind;
  /** The maker calls the change a refactor. `late` says that they did so only after an earlier claim was sent back. */
  refactor?: 'stated' | 'late';
  wrong_tests?: WrongTests;
  /** The contract's criteria, and what the claim says of each. Absent without a repository. */
  criteria?: { texts: string[]; claimed: ClaimedCriteria };
  gates: GateSettings;
  /** The stage is `build-demo`, `demo-publish` or `publish`. */
  outward: boolean;
  /** Present when a reviewer judges the claim too; a pool that has a reviewer agent answers it. */
  review?: { title: string; description?: string; acceptance_criteria: string[]; summary: string };
  /** The task's, which run once the steps have passed. */
  counter_tests?: CounterTest[];
  /** The task is verified already, and only its steps are run again: no gates, no comparison with the base. */
  recheck?: boolean;
  /** A recheck of work that has landed runs on the tip of the followed branch, and needs no other commit. */
  landed?: boolean;
  /** The commit must be verified work and nothing else, so it is not scanned and has nothing to demonstrate. */
  combination?: Combination;
  traceparent?: string;
}

/** A run of a repository's steps on the tip of a red branch, as a verifier worker receives it. */
export interface BranchCheck extends Job {
  notice_id: string;
  repository: DispatchedRepository & { follow: string };
  steps: DispatchedStep[];
}

export const laneOf = ({ repository, review, steps }: Dispatch): Lane =>
  repository || review || steps.some((step) => step.type !== 'http') ? 'sandbox' : 'http';

export const StepResult = z.object({
  name: z.string(),
  status: z.enum(['passed', 'failed', 'not_run']),
  expected: z.string().optional(),
  actual: z.string().optional(),
  duration_ms: z.number().nonnegative().optional(),
  notes: z.array(z.string()).optional().describe('What weakens or qualifies the result, such as a missing report.'),
  tests: z
    .object({
      passed: z.int(),
      failed: z.int(),
      skipped: z.int(),
      failures: z.array(z.object({ id: z.string(), message: z.string() })),
    })
    .optional(),
  log: z.string().optional(),
});
export type StepResult = z.infer<typeof StepResult>;

export const CriterionReview = z.strictObject({
  criterion: z.string(),
  status: z.enum(['met', 'unmet', 'unverifiable']),
  notes: z.string().optional(),
});
export type CriterionReview = z.infer<typeof CriterionReview>;

/** What a worker found. Only the entries of `steps` may say anything about a hidden step. */
export const RunResult = z.object({
  outcome: z.enum(['passed', 'failed', 'inconclusive']),
  reason: z.string().optional().describe('Why it is inconclusive, or why it failed before any step ran.'),
  base: Commit.optional().describe('The commit that the claim was judged against.'),
  changed_files: z.array(z.string()).optional(),
  steps: z.array(StepResult),
  findings: z.array(Finding),
  disclosures: z.array(Disclosure),
  shown: Shown.optional().describe('Present when a claim in a repository passed.'),
  evidence: Evidence.optional().describe('Present when such a claim changes code.'),
  tree: z.string().max(64).optional().describe('The git tree that was judged.'),
  change_id: z
    .string()
    .max(64)
    .optional()
    .describe('With disclosures: a digest of each changed file, before and after.'),
  base_tree: z.string().max(64).optional().describe('The git tree of `base`.'),
  merged: z
    .boolean()
    .optional()
    .describe('`tree` is not that of the claimed commit, but of its merge onto `base` and what is `stacked` on that.'),
  stacked: Stacked.optional().describe('The work of other tasks that it was judged with, and not charged for.'),
  blocked: z.boolean().optional().describe('It failed only in that the work that it builds on does not fit together.'),
  conflict: z.boolean().optional().describe('It failed only in that it does not merge onto `base`.'),
  mended: z.array(z.string()).optional().describe('Tests that fail on the base, and pass with the claim.'),
  red: Redness.optional().describe('The followed branch’s tip fails by itself, which may be why this did not pass.'),
  flaky_on_base: z.array(z.string()).optional().describe('Tests that both passed and failed on the base.'),
  review: z.object({ agent: z.string(), criteria: z.array(CriterionReview), notes: z.string() }).optional(),
  counter_tests: z
    .array(CounterTestResult)
    .optional()
    .describe('Those that the task has kept, then the reviewer’s new ones.'),
});
export type RunResult = z.infer<typeof RunResult>;

/** A result as a worker reports it. The diff is stored apart. */
export const ReportedResult = RunResult.extend({ diff: Diff.optional() });
export type ReportedResult = z.infer<typeof ReportedResult>;

export const RunReport = ReportedResult.extend({ task_id: Slug, claim: z.int(), run: z.int(), worker: z.string() });
export type RunReport = z.infer<typeof RunReport>;
