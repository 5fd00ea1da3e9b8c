import { basename, dirname } from 'node:path';
import type { Client } from '@countersign/client/client';
import { parse } from '@countersign/contracts/parse';
import { NewRepository, type Repository } from '@countersign/contracts/repository';
import { hintsIn } from '@countersign/repo/detect/hints';
import { readProjectFiles } from '@countersign/repo/detect/project-files';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { setupOf, testSteps } from '@countersign/trial/settings';
import { environmentIn, type EnvironmentOptions } from '../commands/environment-options';
import { UsageError } from '../errors';
import { NO_TESTS } from '../test-steps';
import { settingsOf, withMore } from '../trial/settings';
import { resultOf, type Tried, trySettings } from '../trial/try-settings';
import { asName } from './enrol';
import { keyOf } from './project';

export interface CheckOptions extends EnvironmentOptions {
  test?: string[];
  setup?: string;
  /** Undefined tries whatever is new. */
  try?: boolean;
}

export interface Plan {
  register(person: Client): Promise<Repository>;
  trial?: Tried;
}

/**
 * Works out what to register by trying `commit`, and answers with the call that does it. Checks that are registered
 * stay unless options replace them: an agent may have edited the files that they would be detected from.
 */
export async function planRepository(
  client: Client,
  { gitFolder }: WorkTree,
  commit: string,
  options: CheckOptions,
): Promise<Plan> {
  const url = basename(gitFolder) === '.git' ? dirname(gitFolder) : gitFolder;
  const { repositories } = await client.call('list_repositories', {});
  const existing = repositories.find((repository) => repository.url === url);
  const environment = environmentIn(options);
  const isAsked = options.try || options.test || options.setup !== undefined || Object.keys(environment).length > 0;
  if (existing?.default_steps.length && !isAsked) return { register: async () => existing };

  const { checks } = hintsIn(await readProjectFiles(gitFolder, commit));
  const detected = checks.map(({ test }) => test);
  const plain = asName(basename(url)) || 'repository';
  const name = repositories.some((each) => each.name === plain) ? `${plain}-${keyOf(url).slice(0, 6)}` : plain;
  const known = existing
    ? settingsOf(options.test ? { ...existing, default_steps: [] } : existing)
    : { name, url, setup: setupOf(checks) };
  const default_steps = known.default_steps?.length ? known.default_steps : testSteps(options.test ?? detected);
  if (default_steps.length === 0) throw new UsageError(NO_TESTS);
  const setup = (options.setup ?? known.setup) || undefined;
  const repository = parse(NewRepository, { ...withMore(known, environment), setup, default_steps });

  // A person who chose the tests has chosen the checks.
  const isDetected = default_steps.every(({ type, command }) => type !== 'test' || detected.includes(command));
  const detect = isDetected && !options.test ? ['linters' as const] : [];
  const trial = options.try === false ? undefined : await trySettings(client, { repository, commit, detect });
  const input = resultOf(trial)?.repository ?? repository;
  return { trial, register: (person) => person.call(existing ? 'update_repository' : 'register_repository', input) };
}
