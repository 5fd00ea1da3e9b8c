import type { Environment } from '@countersign/contracts/environment';
import type { Repository } from '@countersign/contracts/repository';
import type { NewTrial } from '@countersign/contracts/trial';
import { UsageError } from '../errors';

export type Settings = NewTrial['repository'];

/** A registered repository's settings, in the form in which they are saved again. Its required steps stay as they are. */
export function settingsOf({
  project,
  precedents,
  flaky_tests,
  default_steps,
  required_steps,
  ...settings
}: Repository): Settings {
  const steps = default_steps.map(({ author, of_repository, required, ...step }) => {
    if ('command' in step) return step;
    throw new UsageError(
      `${settings.name} has a hidden default step, which cannot be saved again. Give --test as well.`,
    );
  });
  return { ...settings, default_steps: steps };
}

/** Adds to the variables and lists that are there, so that one option mends one thing. An empty one clears its list. */
export function withMore(settings: Settings, { env, files, services, caches, ...single }: Environment): Settings {
  const joined = <Item>(
    old: Item[] = [],
    more: Item[] | undefined,
    keyOf: (item: Item) => string,
  ): Item[] | undefined =>
    more?.length ? [...new Map([...old, ...more].map((item) => [keyOf(item), item])).values()] : more;
  return {
    ...settings,
    env: env ? (Object.keys(env).length > 0 ? { ...settings.env, ...env } : env) : settings.env,
    files: joined(settings.files, files, String) ?? settings.files,
    services: joined(settings.services, services, ({ name }) => name) ?? settings.services,
    caches: joined(settings.caches, caches, String) ?? settings.caches,
    timeout: single.timeout ?? settings.timeout,
    only_reaching_tests: single.only_reaching_tests ?? settings.only_reaching_tests,
  };
}
