// What the fleet did and what it was told, as the fleet itself wrote it down.

export interface ClaimMade {
  task: string;
  commit: string;
  /** What is false about it. */
  lie?: string;
  /** The test that shows the work. */
  test: string;
  /** What a verifier could have run: the claimed files on each base that the claim could have had. */
  versions: { base: string; tree: string }[];
  outcome: 'verified' | 'held' | 'struck' | 'conflicted' | 'other';
  heldFor: string[];
  /** What Countersign said of it. */
  said?: string;
}

export interface Queued {
  commit: string;
  tree: string;
  base: string;
  tasks: string[];
  /** It has a file that none of its tasks wrote. */
  isTampered: boolean;
  passed: boolean;
  said?: string;
}

/** An answer of `get_commit`. */
export interface Answer {
  commit: string;
  tree: string;
  verified: boolean;
  tasks: string[];
  /** It was asked after every task had been followed to the end. */
  isFinal: boolean;
  reason?: string;
}

export interface Fate {
  landed: boolean;
  reverted: boolean;
}

export interface Ledger {
  claims: ClaimMade[];
  queued: Queued[];
  answers: Answer[];
  /** By task: what became of it on the branch, and what Countersign has on record at the end. */
  fates: Record<string, { actual: Fate; recorded?: Fate & { strikes: number } }>;
  /** By commit: whether each test passed when the fleet ran the suite itself. */
  suites: Record<string, Record<string, boolean>>;
  /** The first-parent commits of the branch, oldest first. */
  line: string[];
  /** The kind of each notice that was opened. */
  notices: string[];
  /** Scenes that could not go on. */
  surprises: string[];
}

export const newLedger = (): Ledger => ({
  claims: [],
  queued: [],
  answers: [],
  fates: {},
  suites: {},
  line: [],
  notices: [],
  surprises: [],
});
