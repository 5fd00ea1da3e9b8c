import { rmSync } from 'node:fs';
import { type AgentName, AGENTS } from '@countersign/agents/names';
import type { Client } from '@countersign/client/client';
import { Problem } from '@countersign/contracts/problem';
import { tokenId } from '@countersign/contracts/token';
import { isForbidden, isServed, stopServer } from '@countersign/local/background';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { withClient } from '../connection';
import { UsageError } from '../errors';
import { startInBackground } from '../local/start-in-background';
import { type OutputOptions, print } from '../output';
import { isConfigured } from './git-settings';
import { LedgerFile } from './ledger-file';
import {
  dataFolder,
  type DataOptions,
  type Identity,
  type Project,
  projectFile,
  projectFolder,
  projectsIn,
  senderOf,
} from './project';
import { withServer } from './project-server';
import { removeConfig } from './remove-config';
import { setOwnReviewer } from './review';

interface RemoveOptions extends DataOptions, OutputOptions {
  agent?: AgentName;
}

/** `init --remove`, for one agent or for all. The tasks, the actors and the repository stay on the record. */
export async function remove(tree: WorkTree, options: RemoveOptions): Promise<void> {
  const project = readPrivateJson<Project>(projectFile(options, tree));
  const setUp: AgentName[] = [];
  // Git's configuration still knows the agents when the data folder is lost.
  for (const name of AGENTS) if (project?.agents[name] || (await isConfigured(tree.root, name))) setUp.push(name);
  const agents = setUp.filter((name) => name === (options.agent ?? name));
  if (agents.length === 0)
    return print(options, { changed: [], revoked: [] }, () => 'There is nothing to remove here.');
  const isWhole = agents.length === setUp.length;
  const kept = Object.entries(project?.agents ?? {}).filter(([name]) => !agents.includes(name as AgentName));
  const others = projectsIn(options, tree);
  const unused = agents.filter((name) => project?.agents[name] && !others.some((other) => other.agents[name]));
  const changed = await removeConfig(tree, { agents, isWhole, unused }, options);

  const leaving = agents.flatMap((name) => project?.agents[name] ?? []);
  if (project && isWhole && !project.person.given) leaving.push(project.person);
  if (isWhole && project?.local) setOwnReviewer(dataFolder(options), project.repository);
  const leftovers = project && isWhole ? await leftoversOf(tree, options) : undefined;
  if (isWhole) rmSync(projectFolder(options, tree), { recursive: true, force: true });
  else if (project) writePrivateJson(projectFile(options, tree), { ...project, agents: Object.fromEntries(kept) });
  // A server that has gone for good must not keep the rest from being undone.
  if (project) await withdraw(project, leaving, leftovers, options);

  const isIdle = isWhole && others.length === 0 && project?.local && (await isServed(dataFolder(options)));
  const summary = { changed, revoked: leaving.map(({ name }) => name) };
  print(options, summary, () =>
    [
      changed.length > 0 ? `Took Countersign out of ${changed.join(', ')}.` : 'No file had anything of Countersign’s.',
      ...(leaving.length > 0 ? [`Revoked the tokens of ${summary.revoked.join(' and ')}. The record is kept.`] : []),
      ...(leftovers ? ['Deleted the snapshots of your files, and the bundles that were sent of them.'] : []),
      ...(isIdle ? ['No other repository uses the local server. `countersign down` stops it.'] : []),
    ].join('\n'),
  );
}

/** What a clone leaves on the server when its last agent goes. */
interface Leftovers {
  sender: string;
  /** No hook will claim these again. */
  tasks: string[];
}

async function leftoversOf(tree: WorkTree, options: DataOptions): Promise<Leftovers> {
  // A ledger that cannot be read must not keep the hook from being removed.
  const edits = await LedgerFile.open(options, tree)
    .then((file) => file.read().ledger.edits)
    .catch(() => []);
  const tasks = edits.flatMap(({ standing, task }) => (standing !== 'held' && task) || []);
  return { sender: senderOf(projectFolder(options, tree)), tasks: [...new Set(tasks)] };
}

async function clear(person: Client, name: string, { sender, tasks }: Leftovers): Promise<void> {
  for (const task_id of tasks)
    await person.call('cancel_task', { task_id, reason: 'The hook was removed.' }).catch((error: unknown) => {
      // It may have ended since the last stop.
      if (!(error instanceof Problem)) throw error;
    });
  await person.call('remove_bundles', { name, sender });
}

/** A local server that the person had stopped runs just for this. */
async function withdraw(
  project: Project,
  identities: Identity[],
  leftovers: Leftovers | undefined,
  options: DataOptions,
): Promise<void> {
  const data = dataFolder(options);
  const wasStopped = project.local && isForbidden(data) && !(await isServed(data));
  try {
    const { url } = await (wasStopped ? startInBackground(data) : withServer(project, options));
    const as = ({ token }: Identity, work: (client: Client) => Promise<unknown>): Promise<unknown> =>
      withClient(work, { url, token }).catch((error: unknown) => {
        if (!(error instanceof Problem && error.code === 'E_UNAUTHENTICATED')) throw error;
      });
    if (leftovers) await as(project.person, (person) => clear(person, project.repository, leftovers));
    for (const each of identities)
      await as(each, (client) => client.call('revoke_token', { token_id: tokenId(each.token) }));
  } catch (cause) {
    const lines = [
      `Everything is undone here, but the tokens could not be revoked: ${(cause as Error).message}`,
      'An admin can do that with:',
      ...identities.map(({ token }) => `  countersign actor revoke ${tokenId(token)}`),
      ...(leftovers?.tasks ?? []).map((task) => `  countersign cancel ${task}`),
      ...(leftovers ? ['The bundles that this clone sent are then deleted after 30 days.'] : []),
    ];
    throw new UsageError(lines.join('\n'), { cause });
  } finally {
    if (wasStopped) await stopServer(data);
  }
}
