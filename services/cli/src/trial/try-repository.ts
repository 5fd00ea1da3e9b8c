import type { Client } from '@countersign/client/client';
import type { Environment } from '@countersign/contracts/environment';
import type { Repository } from '@countersign/contracts/repository';
import type { NewTrial } from '@countersign/contracts/trial';
import { withClient } from '../connection';
import { REFUSED } from '../errors';
import { type OutputOptions, print } from '../output';
import { findRepository } from '../repositories';
import { findingsOf, renderRows, settingRows } from './render-trial';
import { type Settings, settingsOf, withMore } from './settings';
import { resultOf, type Tried, trySettings } from './try-settings';

export interface TrialOptions extends OutputOptions {
  pool?: string;
}

function show(options: TrialOptions, saved: Repository, trial: Tried): void {
  const again = ['repo', 'try', saved.name, ...(options.pool ? ['--pool', options.pool] : [])];
  const isBlocked = resultOf(trial)?.outcome === 'blocked';
  // Tasks can bring all their own steps, so a repository without tests lacks nothing.
  const hasNoTests =
    resultOf(trial)?.repository.default_steps?.length === 0 && resultOf(trial)?.obstacles[0]?.cause === 'no_tests';
  const findings = hasNoTests
    ? ['Found no tests, so each task needs steps of its own. `repo try` takes default ones, with --test.']
    : [
        ...findingsOf(trial, again),
        ...(isBlocked ? ['Not ready: it is registered as given, with nothing that the trial found.'] : []),
      ];
  print(options, { ...saved, trial }, () =>
    [renderRows(settingRows(saved, trial)).join('\n'), ...findings].join('\n\n'),
  );
}

/** What has no steps yet takes all from the files, and what has no set-up takes that. */
const toDetect = ({ default_steps }: Settings, lacksSetup: boolean): NewTrial['detect'] => [
  ...(lacksSetup ? (['setup'] as const) : []),
  ...(default_steps?.length ? [] : (['default_steps', 'linters'] as const)),
];

/** Saves what a trial found, unless that would keep every claim from a verdict. */
async function tryAndSave(client: Client, saved: Repository, trial: NewTrial, options: TrialOptions): Promise<Tried> {
  const tried = await trySettings(client, { ...trial, pool: options.pool });
  const result = resultOf(tried);
  const repository = result?.outcome === 'ready' ? result.repository : undefined;
  show(options, repository ? await client.call('update_repository', repository) : saved, tried);
  return tried;
}

/** The repository is registered first, so that a refusal comes at once and an interrupted trial loses nothing. */
export const addAndTry = (repository: Settings, lacksSetup: boolean, options: TrialOptions): Promise<void> =>
  withClient(async (client) => {
    const saved = await client.call('register_repository', repository);
    await tryAndSave(client, saved, { repository, detect: toDetect(repository, lacksSetup) }, options);
  });

export const tryAgain = (
  name: string,
  more: Environment & Pick<Settings, 'setup' | 'default_steps'>,
  options: TrialOptions,
): Promise<void> =>
  withClient(async (client) => {
    const found = await findRepository(client, name);
    const known = settingsOf(more.default_steps ? { ...found, default_steps: [] } : found);
    const setup = more.setup === undefined ? known.setup : more.setup || undefined;
    const repository = { ...withMore(known, more), setup, default_steps: more.default_steps ?? known.default_steps };
    const saved = await client.call('update_repository', repository);
    const detect = toDetect(repository, more.setup === undefined && !known.setup);
    const tried = await tryAndSave(client, saved, { repository, detect }, options);
    if (resultOf(tried)?.outcome !== 'ready') process.exitCode = REFUSED;
  });
