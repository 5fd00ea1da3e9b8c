import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { call, withClient } from '../connection';
import { type OutputOptions, print } from '../output';
import { renderRepositories, renderRepository } from '../render/repository';
import { findRepository } from '../repositories';
import type { Settings } from '../trial/settings';
import type { TrialOptions } from '../trial/try-repository';
import { acceptedPath, type AllowanceOptions, allowancesIn } from './allowance-options';
import { environmentIn, type EnvironmentOptions, withEnvironmentOptions } from './environment-options';
import { floorIn, type FloorOptions, withFloorOptions } from './floor-options';
import { command, repeated } from './options';
import { inProject } from './project-option';
import { type StepOptions, withStepOptions } from './step-options';

type SetupOptions = TrialOptions & StepOptions & EnvironmentOptions & { setup?: string };
type SaveOptions = SetupOptions & AllowanceOptions & FloorOptions & { try?: boolean };

const settingsIn = (name: string, url: string, options: SaveOptions): Settings => ({
  name,
  url: existsSync(url) ? resolve(url) : url,
  setup: options.setup || undefined,
  default_steps: options.steps,
  ...floorIn(options),
  ...allowancesIn(options),
  ...environmentIn(options),
});

async function save(
  operation: 'register_repository' | 'update_repository',
  settings: Settings,
  options: OutputOptions,
): Promise<void> {
  print(options, await call(operation, settings), (saved) => renderRepositories([saved]));
}

async function add(name: string, url: string, options: SaveOptions): Promise<void> {
  const settings = settingsIn(name, url, options);
  if (!options.try) return save('register_repository', settings, options);
  await (await import('../trial/try-repository')).addAndTry(settings, options.setup === undefined, options);
}

async function tryAgain(name: string, options: SetupOptions): Promise<void> {
  const more = { ...environmentIn(options), setup: options.setup, default_steps: options.steps };
  await (await import('../trial/try-repository')).tryAgain(name, more, options);
}

const show = async (name: string, options: OutputOptions): Promise<void> =>
  print(options, await withClient((client) => findRepository(client, name)), renderRepository);

async function forget(
  name: string,
  options: OutputOptions & AllowanceOptions & { flakyTest?: string[] },
): Promise<void> {
  const input = { name, ...allowancesIn(options), flaky_tests: options.flakyTest };
  print(options, await call('forget_in_repository', input), renderRepository);
}

const withSetupOptions = (saving: Command): Command =>
  withEnvironmentOptions(withStepOptions(saving)).option(
    '--setup <command>',
    'installs dependencies, such as "npm ci"',
  );

const withSaveOptions = (saving: Command): Command =>
  withSetupOptions(saving)
    .option('--known-failure <test>', 'a test that may go on failing (repeatable)', repeated)
    .option('--source <glob>', 'files that are the product, whatever reads them (repeatable)', repeated);

const POOL = ['--pool <name>', 'the pool that tries it (default: the project’s only one, or else default)'] as const;

export function addRepositoryCommands(repo: Command): void {
  const adding = inProject(
    command(
      repo,
      'add <name> <url>',
      'register a git URL or a local folder, and try it; steps become its default steps',
    ),
    'the project that owns it (default: default, else your only one)',
  );
  withFloorOptions(withSaveOptions(adding))
    .option(...POOL)
    .option('--no-try', 'register just what is given, and run nothing')
    .action(add);
  withSetupOptions(command(repo, 'try <name>', 'run its set-up and default steps, and save what that shows'))
    .option(...POOL)
    .action(tryAgain);
  withSaveOptions(
    command(
      repo,
      'update <name> <url>',
      'replace a repository’s URL, set-up and default steps, and whatever else is given',
    ),
  ).action((name: string, url: string, options: SaveOptions) =>
    save('update_repository', settingsIn(name, url, options), options),
  );
  withFloorOptions(command(repo, 'floor <name>', 'change what holds for every task in it, or its branch')).action(
    async (name: string, options: OutputOptions & FloorOptions) =>
      print(options, await call('set_floor', { name, ...floorIn(options) }), renderRepository),
  );
  inProject(command(repo, 'list', 'list the repositories')).action(async (options: OutputOptions) =>
    print(options, await call('list_repositories', {}), ({ repositories }) => renderRepositories(repositories)),
  );
  command(repo, 'show <name>', 'show a repository, with what approvals made stand and its flaky tests').action(show);
  command(repo, 'forget <name>', 'take away what `repo show` lists; each option is repeatable')
    .option('--known-failure <test>', 'its failure counts again', repeated)
    .option('--source <glob>', 'these files are classed as any others again', repeated)
    .option('--accept <code=path>', 'this disclosure holds claims there again', acceptedPath)
    .option('--flaky-test <id>', 'it counts as any other test again', repeated)
    .action(forget);
}
