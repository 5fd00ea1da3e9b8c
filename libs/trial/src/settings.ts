import { nameOfStep } from '@countersign/contracts/step';
import type { NewTrial } from '@countersign/contracts/trial';
import type { Checks } from '@countersign/repo/detect/checks';
import type { NamedStep, Settings } from './attempt';

export const setupOf = (checks: Checks[]): string | undefined =>
  checks.flatMap(({ setup }) => setup || []).join(' && ') || undefined;

export const testSteps = (commands: string[]): NamedStep[] =>
  commands.map((command, index) => ({ type: 'test', name: index === 0 ? 'tests' : `tests-${index + 1}`, command }));

/** The settings that a trial starts from: those given, with what it is to detect. */
export function detectedSettings({ repository, detect = [] }: NewTrial, { checks }: { checks: Checks[] }): Settings {
  const steps = (repository.default_steps ?? []).map((step, at) => ({ ...step, name: nameOfStep(step, at) }));
  return {
    ...repository,
    setup: detect.includes('setup') ? setupOf(checks) : repository.setup,
    default_steps: detect.includes('default_steps') ? testSteps(checks.map(({ test }) => test)) : steps,
  };
}
