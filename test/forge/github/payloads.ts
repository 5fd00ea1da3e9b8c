import { createRequire } from 'node:module';
import { example, type Json } from './description';
import type { CheckRun, Happening, Hosted, Pull } from './hosted';

const webhooks: Json[] = createRequire(import.meta.url)('@octokit/webhooks-examples');

// Each payload is one of GitHub's own examples, with the fields that the stand-in knows of changed. Where an
// example lacks what the description requires, that part is filled in or left empty.

const userOf = (login: string): Json => ({ ...example('pull-request-review-items').user, login });

export const installationOf = (id: number, app_id: number): Json => ({
  ...example('installation'),
  ...{ id, app_id, account: null },
});

function repositoryLike(model: Json, { id, path, url, isPrivate }: Hosted): Json {
  const [login, name] = path.split('/');
  const owner = { ...model.owner, login };
  return { ...model, id, name, owner, full_name: path, private: isPrivate, clone_url: url, default_branch: 'main' };
}

export function repositoryOf(hosted: Hosted): Json {
  const { parent, source, template_repository, ...model } = example('full-repository-default-response');
  return { language: null, ...repositoryLike(model, hosted) };
}

function pullLike(model: Json, hosted: Hosted, pull: Pull): Json {
  const { number, title, body, draft, fork } = pull;
  const repo = repositoryLike(model.base.repo, hosted);
  const forked = fork === 'live' ? { ...repo, id: hosted.id + 1e6, full_name: `${pull.author}/${repo.name}` } : null;
  return {
    ...{
      ...model,
      number,
      title,
      body,
      draft,
      labels: [],
      requested_teams: [],
      user: { ...model.user, login: pull.author },
    },
    html_url: hosted.url.replace(/\.git$/, `/pull/${number}`),
    state: pull.state === 'open' ? 'open' : 'closed',
    merged_at: pull.state === 'merged' ? model.created_at : null,
    head: { ...model.head, ref: pull.branch, sha: pull.commit, repo: fork ? forked : repo },
    base: { ...model.base, ref: pull.target, repo },
  };
}

export const pullOf = (hosted: Hosted, pull: Pull, as: 'pull-request' | 'pull-request-simple-items'): Json =>
  pullLike(example(as), hosted, pull);

export function commitOf(sha: string, parents: string[], message: string, login: string): Json {
  const model = example('commit-items');
  return {
    ...{ ...model, sha, commit: { ...model.commit, message }, author: userOf(login), committer: null },
    parents: parents.map((parent) => ({ ...model.parents[0], sha: parent })),
  };
}

export const reviewOf = ({ id, login, state, commit, time }: Pull['reviews'][number]): Json => ({
  ...example('pull-request-review-items'),
  ...{ id, user: userOf(login), state, commit_id: commit, submitted_at: time },
});

/** A check lists no pull request that comes from a fork. */
const pullsAt = (model: Json, { id, pulls }: Hosted, commit: string): Json[] =>
  pulls
    .filter((pull) => pull.commit === commit && !pull.fork)
    .map(({ number }) => ({ ...model, number, base: { ...model.base, repo: { ...model.base.repo, id } } }));

function runLike(model: Json, hosted: Hosted, { suite, app, title, summary, annotations, ...run }: CheckRun): Json {
  return {
    ...{ ...model, ...run, details_url: run.details_url ?? model.details_url, app: { ...model.app, id: app } },
    check_suite: { ...model.check_suite, id: suite },
    output: { ...model.output, title, summary, text: null, annotations_count: annotations.length },
    pull_requests: pullsAt(example('check-run').pull_requests[0], hosted, run.head_sha),
  };
}

export const runOf = (hosted: Hosted, run: CheckRun): Json => runLike(example('check-run'), hosted, run);

/** The package has no example of `merge_group.destroyed`, for which the event's first stands in. */
export function webhookOf(hosted: Hosted, happening: Happening): Json {
  const { examples } = webhooks.find(({ name }) => name === happening.event);
  const model = examples.find(({ action }: Json) => action === happening.action) ?? examples[0];
  const common = { ...model, action: happening.action, repository: repositoryLike(model.repository, hosted) };
  if ('pull' in happening) {
    const { pull } = happening;
    const numbered = 'number' in model && { number: pull.number };
    return { ...common, ...numbered, pull_request: pullLike(model.pull_request, hosted, pull) };
  }
  if ('entry' in happening) {
    const { commit, parent, ref } = happening.entry;
    return { ...common, merge_group: { ...model.merge_group, head_sha: commit, base_sha: parent, head_ref: ref } };
  }
  const { run } = happening;
  if (happening.event === 'check_run') return { ...common, check_run: runLike(model.check_run, hosted, run) };
  const suite = model.check_suite;
  const pull_requests = pullsAt(suite.pull_requests[0], hosted, run.head_sha);
  const app = { ...suite.app, id: run.app };
  return { ...common, check_suite: { ...suite, id: run.suite, head_sha: run.head_sha, app, pull_requests } };
}
