import { orNothing } from '@countersign/repo/git/git';
import { schema } from '@octokit/graphql-schema';
import { buildClientSchema, graphql, type GraphQLSchema } from 'graphql';
import { example, type Json } from './description';
import type { CheckRun, Host, Hosted, Pull } from './hosted';
import { commitOf, pullOf, repositoryOf, reviewOf, runOf } from './payloads';

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

interface Asked {
  host: Host;
  hosted: Hosted;
  /** Those of the path and of the query. */
  given: Record<string, string>;
  body: Json;
}

export function found<Thing>(thing: Thing | undefined): Thing {
  if (thing === undefined) throw new Refusal(404, 'Not Found');
  return thing;
}

function pageOf<Item>(items: Item[], { per_page = '30', page = '1' }: Asked['given']): Item[] {
  const size = Math.min(Number(per_page), 100);
  return items.slice((Number(page) - 1) * size, Number(page) * size);
}

const pullIn = ({ hosted, given }: Asked): Pull => found(hosted.pulls[Number(given.pull_number) - 1]);

/** An author's login is their name in git. */
async function commitsIn(hosted: Hosted, range: string): Promise<Parameters<typeof commitOf>[]> {
  const log = await hosted.git('log', '--reverse', '-z', '--format=%H %P%n%an%n%B', range);
  return [...log.matchAll(/(\w+) (.*)\n(.*)\n([^\0]*)\0/g)].map(([, sha, parents, login, text]) => [
    sha!,
    parents!.split(' '),
    text!.trim(),
    login!,
  ]);
}

function listRuns({ hosted, given }: Asked, matches: (run: CheckRun) => boolean): Json {
  const { check_name, app_id, filter = 'latest' } = given;
  const all = hosted.runs.filter(
    (run) => matches(run) && run.name === (check_name ?? run.name) && run.app === Number(app_id ?? run.app),
  );
  const runs = filter === 'all' ? all : [...new Map(all.map((run) => [`${run.app} ${run.name}`, run])).values()];
  return { total_count: runs.length, check_runs: pageOf(runs.toReversed(), given).map((run) => runOf(hosted, run)) };
}

/** The description gives these limits only in words, or in characters. */
function checkOutput({ summary = '', annotations = [] }: Json): void {
  const isUnfit = ({ start_line, end_line, title = '', message }: Json): boolean =>
    start_line < 1 || end_line < start_line || title.length > 255 || !message || Buffer.byteLength(message) > 65_536;
  if (Buffer.byteLength(summary) > 65_535 || annotations.some(isUnfit)) throw new Refusal(422, 'Validation Failed');
}

/** Annotations are appended, and a run that has completed keeps its conclusion when it is told to run. */
function write({ host, hosted, body }: Asked, run: CheckRun): Json {
  const { output = {}, conclusion, status, external_id = run.external_id, details_url = run.details_url } = body;
  checkOutput(output);
  Object.assign(run, { external_id, details_url, title: output.title ?? run.title });
  run.summary = output.summary?.trim() ?? run.summary;
  run.annotations.push(...(output.annotations ?? []));
  if (conclusion) Object.assign(run, { status: 'completed', conclusion, completed_at: host.time() });
  else if (status && run.status !== 'completed') run.status = status;
  return runOf(hosted, run);
}

type Route = [permission: string, answer: (asked: Asked) => Json];

/** What an installation's token can ask of a repository. */
export const routes: Record<string, Route> = {
  'GET /repos/{owner}/{repo}': ['metadata=read', ({ hosted }) => repositoryOf(hosted)],
  'GET /repos/{owner}/{repo}/pulls': [
    'pull_requests=read',
    ({ hosted, given }) => {
      const pulls = hosted.pulls.filter(({ state }) => given.state === 'all' || state === 'open');
      const sorted = given.direction === 'asc' ? pulls : pulls.toReversed();
      return pageOf(sorted, given).map((pull) => pullOf(hosted, pull, 'pull-request-simple-items'));
    },
  ],
  'GET /repos/{owner}/{repo}/pulls/{pull_number}': [
    'pull_requests=read',
    (asked) => pullOf(asked.hosted, pullIn(asked), 'pull-request'),
  ],
  'GET /repos/{owner}/{repo}/pulls/{pull_number}/commits': [
    'pull_requests=read',
    async (asked) => {
      const { target, commit } = pullIn(asked);
      const commits = await commitsIn(asked.hosted, `${target}..${commit}`);
      return pageOf(commits.slice(0, 250), asked.given).map((each) => commitOf(...each));
    },
  ],
  'GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews': [
    'pull_requests=read',
    (asked) => pageOf(pullIn(asked).reviews, asked.given).map(reviewOf),
  ],
  'GET /repos/{owner}/{repo}/compare/{basehead}': [
    'contents=read',
    async ({ hosted, given }) => {
      const all = await commitsIn(hosted, given.basehead!.replace('...', '..'));
      const commits = pageOf(all, given).map((each) => commitOf(...each));
      return { ...example('commit-comparison'), total_commits: all.length, commits };
    },
  ],
  'GET /repos/{owner}/{repo}/git/matching-refs/{ref}': [
    'contents=read',
    async ({ hosted, given }) =>
      [...(await hosted.git('show-ref')).matchAll(/(\w+) (.+)/g)]
        .filter(([, , ref]) => ref!.startsWith(`refs/${given.ref}`))
        .map(([, sha, ref]) => {
          const model = example('git-ref-items');
          return { ...model, ref, object: { ...model.object, sha } };
        }),
  ],
  'GET /repos/{owner}/{repo}/commits/{ref}/check-runs': [
    'checks=read',
    (asked) => listRuns(asked, ({ head_sha }) => head_sha === asked.given.ref),
  ],
  'GET /repos/{owner}/{repo}/check-suites/{check_suite_id}/check-runs': [
    'checks=read',
    (asked) => listRuns(asked, ({ suite }) => suite === Number(asked.given.check_suite_id)),
  ],
  'POST /repos/{owner}/{repo}/check-runs': [
    'checks=write',
    async (asked) => {
      const { host, hosted, body } = asked;
      const { name, head_sha } = body;
      if ((await orNothing(hosted.git('cat-file', '-t', head_sha))) !== 'commit')
        throw new Refusal(422, `No commit found for SHA: ${head_sha}`);
      const sibling = hosted.runs.find((run) => run.head_sha === head_sha && run.app === host.appId);
      const run: CheckRun = {
        ...{ id: host.nextId(), suite: sibling?.suite ?? host.nextId(), app: host.appId, name, head_sha },
        ...{ external_id: '', status: 'queued', conclusion: null, started_at: host.time(), completed_at: null },
        ...{ title: null, summary: null, annotations: [] },
      };
      write(asked, run);
      hosted.runs.push(run);
      return runOf(hosted, run);
    },
  ],
  'PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}': [
    'checks=write',
    (asked) => {
      const run = found(asked.hosted.runs.find(({ id }) => id === Number(asked.given.check_run_id)));
      if (run.app !== asked.host.appId) throw new Refusal(403, 'Invalid app_id');
      return write(asked, run);
    },
  ],
};

let published: GraphQLSchema | undefined;

/** Runs a query on GitHub's published schema, of which only a branch and its queue have values. */
export function answerQuery({ query, variables }: Json, reach: (path: string) => Hosted): Promise<Json> {
  published ??= buildClientSchema(schema.json as Json, { assumeValid: true });
  const commit = (oid: string): Json => ({ __typename: 'Commit', oid });
  function repository({ owner, name }: Json): Json {
    const hosted = reach(`${owner}/${name}`);
    const nodes = hosted.queue.map((entry) => ({ headCommit: commit(entry.commit), pullRequest: entry }));
    return {
      ref: async ({ qualifiedName }: Json) => ({ target: commit(await hosted.git('rev-parse', qualifiedName)) }),
      mergeQueue: ({ branch }: Json) => (branch === 'main' ? { entries: { nodes } } : null),
    };
  }
  return graphql({ schema: published, source: query, variableValues: variables, rootValue: { repository } });
}
