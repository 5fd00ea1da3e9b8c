// Has the server run the files on which a turn starts, while the agent works.
import { spawn } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRAM } from '@countersign/local/program';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import type { LedgerFile } from './ledger-file';
import { dataFolder, type DataOptions, findProject, projectFolder } from './project';
import { Snapshots } from './snapshots';

const ASK_AGAIN_MS = 600_000;
/** A local server may only just have been woken. */
const RETRY_SECONDS = 10;

/** Leaves the asking to a process of its own, since a large bundle or a slow server must not hold up the prompt. */
export async function startEarlyRun(
  options: DataOptions,
  tree: WorkTree,
  { sites, snapshots }: LedgerFile,
): Promise<void> {
  const files = sites.find(({ root }) => root === tree.root)?.files;
  if (!files) return;
  const [record, asked] = [join(projectFolder(options, tree), 'early-run'), `${files.tree} ${files.head?.commit}`];
  const askedAt = statSync(record, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - askedAt < ASK_AGAIN_MS && readFileSync(record, 'utf8') === asked) return;
  writeFileSync(record, asked);
  const args = [PROGRAM, 'early-run', await snapshots.commitOf(files), tree.root, '--data', dataFolder(options)];
  spawn(process.execPath, args, { cwd: '/', detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}

export async function askForEarlyRun(base: string, root: string, options: DataOptions): Promise<void> {
  const { withClient } = await import('../connection');
  const found = await findProject(options, root);
  if (!found) return;
  const { url, person, repository } = found.project;
  const snapshots = await Snapshots.open(projectFolder(options, found.tree), found.tree);
  await withClient(
    async (client) => {
      await snapshots.send(client, repository, base, root);
      await client.call('run_base_early', { name: repository, base });
    },
    { url, token: person.token, retrySeconds: RETRY_SECONDS },
  );
}
