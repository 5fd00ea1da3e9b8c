import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { Source } from '@countersign/gates/source/source';
import { testCases } from '@countersign/gates/tests/test-cases';
import { isWithin } from '@countersign/repo/paths/is-within';
import { type TestResult, testsWith } from '@countersign/proof/report';
import type { ClaimedChange } from './claimed-change';
import { type PassedStep, withNewTestsOnBase } from './demonstration';
import { counterparts, isNamed } from './test-identity';

/** Any call to code that the claim adds fails on the base in one of these ways, whatever that code does. */
const NOT_WRITTEN_YET =
  /is not (?:a function|a constructor|defined)|(?:cannot|failed to) (?:find|load|resolve|import)|does not provide an export|no such file or directory|\b(?:Import|ModuleNotFound|Name|NotImplemented)Error|(?:module|type object) '[^']*' has no attribute|'(?!NoneType)[A-Z_]\w*' object has no attribute|unexpected keyword argument|positional arguments? but|not (?:yet )?implemented|unimplemented/i;

/** A test without an assertion can still fail, by throwing. Only a run shows whether it does, so its finding can wait. */
export const awaitsRun = ({ rule }: Finding, { modes }: GateSettings): boolean =>
  rule === 'test_asserts_nothing' && modes.test_tampering_found !== 'strict';

/** The tests that crash the base's code, and pass on the claim's. */
async function crashTests(passed: PassedStep): Promise<TestResult[]> {
  const onBase = (await withNewTestsOnBase(passed))?.report;
  const onClaim = counterparts(onBase, (passed.runs.claimed ?? passed.runs.guarded).report);
  return testsWith(onBase, 'failed').filter(
    ({ id, message }) => onClaim.get(id)?.status === 'passed' && !NOT_WRITTEN_YET.test(message),
  );
}

function isAbout({ path, line }: Finding, test: TestResult, { changes }: ClaimedChange): boolean {
  const source = new Source(path, changes.find((file) => file.path === path)?.after ?? '');
  const declared = testCases(source).find(({ start }) => source.lines.numberAt(start) === line);
  // Rust names a unit for its test binary, and Go for its package.
  const isInFile = isWithin(path, test.unit) || /\.(?:rs|go)$/.test(path);
  return declared !== undefined && isInFile && isNamed({ id: test.name }, declared.name);
}

/** The findings, of which those about a test that caught a crash no longer block. */
export async function excuseCrashTests(findings: Finding[], passed: PassedStep[]): Promise<Finding[]> {
  const excused = new Set<Finding>();
  for (const each of passed.filter(({ step }) => step.type === 'test' && !step.hidden)) {
    const open = findings.filter((finding) => finding.blocking && !excused.has(finding));
    for (const test of open.length > 0 ? await crashTests(each) : []) {
      for (const finding of open) if (isAbout(finding, test, each.trial.change)) excused.add(finding);
    }
  }
  const note = "It is let through, since it fails on the base's code and passes on the claim's.";
  return findings.map((finding) =>
    excused.has(finding) ? { ...finding, blocking: false, message: `${finding.message} ${note}` } : finding,
  );
}
