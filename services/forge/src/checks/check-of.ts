import { annotationsOf } from '@countersign/client/annotations';
import { code, plain, resultMarkdown } from '@countersign/client/markdown';
import { FORGE } from '@countersign/contracts/actor';
import type { PullRequestStanding } from '@countersign/contracts/operations/forge';
import type { Check } from '../forges/forge';
import type { Wording } from './wording';

const MARKS: Record<Check['state'], string> = { running: '⏳', waiting: '✋', passed: '✅', failed: '❌' };

/** What the protection of the repository's branch requires, of a pull request and of a merge group alike. */
export const CHECK_NAME = 'countersign';

/** A check belongs to a commit, so one that passed on its way into a lax branch must not pass for the repository's own. */
export const checkName = (target: string, branch: string): string =>
  target === branch ? CHECK_NAME : `${CHECK_NAME}/${target}`;

export interface Subject extends Pick<Check, 'name' | 'commit' | 'pullRequest'> {
  /** Where people open the inspector. */
  publicUrl?: string;
  /** Ids in the description's trailer. */
  named?: string[];
}

function footer(
  { commit, named = [] }: Subject,
  { task, beside }: Partial<PullRequestStanding>,
  link?: string,
): string {
  const id = task && (link ? `[${code(task.id)}](<${link}>)` : code(task.id));
  const isOwn = task?.assigner === FORGE;
  return [
    `Commit ${code(commit.slice(0, 12))}${id ? `, task ${id}` : ''}.`,
    beside &&
      `${code(beside)} is verified by other steps or for another branch, so the repository’s steps are run here too.`,
    isOwn &&
      !beside &&
      named[0] &&
      `${code(named[0])} is no unfinished task in this repository, so only the repository’s steps decide.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function checkOf(
  subject: Subject,
  standing: Omit<PullRequestStanding, 'approvers'>,
  { state, title, advice }: Wording,
): Check {
  const { name, commit, pullRequest, publicUrl } = subject;
  const { task, reference } = standing;
  const { result, verdict, wrong_tests } = task?.claims.find(({ number }) => number === standing.claim) ?? {};
  // The rules add disclosures to those that the run found.
  const disclosures =
    standing.claim === task?.claims.length && task?.disclosures.length ? task.disclosures : result?.disclosures;
  const shown = result && { ...result, disclosures: disclosures ?? [] };
  const reviewer = verdict?.criteria?.length ? verdict.by : undefined;
  const link = publicUrl && task && `${publicUrl.replace(/\/+$/, '')}/#/tasks/${task.id}`;
  const details = [
    `## ${MARKS[state]} ${plain(title)}`,
    ...advice,
    shown && resultMarkdown(shown, { reviewer, wrongTests: wrong_tests }),
    `---\n${footer(subject, standing, link)}`,
  ];
  const annotations = shown ? annotationsOf(shown) : [];
  return {
    name,
    commit,
    pullRequest,
    state,
    title,
    details: details.filter(Boolean).join('\n\n'),
    annotations,
    link,
    reference,
  };
}
