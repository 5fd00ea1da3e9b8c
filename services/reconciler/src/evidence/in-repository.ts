import { posix } from 'node:path';
import type { WatchedTask } from '@countersign/contracts/operations/reconciler';
import type { Evidence } from './evidence';
import type { Commit, History } from './history';

/** What a repository's branches show of a task. A commit that was claimed already has had its verdict. */
export async function evidenceIn(history: History, task: WatchedTask): Promise<Evidence[]> {
  const { id, title, artifact, repository, claimed_commits } = task;
  const created = Math.floor(Date.parse(task.created_at) / 1000);
  const isNew = async (commit: Commit): Promise<boolean> =>
    commit.seconds >= created &&
    !claimed_commits.includes(commit.id) &&
    !(repository?.base && (await history.descends(repository.base, commit.id)));
  const evidence: Evidence[] = [];

  const path = artifact && posix.normalize(artifact);
  const writer = path ? history.byPath.get(path) : undefined;
  if (path && writer && (await isNew(writer))) {
    const names = await history.fileNames(writer, path, id);
    if (names)
      evidence.push({ strength: 'artifact', found: `the artifact ${path} in commit ${writer.id}`, commit: writer.id });
    if (names === false)
      evidence.push({ strength: 'weak', found: `the artifact ${path}, which does not name the task` });
  }

  const named = history.byTask.get(id);
  if (named && (await isNew(named)))
    evidence.push({ strength: 'trailer', found: `commit ${named.id}, which names the task`, commit: named.id });
  if (named) return evidence;

  // The earliest is taken, so that further commits under the same title are not flagged one by one.
  for (const commit of history.titles.similarTo(title).sort((one, other) => one.seconds - other.seconds)) {
    if (await isNew(commit))
      return [...evidence, { strength: 'weak', found: `commit ${commit.id}, whose title is similar` }];
  }
  return evidence;
}
