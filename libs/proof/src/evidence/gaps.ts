import type { Sighting } from '@countersign/gates/policy';
import type { Statement } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { JudgedStep } from '../judge-step';
import { isNamed } from '../tests/identity';
import { livingUnits } from '../tests/rows';
import type { Examination } from './examination';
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
