// What a job of GitHub Actions is about, from its variables and its event's file.
import { readFile } from 'node:fs/promises';
import type { PullRequestText } from '@countersign/client/pull-request-claim';
import { Commit } from '@countersign/contracts/scalars';
import { z } from 'zod';
import { UsageError } from '../errors';

export interface PullRequest extends PullRequestText {
  head: string;
  /** The base's commit as the event gives it. */
  base: string;
  /** The branch that it asks to be merged into. A merge group has an exact base instead. */
  branch?: string;
}

export function jobVariable(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new UsageError(`--github is for a job of GitHub Actions, and ${name} is not set. Elsewhere, use --base.`);
}

const Wording = z.object({ title: z.string(), body: z.string().nullish() });
const PullRequestEvent = z.object({
  pull_request: Wording.extend({ head: z.object({ sha: Commit }), base: z.object({ sha: Commit, ref: z.string() }) }),
});
const MergeGroupEvent = z.object({
  merge_group: z.object({ head_sha: Commit, base_sha: Commit, head_ref: z.string() }),
});

function parsed<Value>(schema: z.ZodType<Value>, text: string, source: string): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    const issue = cause instanceof z.ZodError ? cause.issues[0] : undefined;
    const mistake = issue ? `${issue.path.join('.')}: ${issue.message}` : 'it is not JSON';
    throw new UsageError(`${source} is not as GitHub writes it: ${mistake}.`, { cause });
  }
}

const API_TIMEOUT_MS = 30_000;

/** A merge group's event lacks the title and the description, without which honest work would be held or rejected. */
async function wordingOf(queueBranch: string): Promise<PullRequestText> {
  const number = /\/pr-(\d+)-[\da-f]+$/.exec(queueBranch)?.[1];
  if (!number) throw new UsageError(`The merge group’s branch ${queueBranch} names no pull request.`);
  const url = `${jobVariable('GITHUB_API_URL')}/repos/${jobVariable('GITHUB_REPOSITORY')}/pulls/${number}`;
  const token = process.env.GITHUB_TOKEN;
  const response = await fetch(url, {
    headers: { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) },
    signal: AbortSignal.timeout(API_TIMEOUT_MS),
  }).catch((error: Error) => {
    const { message } = error.cause instanceof Error ? error.cause : error;
    throw new UsageError(`${url} cannot be reached: ${message}. Run the job again.`, { cause: error });
  });
  if (response.ok) return parsed(Wording, await response.text(), url);
  const advice = response.status < 429 ? 'Give the job the permission pull-requests: read.' : 'Run the job again.';
  throw new UsageError(`${url} answered ${response.status}. ${advice}`);
}

export async function readPullRequest(): Promise<PullRequest> {
  const [name, path] = [jobVariable('GITHUB_EVENT_NAME'), jobVariable('GITHUB_EVENT_PATH')];
  const text = await readFile(path, 'utf8');
  if (name === 'pull_request') {
    const { title, body, head, base } = parsed(PullRequestEvent, text, path).pull_request;
    return { title, body, head: head.sha, base: base.sha, branch: base.ref };
  }
  if (name === 'merge_group') {
    const { head_sha, base_sha, head_ref } = parsed(MergeGroupEvent, text, path).merge_group;
    return { ...(await wordingOf(head_ref)), head: head_sha, base: base_sha };
  }
  const why = name === 'pull_request_target' ? ' That would run a fork’s code in a job that has your secrets.' : '';
  throw new UsageError(`Run this on pull_request or merge_group, and not on ${name}.${why}`);
}
