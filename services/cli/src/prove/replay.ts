import { NOT_DONE, UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { commitId, gitFolderOf } from '../revisions';
import { NO_TESTS } from '../test-steps';
import { latestCommits, type PastCommit } from './history';
import { shortId } from './layout';
import { type Change, withProver } from './prover';
import { renderReplay } from './render-replay';
import { checkTerms, commandsFor, type Terms } from './terms';
import { type Replayed, totalsOf } from './totals';

export interface ReplayOptions extends Terms, OutputOptions {
  repo: string;
  head: string;
  last: number;
  data: string;
}

const NOTHING_TO_RUN = 'no tests were found in its parent';

export async function replay(options: ReplayOptions): Promise<void> {
  const { repo, last } = options;
  await checkTerms(options);
  const gitFolder = await gitFolderOf(repo);
  const history = await latestCommits(repo, await commitId(repo, '--head', options.head), last);
  const planned: (PastCommit & { change: Change | string })[] = [];
  for (const past of history) planned.push({ ...past, change: await changeOf(past, options, gitFolder) });
  const unjudged = planned.flatMap(({ change }) => (typeof change === 'string' ? change : []));
  if (unjudged.length === planned.length && unjudged.includes(NOTHING_TO_RUN)) throw new UsageError(NO_TESTS);

  const commits: Replayed[] = [];
  // One at a time and oldest first, so that the run of each commit can serve as the base's run for the next.
  await withProver(gitFolder, options, async (prove) => {
    for (const { commit, subject, change } of planned) {
      const label = `${commits.length + 1} of ${planned.length}, ${shortId(commit)}`;
      const result = typeof change === 'string' ? { left_out: change } : await prove(change, label);
      if (!result) return;
      commits.push({ commit, subject, ...result });
    }
  });

  const totals = totalsOf(commits);
  const notes = [
    history.length < last && `--last asks for ${last} commits, and this history has ${history.length}.`,
    commits.length < planned.length && `It was interrupted after ${commits.length} of ${planned.length} commits.`,
  ].filter((note) => note !== false);
  print(options, { commits, totals, notes }, renderReplay);
  if (totals.outcomes.inconclusive === totals.judged) process.exitCode ??= NOT_DONE;
}

/** What there is to judge of a commit, or why there is nothing. */
async function changeOf(past: PastCommit, terms: Terms, gitFolder: string): Promise<Change | string> {
  const { commit: head, parent: base, subject, changesNothing } = past;
  if (!base) return 'it has no parent here';
  if (changesNothing) return 'it changes nothing';
  const commands = await commandsFor(terms, gitFolder, base);
  if (commands.tests.length === 0) return NOTHING_TO_RUN;
  return { ...commands, base, head, refactor: !/^(fix|feat)/i.test(subject) };
}
