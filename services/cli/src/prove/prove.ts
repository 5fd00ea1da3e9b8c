import { NO_TESTS } from '@countersign/repo/detect/detect-checks';
import { requireReasons } from '../commands/wrong-test-options';
import { NOT_DONE, REFUSED, STILL_OPEN, UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { commitId, forkPoint, gitFolderOf, parentOf } from '../revisions';
import type { CommitRange } from '../scan-repository';
import { shortId } from './layout';
import type { Outcome, Proof } from './proof';
import { withProver } from './prover';
import { renderProof } from './render-proof';
import { emptyReports, type ReportOptions, writeReports } from './reports/report-files';
import { checkTerms, commandsFor, type Terms } from './terms';

export interface ProveOptions extends CommitRange, Terms, OutputOptions, ReportOptions {
  refactor?: boolean;
  /** The word of a refactor contradicts a pull request's title. */
  late?: boolean;
  data: string;
}

const EXIT_CODES: Record<Outcome, number> = {
  verified: 0,
  held: STILL_OPEN,
  rejected: REFUSED,
  inconclusive: NOT_DONE,
};

export async function prove(options: ProveOptions): Promise<void> {
  await prepare(options);
  const proof = await judge(options);
  if (proof) print(options, proof, () => renderProof(proof, options));
}

/** Refuses a wrong option before anything slow has begun. */
export async function prepare(options: ProveOptions): Promise<void> {
  await emptyReports(options);
  await checkTerms(options);
  requireReasons(options.wrongTest);
}

/** Judges the change, writes its reports and sets the exit code. It gives nothing once the user has interrupted. */
export async function judge(options: ProveOptions): Promise<Proof | undefined> {
  const { repo, refactor, late } = options;
  const gitFolder = await gitFolderOf(repo);
  const head = await commitId(repo, '--head', options.head);
  const base = await baseOf(options, head);
  const commands = await commandsFor(options, gitFolder, base);
  if (commands.tests.length === 0 && !commands.unreadable) throw new UsageError(NO_TESTS);

  const change = { ...commands, base, head, refactor, late };
  const proof = await withProver(gitFolder, options, (prove) => prove(change, `Proving ${shortId(head)}`));
  if (!proof) return undefined;
  await writeReports(options, proof);
  process.exitCode = EXIT_CODES[proof.outcome];
  return proof;
}

async function baseOf({ repo, base, head: revision }: CommitRange, head: string): Promise<string> {
  const id = base === undefined ? await parentOf(repo, head) : await forkPoint(repo, base, head);
  if (id) return id;
  throw new UsageError(`${revision} is a first commit, so there is no base to judge it against.`);
}
