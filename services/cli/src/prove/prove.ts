import { describeResult, describeWrongTests } from '@countersign/client/describe';
import { describeShown } from '@countersign/contracts/describe-shown';
import { requireReasons } from '../commands/wrong-test-options';
import { NOT_DONE, REFUSED, STILL_OPEN, UsageError } from '../errors';
import { describeOutput, unexplained } from '../explain-outcome';
import { type OutputOptions, print } from '../output';
import { commitId, forkPoint, gitFolderOf, parentOf } from '../revisions';
import type { CommitRange } from '../scan-repository';
import { NO_TESTS } from '@countersign/repo/detect/detect-checks';
import { duration, shortId } from './layout';
import type { Outcome, Proof } from './proof';
import { withProver } from './prover';
import { checkTerms, commandsFor, type Terms } from './terms';

export interface ProveOptions extends CommitRange, Terms, OutputOptions {
  refactor?: boolean;
  data: string;
}

const ENDINGS: Record<Outcome, { exitCode: number; means: string }> = {
  verified: { exitCode: 0, means: 'Verified, as far as the lines above go' },
  held: { exitCode: STILL_OPEN, means: 'Held: a person would have to acknowledge each disclosure' },
  rejected: { exitCode: REFUSED, means: 'Rejected: as a claim, this would be a strike' },
  inconclusive: { exitCode: NOT_DONE, means: 'Inconclusive: it could not be checked, which would cost no strike' },
};

export async function prove(options: ProveOptions): Promise<void> {
  const { repo, refactor } = options;
  await checkTerms(options);
  requireReasons(options.wrongTest);
  const gitFolder = await gitFolderOf(repo);
  const head = await commitId(repo, '--head', options.head);
  const base = await baseOf(options, head);
  const commands = await commandsFor(options, gitFolder, base);
  if (commands.tests.length === 0 && !commands.unreadable) throw new UsageError(NO_TESTS);

  const change = { ...commands, base, head, refactor };
  const proof = await withProver(gitFolder, options, (prove) => prove(change, `Proving ${shortId(head)}`));
  if (!proof) return;
  print(options, proof, () => render(proof, options));
  process.exitCode = ENDINGS[proof.outcome].exitCode;
}

async function baseOf({ repo, base, head: revision }: CommitRange, head: string): Promise<string> {
  const id = base === undefined ? await parentOf(repo, head) : await forkPoint(repo, base, head);
  if (id) return id;
  throw new UsageError(`${revision} is a first commit, so there is no base to judge it against.`);
}

function render(proof: Proof, { wrongTest }: Terms): string {
  const { outcome, base, head, setup, tests, steps, disclosures, duration_ms } = proof;
  const heading = [
    `Change  ${shortId(base)}..${shortId(head)} (uncommitted work is not read)`,
    `Set-up  ${setup ?? 'none'}`,
    ...tests.map((test) => `Test    ${test}`),
  ];
  const found = [
    ...unexplained(steps).map(({ name, log }) => log && describeOutput(name, log)),
    describeResult(proof),
    (outcome === 'verified' || outcome === 'held') && describeShown(proof),
    ...describeWrongTests(wrongTest),
    ...disclosures.map(({ code, detail }) => `Disclosed, ${code}: ${detail}`),
  ];
  const ending = `${ENDINGS[outcome].means} (${duration(duration_ms)}).`;
  return [...heading, '', ...found.filter(Boolean), '', ending].join('\n');
}
