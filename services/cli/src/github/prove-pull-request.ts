import { appendFile } from 'node:fs/promises';
import { annotationsOf } from '@countersign/client/annotations';
import { claimOfPullRequest } from '@countersign/client/pull-request-claim';
import { describeError, NOT_DONE } from '../errors';
import { printText } from '../output';
import type { Outcome, Proof } from '../prove/proof';
import { judge, prepare, type ProveOptions } from '../prove/prove';
import { renderProof } from '../prove/render-proof';
import { jobVariable, readPullRequest } from './event';
import { fetchChange } from './fetch-change';
import { summaryOf, summaryOfError } from './job-summary';
import { annotationCommands, type Remark, withoutCommands } from './workflow-commands';

interface Told extends Pick<Proof, 'outcome' | 'why' | 'disclosures'> {
  log: string;
  summary: string;
  annotations: Remark[];
}

const LEVELS: Partial<Record<Outcome, Remark['level']>> = {
  held: 'warning',
  rejected: 'failure',
  inconclusive: 'failure',
};

async function judgePullRequest(given: ProveOptions): Promise<Told | undefined> {
  await prepare(given);
  const pullRequest = await readPullRequest();
  const claim = claimOfPullRequest(pullRequest);
  const options = {
    ...given,
    ...(await fetchChange(pullRequest, given.data)),
    ...{ refactor: claim.kind === 'refactor', late: claim.late, wrongTest: claim.wrong_tests },
  };
  const proof = await judge(options);
  if (!proof) return undefined;
  const [log, summary] = [renderProof(proof, options), summaryOf(proof, pullRequest.title, claim)];
  return { ...proof, log, summary, annotations: annotationsOf(proof) };
}

/** Whoever reads the pull request sees the summary and not the log, so an error goes there too. */
function toldOfError(error: unknown): Told {
  const why = describeError(error);
  process.exitCode = NOT_DONE;
  const [log, summary] = [`error: ${why}`, summaryOfError(why)];
  return { outcome: 'inconclusive', why, disclosures: [], log, summary, annotations: [] };
}

/** `prove --github`: judges the job's pull request, and writes annotations, the job's summary and the step's outputs. */
export async function provePullRequest(options: ProveOptions): Promise<void> {
  const [summaryFile, outputFile] = [jobVariable('GITHUB_STEP_SUMMARY'), jobVariable('GITHUB_OUTPUT')];
  const told = await judgePullRequest(options).catch(toldOfError);
  if (!told) return;
  const { outcome, why, disclosures, log, summary, annotations } = told;
  const level = LEVELS[outcome];
  const verdict = level ? [{ level, code: outcome, message: why }] : [];
  printText([withoutCommands(log), ...annotationCommands([...verdict, ...annotations])].join('\n'));
  await appendFile(summaryFile, summary);
  // The outputs hold only our own words, so a workflow may put them in a script.
  await appendFile(outputFile, `outcome=${outcome}\ndisclosures=${disclosures.map(({ code }) => code).join(',')}\n`);
}
