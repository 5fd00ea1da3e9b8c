import type { RecordedResult, RecordedStep } from '@countersign/contracts/claim';
import { DisclosureCode } from '@countersign/contracts/disclosure';
import { limits } from '@countersign/contracts/limits';
import type { RunResult, StepResult } from '@countersign/contracts/run';
import type { ContractStep } from '@countersign/contracts/step';
import { type Artifact, artifactOf, hiddenArtifactOf } from '../store/artifacts';

/** Leaves room for the rest of the event. */
const RESULT_BYTES = limits.eventBytes - 4096;

const fits = (result: RecordedResult): boolean => Buffer.byteLength(JSON.stringify(result)) <= RESULT_BYTES;

/** Splits a worker's result into what goes in the log and what is stored apart. */
export function recordResult(
  reported: RunResult & { worker: string },
  contract: ContractStep[],
): { result: RecordedResult; artifacts: Artifact[] } {
  const artifacts: Artifact[] = [];
  const apart = (artifact: Artifact): string => {
    artifacts.push(artifact);
    return artifact.digest;
  };
  const record = (whole: StepResult, { hidden, soft }: ContractStep): RecordedStep => {
    const { log, ...step } = whole;
    if (hidden)
      return { name: step.name, status: step.status, hidden, soft, log_digest: apart(hiddenArtifactOf(whole)) };
    return { ...step, soft, log_digest: log ? apart(artifactOf(log)) : undefined };
  };
  const steps = contract.flatMap((step) => {
    const found = reported.steps.find(({ name }) => name === step.name);
    return found ? record(found, step) : [];
  });

  const whole = { ...reported, steps };
  if (fits(whole)) return { result: whole, artifacts };
  const report_digest = apart(artifactOf(JSON.stringify(whole)));
  for (let room = 4096; ; room = Math.floor(room / 2)) {
    const result = { ...shortened(whole, room), report_digest };
    if (fits(result) || room === 0) return { result, artifacts };
  }
}

/** Cuts texts to `room` characters and lists in proportion, and keeps all that a verdict depends on. */
function shortened(result: RecordedResult, room: number): RecordedResult {
  const cut = <Text extends string | undefined>(text: Text): Text =>
    (text && text.length > room ? `${text.slice(0, room).toWellFormed()}…` : text) as Text;
  const few = <Item>(items: Item[]): Item[] => items.slice(0, Math.floor(room / 32));
  const findings = result.findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
  return {
    ...result,
    worker: result.worker.slice(0, limits.nameLength).toWellFormed(),
    reason: cut(result.reason),
    changed_files: undefined,
    findings: [...findings.slice(0, 1), ...few(findings.slice(1))].map((finding) => ({
      ...finding,
      path: cut(finding.path),
      message: cut(finding.message),
    })),
    disclosures: DisclosureCode.options.flatMap((code) => {
      const details = result.disclosures.filter((disclosure) => disclosure.code === code).map(({ detail }) => detail);
      return details.length > 0 ? { code, detail: cut(details.join(' ')) } : [];
    }),
    steps: result.steps.map(({ expected, actual, notes, tests, ...step }) => ({
      ...step,
      expected: cut(expected),
      actual: cut(actual),
      notes: notes && few(notes).map(cut),
      tests: tests && {
        ...tests,
        failures: few(tests.failures).map(({ id, message }) => ({ id: cut(id), message: cut(message) })),
      },
    })),
    review: result.review && {
      agent: cut(result.review.agent),
      notes: cut(result.review.notes),
      criteria: result.review.criteria.map(({ criterion, status, notes }) => ({
        criterion: cut(criterion),
        status,
        notes: cut(notes),
      })),
    },
  };
}
