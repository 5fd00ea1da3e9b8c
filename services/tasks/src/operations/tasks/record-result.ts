import type { RecordedResult, RecordedStep } from '@countersign/contracts/claim';
import { limits } from '@countersign/contracts/limits';
import type { ReportedResult, StepResult } from '@countersign/contracts/run';
import { shortenResult } from '@countersign/contracts/shorten-result';
import type { ContractStep } from '@countersign/contracts/step';
import { type Artifact, artifactOf, hiddenArtifactOf } from '../../store/artifacts';

/** Leaves room for the rest of the event. */
const RESULT_BYTES = limits.eventBytes - 4096;

/** Splits a worker's result into what goes in the log and what is stored apart. */
export function recordResult(
  { diff, ...reported }: ReportedResult & { worker: string },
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

  const whole = { ...reported, steps, diff_digest: diff && apart(artifactOf(JSON.stringify(diff))) };
  const result = shortenResult(whole, RESULT_BYTES);
  if (result !== whole)
    return { result: { ...result, report_digest: apart(artifactOf(JSON.stringify(whole))) }, artifacts };
  return { result, artifacts };
}
