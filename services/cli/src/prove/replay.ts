import { IF_WRONG } from '@countersign/proof/tests/explain';
import { NOT_DONE, UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { commitId, gitFolderOf } from '../revisions';
import { NO_TESTS } from '@countersign/repo/detect/detect-checks';
import { latestCommits, type PastCommit, soundsLikeRefactor } from './history';
import { shortId } from './layout';
import type { Proof } from './proof';
import { type Change, type Prove, withProver } from './prover';
import { renderReplay } from './render-replay';
import { checkTerms, commandsFor, type Terms } from './terms';
import { type Replayed, totalsOf } from './totals';

export interface ReplayOptions extends Terms, OutputOptions {
  repo: string;
  head: string;
  last: number;
  data: string;
  /** Each commit's suite is timed too. */
  native: boolean;
}

const FIXES_TESTS = /^fix\w*\W+(?:[\w-]+ ){0,2}tests?(?:\W*$|\)| (?:for|on|in|with|that)\b)/i;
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
  await withProver(gitFolder, options, async (prove, timeSuite) => {
    for (const { commit, subject, change } of planned) {
      const label = `${commits.length + 1} of ${planned.length}, ${shortId(commit)}`;
      if (typeof change === 'string') {
        commits.push({ commit, subject, left_out: change });
        continue;
      }
      const proof = await proveAsMerged(prove, change, subject, label);
      if (!proof) return;
      const cold = commits.some((each) => 'outcome' in each && each.outcome !== 'inconclusive') ? undefined : true;
      const native = options.native && proof.outcome !== 'inconclusive' ? await timeSuite(change, label) : undefined;
      commits.push({ commit, subject, ...proof, cold, native });
    }
  });

  const totals = totalsOf(commits, options.onlyReachingTests);
  const notes = [
    history.length < last && `--last asks for ${last} commits, and this history has ${history.length}.`,
    commits.length < planned.length && `It was interrupted after ${commits.length} of ${planned.length} commits.`,
  ].filter((note) => note !== false);
  print(options, { commits, totals, notes }, renderReplay);
  if (totals.outcomes.inconclusive === totals.judged) process.exitCode ??= NOT_DONE;
}

/**
 * A maker who is struck for rewriting a failing test can declare it wrong and claim again, and a merged commit cannot.
 * So its subject stands for that declaration, unless it says that the product was fixed or extended.
 */
async function proveAsMerged(prove: Prove, change: Change, subject: string, label: string): Promise<Proof | undefined> {
  const first = await prove(change, label);
  const failures = first?.outcome === 'rejected' ? first.steps.flatMap(({ tests }) => tests?.failures ?? []) : [];
  const declarable = failures.filter(({ message }) => message.includes(IF_WRONG));
  if (!first || declarable.length === 0 || !(change.refactor || FIXES_TESTS.test(subject))) return first;
  const second = await prove(
    { ...change, wrongTests: declarable.map(({ id }) => ({ test: id, reason: subject })) },
    label,
  );
  return second && { ...second, duration_ms: first.duration_ms + second.duration_ms };
}

/** What there is to judge of a commit, or why there is nothing. */
async function changeOf(past: PastCommit, terms: Terms, gitFolder: string): Promise<Change | string> {
  const { commit: head, parent: base, subject, changesNothing } = past;
  if (!base) return 'it has no parent here';
  if (changesNothing) return 'it changes nothing';
  const commands = await commandsFor(terms, gitFolder, base);
  if (commands.tests.length === 0 && !commands.unreadable) return NOTHING_TO_RUN;
  return { ...commands, base, head, refactor: soundsLikeRefactor(subject) };
}
