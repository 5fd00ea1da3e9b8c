import { z } from 'zod';
import type { MergeGroup } from '../forge';
import type { Calls } from './calls';

/** One pull request in the queue, merged onto `parent`: the branch's tip, or the commit of the entry ahead. */
interface Entry {
  number: number;
  commit: string;
  parent: string;
}

const Refs = z.array(z.object({ ref: z.string(), object: z.object({ sha: z.string() }) }));

/** A queue builds at most a hundred entries at once, from its front. */
const QUEUE = `query ($owner: String!, $repo: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) { target { oid } }
    mergeQueue(branch: $branch) { entries(first: 100) { nodes { headCommit { oid } pullRequest { number } } } }
  }
}`;

const Commit = z.object({ oid: z.string() });
const Queued = z.object({ headCommit: Commit.nullable(), pullRequest: z.object({ number: z.int() }).nullable() });
const Queue = z.object({
  repository: z.object({
    ref: z.object({ target: Commit }).nullable(),
    mergeQueue: z.object({ entries: z.object({ nodes: z.array(Queued.nullable()) }).nullable() }).nullable(),
  }),
});

/**
 * The groups that lead down to the tip. One whose entry ahead has left the queue still holds that change, and GitHub
 * is about to make it again, so it is left out.
 */
function groupsOn(tip: string, entries: Entry[]): MergeGroup[] {
  const groups = new Map<string, MergeGroup>([[tip, { commit: tip, base: tip, members: [] }]]);
  // A map's iterator also visits what is added on the way.
  for (const ahead of groups.values()) {
    for (const { number, commit } of entries.filter(({ parent }) => parent === ahead.commit))
      if (!groups.has(commit)) groups.set(commit, { commit, base: tip, members: [...ahead.members, number] });
  }
  return [...groups.values()].slice(1);
}

/**
 * An entry is a branch, gh-readonly-queue/BRANCH/pr-NUMBER-PARENT, and asking for those is free while they stay the
 * same. A name is no proof, though: a branch that only looked like one would get a pass for a commit that nobody
 * claimed. So each must be in the queue itself, which only GraphQL shows.
 */
export async function readMergeGroups(calls: Calls, branch: string): Promise<MergeGroup[]> {
  const folder = `heads/gh-readonly-queue/${branch}/`;
  const refs = await calls.read('/git/matching-refs/{ref}', { ref: `${folder}pr-` }, Refs);
  const entries = refs.flatMap(({ ref, object: { sha: commit } }): Entry[] => {
    const [, number, parent] = /^pr-(\d+)-([\da-f]{40,64})$/.exec(ref.slice(`refs/${folder}`.length)) ?? [];
    return parent ? [{ number: Number(number), commit, parent }] : [];
  });
  if (entries.length === 0) return [];

  const { ref, mergeQueue } = (await calls.query(QUEUE, { branch, ref: `refs/heads/${branch}` }, Queue)).repository;
  const isQueued = ({ number, commit }: Entry): boolean =>
    !!mergeQueue?.entries?.nodes.some(
      (node) => node?.headCommit?.oid === commit && node.pullRequest?.number === number,
    );
  return ref ? groupsOn(ref.target.oid, entries.filter(isQueued)) : [];
}
