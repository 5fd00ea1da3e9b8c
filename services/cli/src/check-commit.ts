import { awaitVerdict } from './await-verdict';
import { withClient } from './connection';
import { REFUSED, STILL_OPEN } from './errors';
import { explainOutcome } from './explain-outcome';
import { findRepositoryHere, type VerdictOptions } from './look-up-verdict';
import { print } from './output';
import { commitId } from './working-tree';

export interface CheckCommitOptions extends VerdictOptions {
  base: string;
  task: string[];
  wait?: number;
}

/** Whoever runs a failed job again wants another run, so a rejection is never only repeated. */
export async function checkCommit(revision: string, options: CheckCommitOptions): Promise<void> {
  const { name, target } = await findRepositoryHere(options);
  const [sha, base] = [await commitId(revision, process.cwd()), await commitId(options.base, process.cwd())];
  await withClient(async (client) => {
    const asked = await client.call('check_commit', { name, sha, base, tasks: options.task, again: true });
    const task = await awaitVerdict(client, asked, options.wait);
    const outcome = await explainOutcome(client, task);
    // In a train, the commit before this one may still be running.
    const { reason } = task.status === 'verified' ? await client.call('get_commit', { name, sha }) : {};
    print(options, task, () => (reason ? `${outcome}\nThe commit does not count as verified yet: ${reason}` : outcome));
    if (task.status !== 'verified') process.exitCode = task.status === 'claimed' ? STILL_OPEN : REFUSED;
  }, target);
}
