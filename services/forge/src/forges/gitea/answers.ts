// What is read of Gitea's answers.
import { z } from 'zod';
import type { PullRequest, PullRequestCommit } from '../forge';

export const User = z.object({ id: z.int(), login: z.string() });

const Side = z.object({ ref: z.string(), sha: z.string(), repo_id: z.int() });

export const Pull = z
  .object({
    number: z.int(),
    html_url: z.string(),
    title: z.string(),
    body: z.string(),
    user: User,
    state: z.enum(['open', 'closed']),
    merged: z.boolean(),
    draft: z.boolean().default(false),
    head: Side,
    base: Side,
  })
  .transform(({ number, html_url: url, title, body, user, state, merged, draft, head, base }): PullRequest => ({
    number,
    url,
    title,
    body,
    author: user.login,
    state: merged ? 'merged' : state,
    draft,
    commit: head.sha,
    branch: head.ref,
    // Anyone who can read a repository can push to refs/for/, which opens a pull request that has no branch.
    fromFork: head.repo_id !== base.repo_id || head.ref.startsWith('refs/'),
    target: base.ref,
  }));

const Known = User.partial().nullish();

export const Commit = z
  .object({ commit: z.object({ message: z.string() }), author: Known, committer: Known, parents: z.array(z.unknown()) })
  .transform(({ commit, author, committer, parents }): PullRequestCommit => ({
    message: commit.message,
    logins: parents.length > 1 ? [] : [author, committer].flatMap((user) => user?.login || []),
  }));

export const Review = z.object({
  user: User.nullish(),
  state: z.string(),
  commit_id: z.string(),
  dismissed: z.boolean(),
  /** `submitted_at` is when the review was begun. */
  updated_at: z.string(),
  html_url: z.string(),
});

export const Status = z.object({
  context: z.string(),
  status: z.string(),
  description: z.string(),
  creator: User.nullish(),
  created_at: z.string(),
});

export const Comment = z.object({ id: z.int(), user: User.nullish(), body: z.string() });

export const Ref = z.object({ ref: z.string(), object: z.object({ sha: z.string() }) });
