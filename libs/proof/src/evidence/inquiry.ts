import type { Evidence } from '@countersign/contracts/evidence';
import { applyPolicy, modeOf, type Sighting } from '@countersign/gates/policy';
import type { Brief, Change } from '../brief';
import type { JudgedStep } from '../judge-step';
import type { Hold } from '../remarks';
import type { Witness } from '../witnesses';
import { some } from '../wording';
import { Budget } from './budget';
import { type Check, type Checks, type Column, NONE, suitesOf, without } from './checks';
import { Examination, type Extent } from './examination';
import {
  asWarning,
  deletionGaps,
  functionGaps,
  idleTestGaps,
  refactorGaps,
  skippedCodeGaps,
  statementGaps,
} from './gaps';
import { outsideMutant } from './outside';
import { recordOf } from './record';
import { examineStatements } from './statements';
import { placeOf, removedOf, type Subject, subjectsOf } from './subjects';
import { findHollow, findWitnesses, isBreakable } from './witnessing';

/** A change with the hard steps that have passed on it. */
export interface Passed {
  brief: Brief;
  change: Change;
  steps: JudgedStep[];
  /** The changed paths that are product code. */
  code: string[];
}

export interface Findings {
  evidence: Evidence;
  holds: Hold[];
  not_shown: string[];
}

/** What the checks show of a change. Only `finish` makes the runs that can do no more than inform. */
export class Inquiry {
  private readonly examination: Examination;
  private readonly budget: Budget;
  private readonly gaps: Sighting[] = [];
  /** No test was seen to be a witness, and the run on the base's code decided. */
  private isOnTrust = false;

  constructor(
    private readonly passed: Passed,
    column: Column,
    extent: Extent,
    private readonly turned: Witness[] = [],
  ) {
    const { brief, change, steps, code } = passed;
    const suites = suitesOf(steps, column, turned);
    const suiteMs = suites.reduce((sum, { run }) => sum + run.commandMs, 0);
    this.budget = new Budget(suiteMs, modeOf('untested_change', brief.dispatch.gates), (brief.gapSeconds ?? 0) * 1000);
    const likely = this.checksOf(turned);
    this.examination = new Examination(
      change,
      suites,
      this.budget,
      extent,
      (coverage) => subjectsOf(change, code, coverage),
      likely,
    );
  }

  /** Whether coverage shows no run of any changed function, or none of one for which it would. */
  get isInDoubt(): boolean {
    const { examination } = this;
    return examination.reach.size === 0 || examination.missed().some((subject) => examination.isWatched(subject));
  }

  /** Asks whether the base's tests run each function that a refactor changes. Says whether one is not run. */
  ofRefactor(): boolean {
    this.examination.findUnreached();
    const gaps = refactorGaps(this.examination);
    // A reviewer who is told of them decides.
    this.gaps.push(...(this.passed.brief.dispatch.review ? gaps.map(asWarning) : gaps));
    return gaps.length > 0;
  }

  /** The files of a refactor that no test has been seen to need: all, or else those that change outside their functions. */
  filesInDoubt(): string[] {
    const { change, code } = this.passed;
    const { reach, mutants } = this.examination;
    const reached = new Set([...reach.keys()].map(({ path }) => path));
    if (reached.size === 0) return code;
    const others = code.filter((path) => !reached.has(path) && change.edits.get(path)?.code?.outside.length);
    return others.length > 0 && mutants.see(others, mutants.all) ? [] : others;
  }

  /** Gaps decide nothing where the assigner's own check shows the change, or nothing does. */
  onlyReport(): void {
    this.budget.spare();
    this.findGaps(asWarning);
  }

  /**
   * Breaks a fix or a feature to see which of the maker's red-to-green checks witness it: one, or `each`. `possible`
   * has those too that there was no time or way to examine, for which the run on the base's code decides.
   */
  ofFix(each: boolean): { witnesses: Witness[]; possible: Witness[] } {
    const { change, code } = this.passed;
    const { mutants, subjects } = this.examination;
    const breaks = subjects.some(isBreakable);
    const present = code.filter((path) => change.edits.get(path)?.after);
    const bystanders = this.checksOf(this.turned.filter(({ isBystander }) => isBystander));
    const { witnesses, isSure } = breaks
      ? findWitnesses(this.examination, present, bystanders, each)
      : { witnesses: NONE, isSure: true };
    // A name that is new outside the functions shows nothing by itself, but a value or a table that changed there may.
    const changesOutside = code.some((path) => change.edits.get(path)?.code?.outside.length !== 0);
    const mayShowIt = this.turned.filter(({ isForWantOfName }) => !breaks || (changesOutside && !isForWantOfName));
    const rest = each || witnesses.size === 0 ? without(this.checksOf(mayShowIt), witnesses) : NONE;
    const mutant = rest.size > 0 ? outsideMutant(change, code, breaks) : undefined;
    const elsewhere = mutant ? mutants.noticing(mutant, rest, each) : rest;
    this.findGaps((gap) => gap);

    const among = (...sets: Checks[]): Witness[] =>
      this.turned.filter((witness) => sets.some((checks) => checks.has(this.checkOf(witness))));
    const found = among(witnesses, elsewhere ?? NONE);
    const possible = isSure
      ? among(witnesses, elsewhere ?? rest)
      : among(witnesses, without(without(mutants.likely, bystanders), mutants.misled));
    this.isOnTrust = breaks && found.length === 0 && possible.length > 0;
    return { witnesses: found.length > 0 ? found : possible, possible };
  }

  finish(criteria: Evidence['criteria'] = []): Findings {
    const { examination, budget } = this;
    const { brief, change, steps, code } = this.passed;
    budget.spare();
    const statements = examineStatements(examination);
    const deletions = new Examination(change, suitesOf(steps, 'base'), budget, 'function', () =>
      removedOf(change, code),
    );
    deletions.findUnreached();
    const lesser = [
      ...statementGaps(statements, examination),
      ...deletionGaps(deletions),
      ...idleTestGaps(change, steps),
    ];
    const skipped = skippedCodeGaps(this.passed, statements, examination);
    const others = [...this.gaps, ...lesser.map(asWarning)].filter(
      ({ rule, path, line }) =>
        !rule?.endsWith('never_ran') || !skipped.some((each) => each.path === path && each.line === line),
    );
    const gaps = applyPolicy([...skipped, ...others], brief.dispatch.gates);
    const times = { duration_ms: Math.round(budget.spent), suite_ms: Math.round(budget.suiteMs) };
    return {
      evidence: { ...recordOf(examination, statements), gaps, criteria, ...times },
      holds: gaps
        .filter(({ blocking }) => blocking)
        .map(({ code, path, message, remedy }) => ({
          code: code as 'untested_change',
          reason: `${message} ${remedy}`,
          paths: [path],
        })),
      not_shown: this.unexamined(),
    };
  }

  private findGaps(weigh: (gap: Sighting) => Sighting): void {
    this.examination.findUnreached();
    findHollow(this.examination);
    this.gaps.push(...functionGaps(this.examination).map(weigh));
  }

  /** Functions past the budget or that do not build when broken, and code outside any that is known. */
  private unexamined(): string[] {
    const { change, code } = this.passed;
    const { subjects, reach, noticed } = this.examination;
    const asking = subjects.filter(({ exempt }) => !exempt);
    const isUnread = (path: string): boolean =>
      change.claim.layout.isCode(path) &&
      Boolean(change.edits.get(path)?.after) &&
      !subjects.some((each) => each.path === path);
    const unrun = [...asking.filter((each) => !reach.has(each)).map(placeOf), ...code.filter(isUnread)];
    const wantsCheck = ({ isNew }: Subject): boolean => this.isOnTrust || (isNew && this.turned.length > 0);
    const unchecked = asking.filter((each) => wantsCheck(each) && reach.get(each)?.size && !noticed.has(each));
    return [
      ...(unrun.length > 0 ? [`Whether tests run the change to ${some(unrun)} was not examined.`] : []),
      ...(unchecked.length > 0
        ? [`Tests run ${some(unchecked.map(placeOf))}. Whether they check the result was not examined.`]
        : []),
    ];
  }

  private checkOf({ step, test }: Witness): Check {
    return test ?? (this.passed.steps.find(({ comparison }) => comparison.step === step) as JudgedStep).comparison;
  }

  private checksOf(witnesses: Witness[]): Checks {
    return new Set(witnesses.map((witness) => this.checkOf(witness)));
  }
}
