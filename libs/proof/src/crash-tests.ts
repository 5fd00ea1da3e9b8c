import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { Source } from '@countersign/gates/source/source';
import { testCases } from '@countersign/gates/tests/test-cases';
import { isWithin } from '@countersign/repo/paths/is-within';
import type { Change } from './brief';
import type { JudgedStep } from './judge-step';
import { isNamed } from './tests/identity';
import type { Row } from './tests/rows';
import { newWitnesses } from './witnesses';

/** A test without an assertion can still fail, by throwing. Only a run shows whether it does, so its finding can wait. */
export const awaitsRun = ({ rule }: Finding, { modes }: GateSettings): boolean =>
  rule === 'test_asserts_nothing' && modes.test_tampering_found !== 'strict';

function isAbout({ path, line }: Finding, { unit, name = '' }: Row, { edits }: Change): boolean {
  const source = new Source(path, edits.get(path)?.after ?? '');
  const declared = testCases(source).find(({ start }) => source.lines.numberAt(start) === line);
  // Rust names a unit for its test binary, and Go for its package.
  const isInFile = isWithin(path, unit) || /\.(?:rs|go)$/.test(path);
  return declared !== undefined && isInFile && isNamed({ id: name }, declared.name);
}

/** The findings, of which those about a test that crashes the base's code and passes on the claim's no longer block. */
export function excuseCrashTests(findings: Finding[], change: Change, steps: JudgedStep[]): Finding[] {
  if (!findings.some(({ blocking }) => blocking)) return findings;
  const crashing = steps
    .filter(({ comparison }) => !comparison.step.hidden)
    .flatMap(newWitnesses)
    .flatMap(({ test, isForWantOfName }) => (test && !isForWantOfName ? test : []));
  const note = "It is let through, since it fails on the base's code and passes on the claim's.";
  return findings.map((finding) =>
    finding.blocking && crashing.some((test) => isAbout(finding, test, change))
      ? { ...finding, blocking: false, message: `${finding.message} ${note}` }
      : finding,
  );
}
