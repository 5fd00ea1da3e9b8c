import type { Client } from '@countersign/client/client';
import { unlessDefault } from '@countersign/contracts/default-project';
import { limits } from '@countersign/contracts/limits';
import { parse } from '@countersign/contracts/parse';
import { NewRepository, type Repository } from '@countersign/contracts/repository';
import { RelativePath } from '@countersign/contracts/scalars';
import { hintsIn } from '@countersign/repo/detect/hints';
import { readProjectFiles } from '@countersign/repo/detect/project-files';
import { fetchMissing } from '@countersign/repo/git/missing-objects';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { setupOf, testSteps } from '@countersign/trial/settings';
import { environmentIn, type EnvironmentOptions } from '../commands/environment-options';
import { UsageError } from '../errors';
import { NO_TESTS } from '@countersign/repo/detect/detect-checks';
import { settingsOf, withMore } from '../trial/settings';
import { resultOf, type Tried, trySettings } from '../trial/try-settings';
import { chooseUrl, describeLoss, type Home, plainName, type Server } from './choose-url';
import { asName } from './enrol';
import { keyOf } from './project';
import type { Snapshots } from './snapshots';

export interface CheckOptions extends EnvironmentOptions {
  test?: string[];
  setup?: string;
  /** Undefined tries whatever is new. */
  try?: boolean;
}

export interface Plan {
  register(person: Client): Promise<Repository>;
  trial?: Tried;
  /** What the checks will go without. */
  without: string[];
}

/**
 * Works out what to register by trying the files as they are, and answers with the call that does it. Checks that are
 * registered stay unless options replace them: an agent may have edited the files that they would be detected from.
 */
export async function planRepository(
  client: Client,
  server: Server & Home,
  { root, gitFolder }: WorkTree,
  snapshots: Snapshots,
  options: CheckOptions,
): Promise<Plan> {
  const now = await snapshots.take(root);
  if (now.head) await fetchMissing(gitFolder, now.head.commit);
  const { repositories } = await client.call('list_repositories', {}, { project: undefined });
  const choice = await chooseUrl(client, gitFolder, server, repositories);
  const { existing, url } = choice;
  const hasHistory = await snapshots.setRoute(choice.reads === 'nothing' ? undefined : url, now);
  const leftOut = snapshots.leftOut.get(root);
  const without = [describeLoss(choice, hasHistory) ?? [], leftOut?.describe() ?? []].flat();
  // Names are unique across projects, and a project's admin does not see which are taken.
  const plain = asName(
    [unlessDefault(server.project), asName(plainName(url)) || 'repository'].filter(Boolean).join('-'),
  );
  const isTaken = repositories.some((each) => each.name === plain);
  const name = existing?.name ?? (isTaken ? `${plain}-${keyOf(url).slice(0, 6)}` : plain);
  const commit = await snapshots.commitOf(now);
  // The first bundle is the largest, so it is sent even without a trial, and not while an agent waits.
  const send = (): Promise<boolean> => snapshots.send(client, name, commit, root);

  const environment = environmentIn(options);
  const isAsked = options.try || options.test || options.setup !== undefined || Object.keys(environment).length > 0;
  if (existing?.default_steps.length && !isAsked) {
    await send();
    return { register: async () => existing, without };
  }

  const { checks } = hintsIn(await readProjectFiles(snapshots.folder, commit));
  const detected = checks.map(({ test }) => test);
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
  const ignored = choice.reads === 'folder' ? leftOut?.files.map(({ path }) => path) : undefined;
  const changed = now.head && (await snapshots.ask(['diff-tree', '-r', '-z', '--name-only', now.head.tree, now.tree]));
  const uncommitted = changed
    ?.split('\0')
    .filter((path) => RelativePath.safeParse(path).success)
    .slice(0, limits.listItems);
  const bundled = await send();
  const trial =
    options.try === false
      ? undefined
      : await trySettings(client, { repository, commit, bundled, detect, ignored, uncommitted });
  const input = resultOf(trial)?.repository ?? repository;
  return {
    trial,
    without,
    register: (person) => person.call(existing ? 'update_repository' : 'register_repository', input),
  };
}
