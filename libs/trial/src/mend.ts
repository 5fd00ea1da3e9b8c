import { type Attempt, isBetter, isClean, longestMs, type Settings, stoppageOf } from './attempt';
import { declaredRemedies, type Project, type Remedy, suiteRemedies } from './remedies';
import { setupRemedies } from './setup-remedies';

/** Makes one attempt. `why` says what is new in it, and `seconds` cuts each step short. */
export type MakeAttempt = (settings: Settings, why?: string, seconds?: number) => Promise<Attempt>;

export interface Mended {
  attempt: Attempt;
  /** The remedies that its settings have. */
  kept: Remedy[];
  /** Those that did not work themselves, and why. */
  faulty: Map<Remedy, string>;
}

type AttemptWith = (remedies: Remedy[], why?: string, seconds?: number) => Promise<Attempt>;

/** The best attempt so far. */
interface Found extends Mended {
  /** The remedies that CI declares, or without which nothing ran. */
  needed: Set<Remedy>;
}

const MOST_ATTEMPTS = 8;
/** A longer suite is not run again only to learn that it could do without something. */
const SHORT_SUITE_MS = 60_000;

const nameAll = (remedies: Remedy[]): string => remedies.map(({ adds }) => adds).join(', ');

/**
 * Looks for the settings under which most tests pass. Remedies are tried together, since a suite that lacks two
 * things may show no gain from either, and then each is taken out again to see whether it was needed.
 */
export async function mend(given: Settings, project: Project, make: MakeAttempt): Promise<Mended> {
  const attemptWith: AttemptWith = (remedies, why, seconds) =>
    make(
      remedies.reduce((sum, { apply }) => apply(sum), given),
      why,
      seconds,
    );
  return dropUnneeded(await addRemedies(given, project, attemptWith), attemptWith);
}

async function addRemedies(given: Settings, project: Project, attemptWith: AttemptWith): Promise<Found> {
  let remedies = declaredRemedies(project, given);
  let attempt = await attemptWith(remedies);
  const tried = new Set(remedies.map(({ adds }) => adds));
  const found: Found = { attempt, kept: remedies, faulty: new Map(), needed: new Set(remedies) };

  for (let count = 1; ; count++) {
    const faults = faultsIn(attempt, remedies);
    for (const [remedy, fault] of faults) found.faulty.set(remedy, fault);
    if (faults.size === 0 && isBetter(attempt, found.attempt)) [found.attempt, found.kept] = [attempt, remedies];

    const isStopped = stoppageOf(attempt) !== undefined;
    // What a faulty remedy has stopped says nothing about the set-up.
    const fresh = isStopped && faults.size > 0 ? [] : nextRemedies(attempt, project, given, tried);
    for (const remedy of fresh) tried.add(remedy.adds);
    if (isStopped) for (const remedy of fresh) found.needed.add(remedy);
    remedies = [...remedies.filter((remedy) => !faults.has(remedy)), ...fresh];

    const isNothingNew = fresh.length + faults.size === 0 || nameAll(remedies) === nameAll(found.kept);
    if (isNothingNew || count === MOST_ATTEMPTS) return found;
    const why = fresh.length > 0 ? `with ${nameAll(fresh)}` : `without ${nameAll([...faults.keys()])}`;
    attempt = await attemptWith(remedies, why);
  }
}

const faultsIn = (attempt: Attempt, remedies: Remedy[]): Mended['faulty'] =>
  new Map(
    remedies.flatMap((remedy) => {
      const fault = remedy.faultIn?.(attempt);
      return fault === undefined ? [] : [[remedy, fault]];
    }),
  );

/** The remedies of a set-up and the last resorts are alternatives, so they come one at a time. */
function nextRemedies(attempt: Attempt, project: Project, given: Settings, tried: Set<string>): Remedy[] {
  if (isClean(attempt)) return [];
  const isStopped = stoppageOf(attempt) !== undefined;
  const found = isStopped ? setupRemedies(attempt, project, given) : suiteRemedies(attempt, project);
  const untried = found.filter(({ adds }) => !tried.has(adds));
  const usual = untried.filter(({ isLastResort }) => !isLastResort);
  return isStopped || usual.length === 0 ? untried.slice(0, 1) : usual;
}

async function dropUnneeded({ attempt, kept, faulty, needed }: Found, attemptWith: AttemptWith): Promise<Mended> {
  for (const remedy of kept.filter((each) => !needed.has(each))) {
    const rest = kept.filter((each) => each !== remedy);
    const ms = longestMs(attempt);
    // The attempt with none of them was made at the start.
    if (rest.every((each) => needed.has(each)) || ms > SHORT_SUITE_MS) break;
    const without = await attemptWith(rest, `without ${remedy.adds}`, Math.ceil(ms / 500) + 10);
    if (!isBetter(attempt, without)) [attempt, kept] = [without, rest];
  }
  return { attempt, kept, faulty };
}
