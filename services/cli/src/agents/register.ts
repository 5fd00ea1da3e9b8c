import { basename, dirname } from 'node:path';
import type { Client } from '@countersign/client/client';
import type { Repository } from '@countersign/contracts/repository';
import type { Step } from '@countersign/contracts/step';
import { detectChecks } from '@countersign/repo/detect/detect-checks';
import { readProjectFiles } from '@countersign/repo/detect/project-files';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { UsageError } from '../errors';
import { NO_TESTS, testSteps } from '../test-steps';
import { asName } from './enrol';
import { keyOf } from './project';

export interface CheckOptions {
  test?: string[];
  setup?: string;
}

function keptSteps({ name, default_steps }: Repository): Step[] {
  return default_steps.map(({ author, of_repository, ...step }) => {
    if ('command' in step) return step;
    throw new UsageError(`${name} has a hidden default step, which \`init\` cannot save again. Give --test as well.`);
  });
}

/**
 * Works out what to register, and answers with the call that does it. Checks that are registered stay unless options
 * replace them: an agent may have edited the files that they would be detected from.
 */
export async function planRepository(
  client: Client,
  { gitFolder }: WorkTree,
  files: string,
  options: CheckOptions,
): Promise<(person: Client) => Promise<Repository>> {
  const url = basename(gitFolder) === '.git' ? dirname(gitFolder) : gitFolder;
  const { repositories } = await client.call('list_repositories', {});
  const existing = repositories.find((repository) => repository.url === url);
  const checked = existing?.default_steps.length ? existing : undefined;
  if (checked && !options.test && options.setup === undefined) return async () => checked;

  const detected = detectChecks(await readProjectFiles(gitFolder, files));
  const tests = options.test ?? detected.map(({ test }) => test);
  const default_steps = checked && !options.test ? keptSteps(checked) : testSteps(tests);
  if (default_steps.length === 0) throw new UsageError(NO_TESTS);
  const setup =
    options.setup ?? (existing ? existing.setup : detected.flatMap((each) => each.setup || []).join(' && '));

  const plain = asName(basename(url)) || 'repository';
  const isTaken = repositories.some(({ name }) => name === plain);
  const name = existing?.name ?? (isTaken ? `${plain}-${keyOf(url).slice(0, 6)}` : plain);
  const input = { name, url, setup: setup || undefined, default_steps };
  return (person) => person.call(existing ? 'update_repository' : 'register_repository', input);
}
