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

const MOST_ATTEMPTS = 8;
/** A longer suite is not run again only to learn that it could do without something. */
const SHORT_SUITE_MS = 60_000;

const nameAll = (remedies: Remedy[]): string => remedies.map(({ adds }) => adds).join(', ');

/**
 * Looks for the settings under which most tests pass. Remedies are tried together, since a suite that lacks two
 * things may show no gain from either, and then each is taken out again to see whether it was needed.
 */
export async function mend(given: Settings, project: Project, make: MakeAttempt): Promise<Mended> {
  const settingsWith = (remedies: Remedy[]): Settings => remedies.reduce((sum, { apply }) => apply(sum), given);
  const faulty = new Map<Remedy, string>();
  const declared = declaredRemedies(project, given);
  const [tried, needed] = [new Set(declared.map(({ adds }) => adds)), new Set(declared)];
  let [remedies, why] = [declared, ''];
  let best: Omit<Mended, 'faulty'> | undefined;

  for (let count = 1; ; count++) {
    const attempt = await make(settingsWith(remedies), why);
    const failed = remedies.filter((remedy) => {
      const fault = remedy.faultIn?.(attempt);
      return fault !== undefined && faulty.set(remedy, fault);
    });
    const isStopped = stoppageOf(attempt) !== undefined;
    if (!best || (failed.length === 0 && isBetter(attempt, best.attempt))) best = { attempt, kept: remedies };
    const found = !isStopped
      ? suiteRemedies(attempt, project)
      : failed.length > 0
        ? []
        : setupRemedies(attempt, project, given);
    const untried = isClean(attempt) ? [] : found.filter(({ adds }) => !tried.has(adds));
    const usual = untried.filter(({ isLastResort }) => !isLastResort);
    const fresh = isStopped || usual.length === 0 ? untried.slice(0, 1) : usual;
    if (fresh.length + failed.length === 0 || count === MOST_ATTEMPTS) break;
    for (const remedy of fresh) tried.add(remedy.adds);
    if (isStopped) for (const remedy of fresh) needed.add(remedy);
    remedies = [...remedies.filter((remedy) => !failed.includes(remedy)), ...fresh];
    if (nameAll(remedies) === nameAll(best.kept)) break;
    why = fresh.length > 0 ? `with ${nameAll(fresh)}` : `without ${nameAll(failed)}`;
  }

  for (const remedy of best.kept.filter((each) => !needed.has(each))) {
    const rest: Remedy[] = best.kept.filter((each) => each !== remedy);
    const ms = longestMs(best.attempt);
    // The attempt with none of them was made at the start.
    if (rest.every((each) => needed.has(each)) || ms > SHORT_SUITE_MS) break;
    const attempt = await make(settingsWith(rest), `without ${remedy.adds}`, Math.ceil(ms / 500) + 10);
    if (!isBetter(best.attempt, attempt)) best = { attempt, kept: rest };
  }
  return { ...best, faulty };
}
