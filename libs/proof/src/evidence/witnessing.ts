import type { Broken } from './breakages';
import { type Check, type Checks, NONE, without } from './checks';
import type { Examination } from './examination';
import type { Subject } from './subjects';

export interface Witnessing {
  /** The likely checks that notice when a function is broken. */
  witnesses: Checks;
  /** Every function was broken in their sight, so there are no others. */
  isSure: boolean;
}

/**
 * Puts the changed functions back, and replaces the others by constants, to see which of the likely checks notice.
 * An old test notices a constant in any function that was split off, so `bystanders` are asked only about what is put back.
 * Unless `each` is wanted, a changed function is left alone once there is a witness.
 */
export function findWitnesses(examination: Examination, code: string[], bystanders: Checks, each: boolean): Witnessing {
  const { subjects, mutants, breakages, reach, noticed } = examination;
  const found = new Set<Check>();
  let isSure = true;

  function tryOn(alternatives: Broken[][], among = mutants.likely): boolean | undefined {
    const checks = noticingAny(examination, alternatives, among, each);
    for (const check of checks ?? []) found.add(check);
    return checks && checks.size > 0;
  }

  function tryAlone(subject: Subject): void {
    const ways = breakages.telling(subject);
    // Where no constant of its type can be written, that a test runs it is all that can be known.
    const trap = subject.parsed?.lineTraps;
    const isNoticed = tryOn(
      (ways.length > 0 || !trap ? ways : [trap]).map((way) => [[subject, way]]),
      subject.parsed?.putBack ? mutants.likely : without(mutants.likely, bystanders),
    );
    if (isNoticed && ways.length > 0) noticed.set(subject, true);
    isSure &&= isNoticed !== undefined;
  }

  const breakable = subjects.filter(isBreakable);
  const asking = breakable.filter(({ exempt }) => !exempt);
  const isWanted = (): boolean => each || found.size === 0;
  for (const subject of asking.filter(({ isNew }) => isNew)) tryAlone(subject);

  const old = breakable.flatMap((subject): Broken[] =>
    subject.parsed?.putBack ? [[subject, subject.parsed.putBack]] : [],
  );
  const together = old.length > 1 && isWanted() ? tryOn([old]) : undefined;
  for (const subject of breakable.filter(({ isNew, exempt }) => !isNew || exempt)) {
    const isTried = together !== undefined && subject.parsed?.putBack;
    // A test that expects an error takes a trap for it, so what coverage has not seen is first broken in this way.
    const isUnseen = !subject.exempt && !reach.has(subject) && together !== false;
    if (isUnseen || (isWanted() && !isTried)) tryAlone(subject);
  }

  return { witnesses: found, isSure: isSure && (found.size > 0 || !mutants.mayRunCopy(code)) };
}

export const isBreakable = ({ parsed }: Subject): boolean => parsed?.entry !== undefined;

/** Finds the new functions that checks run, and that a constant can replace without any of them noticing. */
export function findHollow(examination: Examination): void {
  const { subjects, mutants, breakages, reach, noticed } = examination;
  for (const subject of subjects.filter((each) => each.isNew && !each.exempt && !noticed.has(each))) {
    const running = reach.get(subject) ?? NONE;
    const constants = running.size > 0 ? breakages.telling(subject) : [];
    const alternatives = constants.map((constant): Broken[] => [[subject, constant]]);
    const checks = noticingAny(examination, alternatives, running);
    if (checks?.size) noticed.set(subject, true);
    else if (checks && constants.length > 0 && mutants.see([subject.path], running)) noticed.set(subject, false);
  }
}

/** The checks that notice the first alternative that any does, or `each` of them. Undefined when none does and one could not be tried. */
function noticingAny(
  examination: Examination,
  alternatives: Broken[][],
  among: Checks,
  each = false,
): Checks | undefined {
  const found = new Set<Check>();
  let isSure = true;
  for (const broken of alternatives) {
    const checks = examination.noticing(broken, among, each);
    for (const check of checks ?? []) found.add(check);
    isSure &&= checks !== undefined;
    if (found.size > 0 && !each) break;
  }
  return found.size > 0 || isSure ? found : undefined;
}
