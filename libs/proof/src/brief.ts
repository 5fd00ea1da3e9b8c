import type { Dispatch, DispatchedStep } from '@countersign/contracts/run';
import type { Layout } from '@countersign/repo/paths/layout';
import type { NamedFiles } from '@countersign/repo/paths/named-files';
import type { ChangedCode } from '@countersign/repo/syntax/functions/changed-functions';

/** One path of a change. A renamed file is two. */
export interface Edit {
  /** Undefined where the file is absent, and empty where it is no text. */
  before?: string;
  after?: string;
  /** How its code differs, leaving out comments, types and the tests that Rust keeps inside a file. */
  behaviour: 'same' | 'versions' | 'different';
  declaresTests: boolean;
  /** The tests that it declares anew, or in other words than before. */
  writtenTests: { name: string; line: number; isNew: boolean }[];
  /** What became of its functions. Absent for a language in which they cannot be found. */
  code?: ChangedCode;
  /** The other path of a renamed file. */
  twin?: string;
  inSubmodule?: boolean;
  /** It is a link, its mode changed, or only one side is empty, all of which shows without reading it. */
  retyped?: boolean;
}

/** A submodule or an LFS file that the checkouts go without. */
export interface AbsentPart {
  path: string;
  /**
   * `skipped`: the base says that clones do without it. `unfetched`: the person's own folder does without it, and its
   * address gave nothing. `unapproved`: only the claim has an address for it.
   */
  why: 'skipped' | 'unfetched' | 'unapproved';
  /** The rest of a sentence that starts with the path. */
  reason: string;
}

/** What a claim's checkouts hold, or lack, besides the repository's own files. */
export interface CheckoutFacts {
  submodules: string[];
  absent: AbsentPart[];
  /** The changes to where submodules and LFS files come from, and those that no step could see. */
  holds: { path: string; reason: string }[];
}

/** What a claim did to its repository. */
export interface Change {
  base: { commit: string; layout: Layout };
  claim: { commit: string; layout: Layout };
  edits: ReadonlyMap<string, Edit>;
  checkout?: CheckoutFacts;
}

/** A step whose test paths, if it was written with any, have been turned into a command. */
export interface ReadyStep extends DispatchedStep {
  paths?: string[];
  /** Present for a step that runs in a checkout. */
  named?: NamedFiles;
}

/** All that the judgement is told. A recheck's change has no edits. */
export interface Brief {
  dispatch: Dispatch;
  steps: ReadyStep[];
  change?: Change;
  /** The least time for finding the gaps that are only reported. */
  gapSeconds?: number;
  /** A step that takes this long is spared the runs of tests that could tell nothing new. */
  slowSeconds?: number;
}

/** Whether a step is compared with its base, and nothing but its checkout decides how it ends. */
export const isSelfContained = ({ named, soft, network, env, within }: ReadyStep): boolean =>
  named !== undefined && !soft && !network && !env?.length && !within;

/** Whether later steps may find what this one leaves in its checkout. */
export const sharesCheckout = (step: DispatchedStep): boolean => !step.hidden && !step.files;

export const needsCheckout = (step: Pick<DispatchedStep, 'type' | 'checkout'>): boolean =>
  step.type !== 'http' && step.checkout !== false;

/** The earlier steps that may have left something in this one's checkout. A maker's never feed an assigner's. */
export const stepsSharing = <Step extends DispatchedStep>(step: Step, steps: Step[]): Step[] =>
  steps
    .slice(0, steps.indexOf(step))
    .filter((each) => needsCheckout(each) && sharesCheckout(each) && (step.by_maker || !each.by_maker));

/** The earlier commands, such as a build, whose results a step may rely on. */
export const stepsBefore = <Step extends DispatchedStep>(step: Step, steps: Step[]): Step[] =>
  stepsSharing(step, steps).filter((each) => each.type === 'command' && !each.network && !each.env?.length);
