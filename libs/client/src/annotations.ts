// A verdict's evidence as remarks on files and lines, for a forge, a workflow or a code scanner to show.
import type { RecordedResult, RecordedStep } from '@countersign/contracts/claim';
import type { Evidence } from '@countersign/contracts/evidence';
import { examinedLines } from '@countersign/contracts/examined-lines';
import type { Finding } from '@countersign/contracts/finding';
import { holdsOn } from '@countersign/contracts/held-files';
import { unreportedMutants } from './change/files';

export interface Annotation {
  path: string;
  /** Counted from 1, in the claimed commit. A remark on a whole file stands on its first line. */
  line: number;
  endLine?: number;
  /** A `failure` rejects the claim. A `warning` holds it, or is a gate's warning. A `notice` only informs. */
  level: 'failure' | 'warning' | 'notice';
  code: string;
  /** It quotes users' text, and may have several lines. */
  message: string;
}

/** What a run's result, a recorded one and the output of `prove` have in common. */
export type Annotated = Pick<RecordedResult, 'steps' | 'findings' | 'disclosures' | 'evidence'>;

const LEVELS: Annotation['level'][] = ['failure', 'warning', 'notice'];

const mostImportantFirst = (annotations: Annotation[]): Annotation[] =>
  annotations.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));

/** A test's id starts with what loads it, which may also be a Go package, a Rust binary or a class. */
const TEST_FILE = /\.(?:[cm]?[jt]sx?|py|rb|php|java|kt|scala|groovy|cs|fs|vb|rs|exs|swift|dart|sh|bats)$|_test\.go$/;

/** The file of the test with this id, where the id gives it. */
export function fileOfTest(id: string): string | undefined {
  const [unit = ''] = id.split('::', 1);
  const isInCheckout = !/^\/|(?:^|\/)\.\.\//.test(unit);
  // A title without a unit can end like a file too, as in "loads index.js".
  return TEST_FILE.test(unit) && isInCheckout && (unit !== id || !/\s/.test(id)) ? unit : undefined;
}

function failingTests({ status, soft, hidden, tests }: RecordedStep): Annotation[] {
  // What fails in a step that passed is tolerated, or is in a disclosure.
  if (hidden || status !== 'failed') return [];
  return (tests?.failures ?? []).flatMap(({ id, message }): Annotation[] => {
    const path = fileOfTest(id);
    const level = soft ? 'notice' : 'failure';
    return path ? [{ path, line: 0, level, code: 'test_failed', message: `${id}\n${message}`.trim() }] : [];
  });
}

function disclosed({ disclosures, evidence }: Annotated): Annotation[] {
  const hasGap = new Set(evidence?.gaps.filter(({ blocking }) => blocking).map(({ path }) => path));
  return disclosures.flatMap((disclosure) => {
    const { code, detail, paths = [], tests = [] } = disclosure;
    const named = paths.filter((path) => holdsOn({ path }, [disclosure]).length > 0);
    return [...new Set([...named, ...tests.flatMap((id) => fileOfTest(id) ?? [])])]
      .filter((path) => !(code === 'untested_change' && hasGap.has(path)))
      .map((path): Annotation => ({ path, line: 0, level: 'warning', code, message: detail }));
  });
}

const remarkOn = ({ path, line, message, remedy }: Finding, level: Annotation['level'], code: string): Annotation => ({
  path,
  line,
  level,
  code,
  message: `${message} ${remedy}`.trim(),
});

function gapsIn(evidence: Evidence): Annotation[] {
  const statuses = examinedLines(evidence.statements);
  const isIdle = (path: string, line: number): boolean => statuses.get(`${path}:${line}`) === 'never_ran';
  const toEndOfIdle = (annotation: Annotation): Annotation => {
    let endLine = annotation.line;
    while (isIdle(annotation.path, endLine + 1)) endLine++;
    return endLine > annotation.line ? { ...annotation, endLine } : annotation;
  };
  const gaps = evidence.gaps
    .filter(({ waived }) => !waived)
    .map((gap) => {
      const annotation = remarkOn(gap, gap.blocking ? 'warning' : 'notice', gap.rule);
      return gap.rule === 'line_never_ran' ? toEndOfIdle(annotation) : annotation;
    });
  // The policy may have turned gaps off, and the statements then still say what was seen.
  const reported = new Set(evidence.gaps.filter(({ rule }) => rule.endsWith('_never_ran')).map(({ path }) => path));
  const idle = evidence.statements
    .filter(({ path }) => !reported.has(path))
    .flatMap(({ path, lines }) =>
      lines
        .filter((line) => isIdle(path, line) && !isIdle(path, line - 1))
        .map((line) =>
          toEndOfIdle({ path, line, level: 'notice', code: 'line_never_ran', message: 'No test reaches this line.' }),
        ),
    );
  const mutants = unreportedMutants(evidence).map(({ path, line, message }): Annotation => ({
    path,
    line,
    level: 'notice',
    code: 'mutant_unnoticed',
    message,
  }));
  return [...gaps, ...mutants, ...idle];
}

function distinct(annotations: Annotation[]): Annotation[] {
  const keyOf = ({ path, line, code, message }: Annotation): string => JSON.stringify([path, line, code, message]);
  const firsts = new Map<string, Annotation>();
  for (const each of mostImportantFirst(annotations)) if (!firsts.has(keyOf(each))) firsts.set(keyOf(each), each);
  return [...firsts.values()];
}

/** The gates' findings and the gaps in the tests, without those that were waived. Here line 0 is the whole file. */
export const remarksOnLines = ({ findings, evidence }: Annotated): Annotation[] =>
  distinct([
    ...findings
      .filter(({ waived }) => !waived)
      .map((finding) => remarkOn(finding, finding.blocking ? 'failure' : 'warning', finding.code)),
    ...(evidence ? gapsIn(evidence) : []),
  ]);

/** All that a result says of a file, the most important first. A clean pass has none. */
export const annotationsOf = (result: Annotated): Annotation[] =>
  distinct([...result.steps.flatMap(failingTests), ...remarksOnLines(result), ...disclosed(result)]).map(
    (annotation) => ({ ...annotation, line: Math.max(1, annotation.line) }),
  );
