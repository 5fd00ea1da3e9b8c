import type { Sighting } from '@countersign/gates/policy';
import type { Statement } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { JudgedStep } from '../judge-step';
import { isNamed } from '../tests/identity';
import { livingUnits } from '../tests/rows';
import { some } from '../wording';
import type { Examination } from './examination';
import { SkippedTests } from './skipped-tests';
import type { ExaminedStatement } from './statements';
import { placeOf, type Subject } from './subjects';

type Place = Pick<Subject, 'path' | 'line'>;

const gap = ({ path, line }: Place, rule: string, message: string, remedy: string): Sighting => ({
  code: 'untested_change',
  rule,
  path,
  line,
  message,
  remedy,
});

export const asWarning = (sighting: Sighting): Sighting => ({ ...sighting, warning: true });

export const describeMutant = ({ was, shown }: NonNullable<Statement['mutant']>): string =>
  shown ? `\`${was}\` changed to \`${shown}\`` : `\`${was}\` removed`;

const unreached = ({ subjects, reach }: Examination): Subject[] =>
  subjects.filter((each) => reach.get(each)?.size === 0);

/** The functions of a fix or a feature that no test runs or checks. */
export const functionGaps = (examination: Examination): Sighting[] => [
  ...unreached(examination).map((subject) =>
    gap(
      subject,
      'function_never_ran',
      `No test runs the change to ${placeOf(subject)}.`,
      'Add one that calls it, unmocked, and checks the result.',
    ),
  ),
  ...examination.subjects
    .filter((subject) => examination.noticed.get(subject) === false)
    .map((subject) => {
      const body = examination.breakages.telling(subject)[0]?.shown;
      const message = `Every test still passes with the body of ${placeOf(subject)} replaced by \`${body}\`.`;
      return gap(subject, 'constant_unnoticed', message, 'Add one that checks what it gives.');
    }),
];

export const refactorGaps = (examination: Examination): Sighting[] =>
  unreached(examination).map((subject) =>
    gap(
      subject,
      'function_never_ran',
      `None of the base's tests runs ${placeOf(subject)}, so nothing shows that the behaviour stays.`,
      'Add a test that does, and make it a change of its own.',
    ),
  );

export const deletionGaps = (examination: Examination): Sighting[] =>
  unreached(examination).map(({ name, path, line }) =>
    gap(
      { path, line: 0 },
      'deleted_code_never_ran',
      `${name} (${path}:${line} on the base) is deleted, and no test ran it.`,
      'Check that nothing else calls it, since no test would show that.',
    ),
  );

/** Of statements that never ran and follow one another, the first stands for all. */
export function statementGaps(statements: ExaminedStatement[], { reach }: Examination): Sighting[] {
  const idle = new Set(statements.filter(({ status }) => status === 'never_ran').map(({ statement }) => statement));
  return statements.flatMap(({ subject, statement, status }) => {
    const at = { ...subject, line: statement.spot.line };
    if (status === 'unnoticed' && statement.mutant) {
      const message = `Every test still passes with ${describeMutant(statement.mutant)} in ${placeOf(at)}.`;
      return gap(at, 'mutant_unnoticed', message, 'Add a case whose result that would change.');
    }
    const previous = subject.statements[subject.statements.indexOf(statement) - 1];
    const isFirst = idle.has(statement) && !(previous && idle.has(previous)) && reach.get(subject)?.size !== 0;
    return isFirst
      ? gap(
          at,
          'line_never_ran',
          `No test reaches this line of ${placeOf(at)}.`,
          'Add a case that takes this path, and checks the result.',
        )
      : [];
  });
}

/** Changed code that never ran, and that has tests which were skipped. Whatever else passed says nothing of it. */
export function skippedCodeGaps(
  { change, steps, code }: { change: Change; steps: JudgedStep[]; code: string[] },
  statements: ExaminedStatement[],
  examination: Examination,
): Sighting[] {
  const skipped = new SkippedTests(change.claim.layout, steps);
  const gapOf = (at: Place, what: string, tests: string[]): Sighting[] => {
    const message = `The change to ${what} never ran, and its tests were skipped: ${some(tests)}.`;
    const remedy = 'Add a test that runs here, or have the repository declare the service or variable that they need.';
    return tests.length > 0 ? [gap(at, 'only_skipped_tests', message, remedy)] : [];
  };
  const idle = new Set(unreached(examination));
  const ofFunctions = examination.subjects.flatMap((subject) => {
    const { path, name } = subject;
    if (idle.has(subject)) return gapOf(subject, placeOf(subject), skipped.ofFunction(path, name));
    const missed = statements.find((each) => each.subject === subject && each.status === 'never_ran');
    const at = missed && { ...subject, line: missed.statement.spot.line };
    return at ? gapOf(at, placeOf(at), skipped.ofLine(path, name)) : [];
  });
  // The only file that changes is the one that made a check pass, however the check gets to it.
  const known = new Set([...examination.reach.keys()].map(({ path }) => path));
  const unknown = code.length > 1 ? code.filter((path) => !known.has(path) && change.edits.get(path)?.after) : [];
  return [...ofFunctions, ...unknown.flatMap((path) => gapOf({ path, line: 0 }, path, skipped.ofFile(path)))];
}

/** The tests that the claim adds, and that no step ran. */
export function idleTestGaps({ edits }: Change, steps: JudgedStep[]): Sighting[] {
  const reports = steps
    .filter(({ comparison }) => !comparison.step.hidden)
    .map(({ comparison }) => comparison.claimed.run.report);
  const results = reports.flatMap(({ tests }) => [...tests.values()]);
  if (results.length === 0) return [];
  return [...edits].flatMap(([path, { writtenTests }]) => {
    const newTests = writtenTests.filter(({ isNew }) => isNew);
    const isUnit = reports.some((report) => livingUnits(report).has(path));
    const near = isUnit && newTests.length > 0 ? results.filter(({ unit }) => unit === path) : results;
    const tests = newTests.map((test) => ({ ...test, path, own: near.filter((each) => isNamed(each, test.name)) }));
    const [first] = tests;
    if (first && !isUnit && tests.every(({ own }) => own.length === 0))
      return gap(
        first,
        'new_test_not_run',
        `No runner collects the new tests in ${path}.`,
        'Name and place them as the other tests are.',
      );
    return tests
      .filter(({ own }) => own.length > 0 && own.every(({ status }) => status === 'skipped'))
      .map((test) =>
        gap(
          test,
          'new_test_not_run',
          `The new test “${test.name}” (${path}:${test.line}) was skipped.`,
          'Have it run here, or add one that can.',
        ),
      );
  });
}
