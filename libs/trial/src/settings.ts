import { nameOfStep } from '@countersign/contracts/step';
import type { NewTrial } from '@countersign/contracts/trial';
import type { Checks, Way } from '@countersign/repo/detect/checks';
import type { NamedStep, Settings } from './attempt';

export const setupOf = (checks: Checks[]): string | undefined =>
  checks.flatMap(({ setup }) => setup || []).join(' && ') || undefined;

/** The way of these checks whose set-up the settings have, and the ways after it. */
export function waysFrom(checks: Checks, { setup = '' }: Settings): Way[] {
  const ways = [checks, ...(checks.otherwise ?? [])];
  const at = ways.findIndex((way) => ` ${setup} && `.includes(` ${way.setup} && `) || !way.setup);
  return at < 0 ? [] : ways.slice(at);
}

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
