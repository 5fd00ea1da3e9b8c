import type { Examined } from '@countersign/contracts/evidence';
import type { Statement } from '@countersign/repo/syntax/functions/changed-functions';
import { type Checks, isTest } from './checks';
import type { Examination } from './examination';
import type { Subject } from './subjects';

export interface ExaminedStatement {
  subject: Subject;
  statement: Statement;
  status: Examined;
}

/** The checks that may run a statement. Undefined where that is not known. */
function runningOf({ coverage, reach }: Examination, subject: Subject, { spot }: Statement): Checks | undefined {
  const { path, entries, statements } = subject;
  const running = coverage.running(path, [spot]);
  if (running.size > 0 || reach.get(subject)?.size === 0) return running;
  // Where only a mutant showed that the function runs, coverage has missed the process that runs it.
  const isMissed =
    reach.has(subject) && coverage.running(path, [...entries, ...statements.map((each) => each.spot)]).size === 0;
  return coverage.watches(path, [spot]) && !isMissed ? running : undefined;
}

/** Gives each changed statement one finer mutant while there is time, taking the functions in turn. */
export function examineStatements(examination: Examination): ExaminedStatement[] {
  const { subjects, mutants, reach, noticed } = examination;
  function statusOf(subject: Subject, statement: Statement): Examined {
    const known = runningOf(examination, subject, statement);
    if (known?.size === 0) return 'never_ran';
    const isNoticed = noticed.get(subject);
    const { mutant } = statement;
    // A command fails alike for a mutant that does not compile.
    const tests = new Set([...(known ?? reach.get(subject) ?? [])].filter(isTest));
    const found =
      mutant && isNoticed !== false && tests.size > 0
        ? examination.noticing([[subject, { ...mutant, control: subject.parsed?.trap?.control ?? [] }]], tests)
        : undefined;
    if (found?.size) return 'witnessed';
    if (found && mutants.see([subject.path], tests)) return 'unnoticed';
    if (isNoticed && subject.statements.length === 1) return 'witnessed';
    return known || (reach.has(subject) && subject.statements.length === 1) ? 'ran' : 'not_examined';
  }
  return subjects
    .filter(({ exempt }) => !exempt)
    .flatMap((subject) => subject.statements.map((statement, turn) => ({ subject, statement, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ subject, statement }) => ({ subject, statement, status: statusOf(subject, statement) }));
}
