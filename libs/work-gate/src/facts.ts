import type { Scope } from '@countersign/contracts/finding';
import type { ContractTerms } from '@countersign/contracts/work-gate/gate-run';

/** What Countersign itself saw of one claim. Nothing here may come from a hidden step. */
export interface ClaimFacts {
  changed_files?: string[];
  results: { command: string; status: 'passed' | 'failed' }[];
}

interface TaskFacts {
  has_repository: boolean;
  acceptance_criteria: string[];
  scope?: Scope;
  /** The commands of the visible steps. */
  step_commands: string[];
  /** From the latest run of `create_pre_edit_contract`, unless that failed. */
  contract?: ContractTerms;
  /** The claim of the commit under review, if there is one. */
  claim?: ClaimFacts;
}

/** What the CI provider said of a run in the task's repository. */
export type CiRun =
  | { lookup: 'found'; commit: string; workflow: string; conclusion: string | null; time: string }
  | { lookup: 'not_found' }
  | { lookup: 'unavailable'; reason: string };

/** All that a review knows besides its input. The caller of a review never supplies any of it. */
export interface Facts {
  now: string;
  task?: TaskFacts;
  /** The commit of `task.claim`. It is under review when the input names none. */
  claimed_commit?: string;
  ci_runs?: Map<string, CiRun>;
}
