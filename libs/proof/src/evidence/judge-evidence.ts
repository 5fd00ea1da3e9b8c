import type { Change } from '../brief';
import type { JudgedStep } from '../judge-step';
import type { Hold } from '../remarks';
import type { Witness } from '../witnesses';
import { some } from '../wording';
import { reachOf, subjectsOf } from './examine';
import { Mutants, type Subject } from './mutants';
import { type Witnessing, witnessingOf } from './witnessing';

export interface Evidence {
  holds: Hold[];
  not_shown: string[];
}

const placeOf = ({ name, path, line }: Subject): string => `${name} (${path}:${line})`;

const untested = (subjects: Subject[], reason: (places: string) => string): Hold[] =>
  subjects.length > 0
    ? [
        {
          code: 'untested_change',
          reason: reason(some(subjects.map(placeOf))),
          paths: subjects.map(({ path }) => path),
        },
      ]
    : [];

/** What breaking the change could not look at: functions past the budget or that do not build so, and files without one. */
function unexamined(change: Change, code: string[], subjects: Subject[]): string[] {
  const unread = code.filter(
    (path) =>
      change.claim.layout.isCode(path) && subjectsOf(change, [path]).length === 0 && change.edits.get(path)?.after,
  );
  const places = [...subjects.map(placeOf), ...unread];
  return places.length > 0 ? [`Whether tests run the change to ${some(places)} was not examined.`] : [];
}

/** Whether the base's tests run each function that a refactor changes. */
export function evidenceOfRefactor(
  change: Change,
  code: string[],
  steps: JudgedStep[],
): Evidence & { isExamined: boolean } {
  const subjects = subjectsOf(change, code);
  const mutants = new Mutants(change, steps, 'guarded');
  const old = new Set([...mutants.all].filter(({ base }) => base.status === 'passed'));
  const reach = reachOf(mutants, subjects, ({ trap }) => trap.splices, new Set(), old);
  return {
    isExamined: reach.size > 0,
    holds: untested(
      subjects.filter((subject) => reach.get(subject)?.size === 0),
      (places) =>
        `None of the base's tests runs ${places}, so nothing shows that the behaviour stays. Add a test that does, and make it a change of its own.`,
    ),
    not_shown: unexamined(
      change,
      code,
      subjects.filter((subject) => !reach.has(subject)),
    ),
  };
}

/**
 * Breaks a fix or a feature to see which of the maker's red-to-green tests witness it, and what no test would notice.
 * Where no function can be examined, the run on the base's code decides.
 */
export function evidenceOfFix(
  change: Change,
  code: string[],
  steps: JudgedStep[],
  turned: Witness[],
): Evidence & Pick<Witnessing, 'witnesses' | 'possible'> {
  const subjects = subjectsOf(change, code);
  const mutants = new Mutants(change, steps, 'claimed');
  const candidates = new Set(turned.map(({ test }) => test));
  const likely = new Set([...mutants.all].filter((test) => candidates.has(test) || test.fate === 'added'));
  const reach = reachOf(mutants, subjects, ({ lineTraps }) => lineTraps.splices, likely, mutants.all);
  const { hollow, ...witnessing } = witnessingOf(mutants, subjects, reach, turned);
  return {
    ...witnessing,
    holds: [
      ...untested(
        subjects.filter((subject) => reach.get(subject)?.size === 0),
        (places) => `No test runs the change to ${places}. Add one that calls it, unmocked, and checks the result.`,
      ),
      ...hollow.flatMap((subject) =>
        untested(
          [subject],
          (place) =>
            `Every test still passes with the body of ${place} replaced by \`${subject.constants([])[0]?.shown}\`. Add one that checks what it gives.`,
        ),
      ),
    ],
    not_shown: unexamined(
      change,
      code,
      subjects.filter((subject) => !reach.has(subject)),
    ),
  };
}
