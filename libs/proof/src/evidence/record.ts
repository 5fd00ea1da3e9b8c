import { type Evidence, Examined } from '@countersign/contracts/evidence';
import { examinedLines } from '@countersign/contracts/examined-lines';
import type { Examination } from './examination';
import { describeMutant } from './gaps';
import type { ExaminedStatement } from './statements';
import type { Subject } from './subjects';

const byPlace = (a: { path: string }, lineOfA = 0, b: { path: string }, lineOfB = 0): number =>
  Number(a.path > b.path) - Number(a.path < b.path) || lineOfA - lineOfB;

/** What was found out, function by function and line by line. */
export function recordOf(
  { subjects, reach, noticed }: Examination,
  examined: ExaminedStatement[],
): Pick<Evidence, 'totals' | 'functions' | 'statements'> {
  const witnessed = new Set(examined.filter(({ status }) => status === 'witnessed').map(({ subject }) => subject));
  function statusOf(subject: Subject): Examined {
    if (noticed.get(subject) === false) return 'unnoticed';
    if (noticed.get(subject) || witnessed.has(subject)) return 'witnessed';
    return !reach.has(subject) ? 'not_examined' : reach.get(subject)?.size ? 'ran' : 'never_ran';
  }
  const functions = subjects
    .map((subject) => ({
      path: subject.path,
      line: subject.line,
      name: subject.name,
      status: statusOf(subject),
      exempt: subject.exempt,
    }))
    .sort((a, b) => byPlace(a, a.line, b, b.line));
  const statements = examined
    .map(({ subject: { path }, statement: { lines, mutant }, status }) => ({
      ...{ path, lines, status },
      ...(mutant && status === 'unnoticed' && { mutant: describeMutant(mutant) }),
    }))
    .sort((a, b) => byPlace(a, a.lines[0], b, b.lines[0]));

  const ofLines = examinedLines(statements);
  const count = (status: Examined): number => [...ofLines.values()].filter((each) => each === status).length;
  const totals = Object.fromEntries(Examined.options.map((status) => [status, count(status)])) as Evidence['totals'];
  return { totals, functions, statements };
}
