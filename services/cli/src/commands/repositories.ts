import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { call } from '../connection';
import { UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { renderRepositories, renderRepository } from '../render/repository';
import { acceptedPath, type AllowanceOptions, allowancesIn } from './allowance-options';
import { environmentIn, type EnvironmentOptions, withEnvironmentOptions } from './environment-options';
import { command, repeated } from './options';
import { type StepOptions, withStepOptions } from './step-options';

type SaveOptions = OutputOptions & StepOptions & AllowanceOptions & EnvironmentOptions & { setup?: string };

const SAVING = [
  ['add', 'register_repository', 'register a git URL or a local folder; steps become its default steps'],
  ['update', 'update_repository', 'replace a repository’s URL, set-up and default steps, and whatever else is given'],
] as const;

async function show(name: string, options: OutputOptions): Promise<void> {
  const { repositories } = await call('list_repositories', {});
  const repository = repositories.find((each) => each.name === name);
  if (!repository) throw new UsageError(`There is no repository ${name}. See \`countersign repo list\`.`);
  print(options, repository, renderRepository);
}

async function forget(
  name: string,
  options: OutputOptions & AllowanceOptions & { flakyTest?: string[] },
): Promise<void> {
  const input = { name, ...allowancesIn(options), flaky_tests: options.flakyTest };
  print(options, await call('forget_in_repository', input), renderRepository);
}

export function addRepositoryCommands(repo: Command): void {
  for (const [verb, operation, description] of SAVING) {
    withEnvironmentOptions(withStepOptions(command(repo, `${verb} <name> <url>`, description)))
      .option('--setup <command>', 'installs dependencies, such as "npm ci"')
      .option('--known-failure <test>', 'a test that may go on failing (repeatable)', repeated)
      .option('--source <glob>', 'files that are the product, whatever reads them (repeatable)', repeated)
      .action(async (name: string, url: string, options: SaveOptions) => {
        const input = {
          name,
          url: existsSync(url) ? resolve(url) : url,
          setup: options.setup,
          default_steps: options.steps,
          ...allowancesIn(options),
          ...environmentIn(options),
        };
        print(options, await call(operation, input), (saved) => renderRepositories([saved]));
      });
  }
  command(repo, 'list', 'list the repositories').action(async (options: OutputOptions) =>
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
