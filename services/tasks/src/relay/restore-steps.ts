import type { DispatchedStep } from '@countersign/contracts/run';
import type { ContractStep } from '@countersign/contracts/step';
import type { Artifacts } from '../store/artifacts';

/** Steps as a worker gets them, with the hidden ones read from the store. */
export async function restoreSteps(
  artifacts: Artifacts,
  signed: ContractStep[],
  isMakers: (step: ContractStep) => boolean,
): Promise<DispatchedStep[]> {
  const steps: DispatchedStep[] = [];
  for (const each of signed) {
    const { author, of_repository, required, ...step } = each;
    const whole = 'digest' in step ? (await artifacts.readHiddenStep(step.digest)).step : step;
    steps.push({ ...whole, name: step.name, by_maker: isMakers(each), of_repository });
  }
  return steps;
}
