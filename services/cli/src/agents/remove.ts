import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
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
import {
  dataFolder,
  type DataOptions,
  type Identity,
  type Project,
  projectFile,
  projectFolder,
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
  const others = otherProjects(tree, options);
  const unused = agents.filter((name) => project?.agents[name] && !others.some((other) => other.agents[name]));
  const changed = await removeConfig(tree, { agents, isWhole, unused }, options);

  const leaving = agents.flatMap((name) => project?.agents[name] ?? []);
  if (project && isWhole) leaving.push(project.person);
  if (isWhole && project?.local) setOwnReviewer(dataFolder(options), project.repository);
  if (isWhole) rmSync(projectFolder(options, tree), { recursive: true, force: true });
  else if (project) writePrivateJson(projectFile(options, tree), { ...project, agents: Object.fromEntries(kept) });
  // A server that has gone for good must not keep the rest from being undone.
  if (project) await withdraw(project, leaving, isWhole ? senderOf(projectFolder(options, tree)) : undefined, options);

  const isIdle = isWhole && others.length === 0 && project?.local && (await isServed(dataFolder(options)));
  const summary = { changed, revoked: leaving.map(({ name }) => name) };
  print(options, summary, () =>
    [
      changed.length > 0 ? `Took Countersign out of ${changed.join(', ')}.` : 'No file had anything of Countersign’s.',
      ...(leaving.length > 0 ? [`Revoked the tokens of ${summary.revoked.join(' and ')}. The record is kept.`] : []),
      ...(project && isWhole ? ['Deleted the snapshots of your files, and the bundles that were sent of them.'] : []),
      ...(isIdle ? ['No other repository uses the local server. `countersign down` stops it.'] : []),
    ].join('\n'),
  );
}

function otherProjects(tree: WorkTree, options: DataOptions): Project[] {
  const folder = join(dataFolder(options), 'projects');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name, 'project.json'))
    .filter((file) => file !== projectFile(options, tree))
    .flatMap((file) => readPrivateJson<Project>(file) ?? []);
}

/** Deletes the bundles of `sender`, and revokes the tokens. A local server that the person had stopped runs just for this. */
async function withdraw(
  project: Project,
  identities: Identity[],
  sender: string | undefined,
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
    if (sender)
      await as(project.person, (client) => client.call('remove_bundles', { name: project.repository, sender }));
    for (const each of identities)
      await as(each, (client) => client.call('revoke_token', { token_id: tokenId(each.token) }));
  } catch (cause) {
    const lines = [
      `Everything is undone here, but the tokens could not be revoked: ${(cause as Error).message}`,
      'An admin can do that with:',
      ...identities.map(({ token }) => `  countersign actor revoke ${tokenId(token)}`),
      ...(sender ? ['The bundles that this clone sent are deleted after 30 days.'] : []),
    ];
    throw new UsageError(lines.join('\n'), { cause });
  } finally {
    if (wasStopped) await stopServer(data);
  }
}
