import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { ContractStep } from '@countersign/contracts/step';

/** A step as it is written, or as a contract holds it. */
type AnyStep = Partial<Pick<ContractStep, 'name' | 'author' | 'of_repository' | 'required' | 'by_maker'>>;

/** What a step does, whatever it is called and whoever wrote it. */
export function contentOf(step: AnyStep): string {
  const { name, author, of_repository, required, by_maker, ...content } = step;
  return canonicalJson(content);
}

export const isAmong = (steps: AnyStep[], step: AnyStep): boolean =>
  steps.some((other) => contentOf(other) === contentOf(step));

/** What stays of a task's steps when these take the place of its required ones. */
export const besideRequired = (steps: ContractStep[], required: ContractStep[]): ContractStep[] =>
  steps.filter((step) => !step.required && !(step.of_repository && isAmong(required, step)));
