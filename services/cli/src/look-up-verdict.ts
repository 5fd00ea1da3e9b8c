import type { Client } from '@countersign/client/client';
import { describeShownBy } from '@countersign/contracts/describe-shown';
import type { TreeVerdict } from '@countersign/contracts/operations/commits';
import { findProject } from './agents/project';
import { withClient } from './connection';
import { REFUSED, UsageError } from './errors';
import { type OutputOptions, print } from './output';
import { commitId, findTree } from './working-tree';

export interface VerdictOptions extends OutputOptions {
  repository?: string;
}

export async function findRepositoryHere(
  options: VerdictOptions,
): Promise<{ name: string; target: Parameters<typeof withClient>[1] }> {
  const project = (await findProject({ data: process.env.COUNTERSIGN_DATA }))?.project;
  const name = options.repository ?? project?.repository;
  if (!name) throw new UsageError('Name the repository with --repository, or run this where `init` was run.');
  // The repository's name means nothing to any other server than the one that `init` set it up on.
  const target = project && !options.repository ? { url: project.url, token: project.person.token } : undefined;
  return { name, target };
}

/** The commit need not have been pushed, since its tree is read here. */
export async function lookUpVerdict(revision: string, options: VerdictOptions): Promise<void> {
  const { name, target } = await findRepositoryHere(options);
  const sha = await commitId(revision, process.cwd());
  const tree = await findTree(sha, process.cwd());
  await withClient(async (client) => {
    const verdict = await (tree ? client.call('get_tree', { name, tree }) : client.call('get_commit', { name, sha }));
    const text = await describe(client, sha, verdict);
    print(options, { commit: sha, ...verdict }, () => text);
    if (!verdict.verified) process.exitCode = REFUSED;
  }, target);
}

async function describe(
  client: Client,
  commit: string,
  { tasks, combination, reason, tree }: TreeVerdict,
): Promise<string> {
  const task_id = combination ?? tasks[0];
  const short = commit.slice(0, 12);
  if (reason) return `${short} is not verified: ${reason}`;
  if (!tree && !task_id) return `${short} is not verified: neither this folder nor the server has that commit.`;
  if (!task_id) return `${short} is not verified: no verified task judged exactly its files.`;
  const { title, claims } = await client.call('get_task', { task_id });
  const shown = claims.slice(-1).flatMap((claim) => describeShownBy(claim) ?? []);
  return [`${short} is verified: task ${task_id} judged the same files. ${title}`, ...shown].join('\n');
}
