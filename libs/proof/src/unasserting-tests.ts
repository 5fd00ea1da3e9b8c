import type { Evidence } from '@countersign/contracts/evidence';
import type { Finding } from '@countersign/contracts/finding';
import { Source } from '@countersign/gates/source/source';
import { testCases } from '@countersign/gates/tests/test-cases';
import { isWithin } from '@countersign/repo/paths/is-within';
import type { Change } from './brief';
import type { JudgedStep } from './judge-step';
import { isNamed } from './tests/identity';
import type { Row } from './tests/rows';
import { newWitnesses } from './witnesses';

function isAbout({ path, line }: Finding, { unit, name = '' }: Row, { edits }: Change): boolean {
  const source = new Source(path, edits.get(path)?.after ?? '');
  const declared = testCases(source).find(({ start }) => source.lines.numberAt(start) === line);
  // Rust names a unit for its test binary, and Go for its package.
  const isInFile = isWithin(path, unit) || /\.(?:rs|go)$/.test(path);
  return declared !== undefined && isInFile && isNamed({ id: name }, declared.name);
}

/**
 * The findings that waited for the runs, which are guesses that a test asserts nothing. They only warn where breaking
 * the change has shown what the tests notice, or where such a test crashes the base's code and passes on the claim's.
 */
export function excuseUnasserting(
  findings: Finding[],
  change: Change,
  steps: JudgedStep[],
  evidence?: Evidence,
): Finding[] {
  if (!findings.some(({ blocking }) => blocking)) return findings;
  const isExamined = evidence?.functions.some(({ status }) => status !== 'not_examined');
  const crashing = (isExamined ? [] : steps)
    .filter(({ comparison }) => !comparison.step.hidden)
    .flatMap(newWitnesses)
    .flatMap(({ test, isForWantOfName }) => (test && !isForWantOfName ? test : []));
  const isExcused = (finding: Finding): boolean =>
    isExamined || crashing.some((test) => isAbout(finding, test, change));
  return findings.map((finding) =>
    finding.blocking && isExcused(finding) ? { ...finding, blocking: false } : finding,
  );
}
