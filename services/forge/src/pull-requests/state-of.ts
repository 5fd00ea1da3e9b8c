import { hash } from 'node:crypto';
import { claimOfPullRequest } from '@countersign/client/pull-request-claim';
import { isBlank } from '@countersign/contracts/blank';
import { limits } from '@countersign/contracts/limits';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import { Slug } from '@countersign/contracts/scalars';
import type { PullRequest, PullRequestCommit } from '../forges/forge';
import type { ForgeSettings } from '../parse-forges';

const TRAILER = /^Countersign-Task:(.*)$/gim;
const MOST_NAMES = 20;
const MOST_CONTRIBUTORS = 100;

const isId = (text: string): boolean => Slug.safeParse(text).success;

export const trailersIn = (text: string): string[] =>
  [...text.matchAll(TRAILER)].flatMap(([, ids = '']) => ids.split(/[\s,`]+/)).filter(isId);

export const userOn = ({ name }: Pick<ForgeSettings, 'name'>, login: string): string =>
  `${name}:${login}`.toLowerCase();

/** The address sets it apart from the pull request with that number on a forge that the repository was on before. */
function ownTaskOf(repository: string, { number, url }: PullRequest): string {
  const name = repository.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '');
  return [name.slice(0, 60), 'pr', number, hash('sha256', url).slice(0, 6)].filter(Boolean).join('-');
}

export interface Place {
  forge: Pick<ForgeSettings, 'name' | 'pool' | 'outsiders_pool'>;
  repository: string;
  /** Where the repository's work lands. */
  branch: string;
}

/** A pull request as the record's rules take it. `commits` are oldest first. */
export function stateOf(
  { forge, repository, branch }: Place,
  pull: PullRequest,
  commits: PullRequestCommit[],
): PullRequestState {
  const { number, url, draft, commit, target } = pull;
  const title = pull.title.slice(0, limits.titleLength);
  // A branch such as "docs" or "fix/login" names no task by chance.
  const ofBranch = /^countersign\/(.+)$/.exec(pull.branch)?.[1] ?? '';
  const names = [
    ...trailersIn(pull.body),
    ofBranch,
    ...commits.toReversed().flatMap(({ message }) => trailersIn(message)),
  ];
  const logins = new Set(commits.toReversed().flatMap((each) => each.logins));
  return {
    repository,
    number,
    url,
    draft,
    title: isBlank(title) ? `Pull request ${number}` : title,
    commit,
    target,
    into_branch: target === branch,
    from_fork: pull.fromFork,
    author: userOn(forge, pull.author),
    contributors: [...logins].slice(0, MOST_CONTRIBUTORS).map((login) => userOn(forge, login)),
    says: claimOfPullRequest(pull, limits.criteria),
    names: [...new Set(names.filter(isId))].slice(0, MOST_NAMES),
    own_task: ownTaskOf(repository, pull),
    pool: forge.pool,
    outsiders_pool: forge.outsiders_pool,
  };
}
