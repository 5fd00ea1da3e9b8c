import type { Output, Parsed } from './operations';
import type { ProblemDetails } from './problem';
import type { AuditStatus, Checkpoint, Fault, Signed } from './record';
import type { RepositoryRules } from './repository';

/** The longest that an answer may take, which is that of a sweep of the whole board. */
export const ANSWER_SECONDS = 600;

export type Anchoring = Omit<AuditStatus, 'head'>;

export type OnBranch = { branch: string; is_on: boolean } | { lacking: 'repository' | 'branch' };

/** What tasks asks of the reconciler, which holds the key and the checkpoints and can see repositories and disks. */
export interface Questions {
  /** With `fresh`, the reconciler first takes a moment to sign what is new. */
  status(input: { fresh?: boolean }): Anchoring;
  checkpoints(input: object): Anchoring & { checkpoints: Pick<Checkpoint, 'position' | 'hash'>[] };
  /** The first position after `good`, and at most `bad`, that differs from what was signed. Absent when that is unknown. */
  locate(input: { good: number; bad: number }): { position?: number };
  /** The outcome of a check of the whole log. */
  audited(input: { fault?: Fault }): object;
  /** `position` is where the task was created. */
  attest(input: { task_id: string; position: number; rules?: RepositoryRules; base_fault?: string }): Signed;
  /** Absent when a branch of the repository does not lead to each of the two. */
  descends(input: { url: string; commit: string; from: string }): { descends?: boolean };
  /** Absent when no branch leads to the commit, or the repository cannot be read. */
  tree(input: { url: string; commit: string }): { tree?: string };
  /** Whether the branch has had a commit, or one with the same files. With `fresh`, a no comes only after a fetch. */
  onBranch(input: { url: string; branch?: string; commit: string; tree?: string; fresh: boolean }): OnBranch;
  reconcile(input: Parsed<'reconcile'>): Output<'reconcile'>;
}

export type QuestionName = keyof Questions;
export type QuestionInput<Name extends QuestionName> = Parameters<Questions[Name]>[0];
export type Reply<Name extends QuestionName> = { result: ReturnType<Questions[Name]> } | { problem: ProblemDetails };

/** The longest that the forge service may take to give a login. */
export const LOGIN_SECONDS = 30;

/** What tasks asks of the forge service: a login for `url`, at which each of these repositories is registered. */
export interface LoginQuestion {
  url: string;
  repositories: { name: string; project: string }[];
}

export type LoginReply = Output<'get_fetch_login'> | { fault: string };
