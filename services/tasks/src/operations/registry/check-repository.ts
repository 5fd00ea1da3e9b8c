import type { Parsed } from '@countersign/contracts/operations';
import type { NewStep } from '@countersign/domain/steps';
import { refuseSecrets } from '../../log/clean';
import type { Artifact } from '../../store/artifacts';
import { hideSteps } from '../tasks/hide-steps';
import { type ScriptChecker, scriptsOf } from '../tasks/script-checker';

/** Refuses settings that hold a credential or a script whose meaning is in doubt. Gives the steps as the record keeps them. */
export async function checkRepository(
  input: Partial<Parsed<'register_repository'>>,
  scripts: ScriptChecker,
  at = '',
): Promise<{ default_steps: NewStep[]; required_steps?: NewStep[]; apart: Artifact[] }> {
  refuseSecrets(input.url, `${at}/url`, 'Give the verifier pool its own git credentials.');
  refuseSecrets(input.setup, `${at}/setup`, 'Give the verifier pool its own credentials for the registry.');
  const lendIt = 'Keep it in an ignored file, and name that in `files`. The postgres service needs no password.';
  for (const [name, value] of Object.entries(input.env ?? {}))
    refuseSecrets([value, `${name}=${value}`], `${at}/env/${name}`, lendIt);
  refuseSecrets(input.services, `${at}/services`, lendIt);
  const apart: Artifact[] = [];
  const default_steps = hideSteps(input.default_steps ?? [], `${at}/default_steps`, apart);
  const required_steps = input.required_steps && hideSteps(input.required_steps, `${at}/required_steps`, apart);
  await scripts.check([
    { pointer: `${at}/setup`, text: input.setup ?? '' },
    ...scriptsOf(input.default_steps, `${at}/default_steps`),
    ...scriptsOf(input.required_steps, `${at}/required_steps`),
    ...(input.services ?? []).flatMap(({ command = '', ready = '' }, index) => [
      { pointer: `${at}/services/${index}/command`, text: command },
      { pointer: `${at}/services/${index}/ready`, text: ready },
    ]),
  ]);
  return { default_steps, required_steps, apart };
}
