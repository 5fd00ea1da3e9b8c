import type { IncomingHttpHeaders } from 'node:http';
import type { Annotation } from '@countersign/client/annotations';

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  /** A login, as all of a forge's users are named here. */
  author: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  commit: string;
  branch: string;
  fromFork: boolean;
  /** The branch that it would merge into. */
  target: string;
}

export interface PullRequestCommit {
  message: string;
  /** Its author and committer, where the forge knows them as its users. None for a merge, as from "Update branch". */
  logins: string[];
}

/** A review that approves, and that was neither dismissed nor followed by a request for changes from the same user. */
export interface Approval {
  login: string;
  commit: string;
  /** By the forge's clock. */
  time: string;
  url: string;
}

/** A commit that a merge queue made of some pull requests, on top of `base`, which is on the branch. */
export interface MergeGroup {
  commit: string;
  base: string;
  /** Every pull request whose change the commit has and `base` lacks, in the queue's order. */
  members: number[];
}

/** What a forge shows beside a commit. */
export interface Check {
  /** What branch protection requires. */
  name: string;
  commit: string;
  /** `waiting` is for a person. Only `passed` lets a pull request merge. */
  state: 'running' | 'waiting' | 'passed' | 'failed';
  /** One line of plain text. */
  title: string;
  /** Markdown, in which users' text is escaped already. */
  details: string;
  annotations: Annotation[];
  link?: string;
  /** Names the claim that is shown. A request to run again brings it back. */
  reference: string;
  /** Absent for a merge group. */
  pullRequest?: number;
}

/** A webhook only says where to look. What is true is always read from the forge, so their order and number do not matter. */
export interface News {
  /** The repository, as OWNER/NAME. */
  path: string;
  /** Absent when the webhook names none, as for a merge group or a fork's check: the whole repository is looked at. */
  pullRequest?: number;
  /** The `reference` of a check that someone asked to run again. */
  rerun?: string;
}

/** The forge asks not to be called before `until`, in epoch milliseconds. */
export class RateLimited extends Error {
  constructor(readonly until: number) {
    super(`The forge limits calls until ${new Date(until).toISOString()}.`);
  }
}

/** A repository on a forge. A call that fails throws, without retrying, and its message holds no credential. */
export interface ForgeRepository {
  defaultBranch(): Promise<string>;
  openPullRequests(): Promise<PullRequest[]>;
  /** Undefined if there is none with that number. */
  pullRequest(number: number): Promise<PullRequest | undefined>;
  /** Oldest first. */
  commits(number: number): Promise<PullRequestCommit[]>;
  approvals(number: number): Promise<Approval[]>;
  /** The groups that the queue of `branch` holds now. */
  mergeGroups(branch: string): Promise<MergeGroup[]>;
  /** Writes only what the forge does not show already. Answers since when, by its clock, it has shown this state of this claim. */
  show(check: Check): Promise<{ since: string }>;
  /** A short-lived login with which git can read this repository and no other, if the forge issues any and serves it at `url`. */
  fetchLogin(url: string): Promise<{ username: string; password: string } | undefined>;
}

export interface Forge {
  /** Throws a `Problem`: E_UNAUTHENTICATED for a bad signature, E_MALFORMED for a bad payload. An event of no interest is no news. */
  hear(headers: IncomingHttpHeaders, body: Buffer): Promise<News[]>;
  repository(path: string): ForgeRepository;
}
