import { nameWork, type Stacked } from '@countersign/contracts/foundation';
import type { Dispatch, DispatchedRepository, RunResult } from '@countersign/contracts/run';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { shallowEnds } from '@countersign/repo/git/history';
import { SHALLOW } from '@countersign/repo/git/local-repository';
import { namePaths, Stack, type Store } from '@countersign/repo/git/stack';
import type { Bundles } from './bundles';
import type { OpenMirror } from './mirror-cache';

type Claim = Pick<Dispatch, 'recheck' | 'builds_on' | 'stacked'> & {
  commit: string;
  repository: DispatchedRepository;
  bundles?: Bundles;
};

interface Commits {
  base: string;
  head: string;
  stacked?: Stacked;
}

/** The claim does not merge onto the followed branch's tip, or onto the work that it builds on. */
export class Conflict extends ClaimFailed {
  constructor(
    message: string,
    readonly against: Pick<RunResult, 'base' | 'stacked'>,
  ) {
    super(message);
  }
}

export function storeOf(opened: OpenMirror, bundles?: Bundles): Store {
  return {
    git: (args, input) => opened.mirror.git(args, input),
    isPartial: opened.local?.isPartial,
    async obtain(commit, bundled) {
      if (bundled) await bundles?.deliverIfSent(opened, commit);
      return (await opened.obtain([commit])).includes(commit);
    },
  };
}

const placeOf = ({ follow, base }: DispatchedRepository): string => follow ?? `the base ${base}`;

/** The commit to judge and the one to compare it with, given the pinned base or the followed branch's tip. */
export async function chooseCommits(opened: OpenMirror, claim: Claim, start: string): Promise<Commits> {
  const { repository, commit, recheck, builds_on = [] } = claim;
  const stack = new Stack(storeOf(opened, claim.bundles), start, placeOf(repository));
  if (recheck && repository.follow === undefined) return asVerified(claim, stack);
  return (recheck ? toRecheckOnBranch : toJudge)(opened, claim, await stack.build(builds_on, commit));
}

/** The newest commit that both descend from, if there is one. A history that is cut off does not show that there is none. */
async function forkOf(
  { mirror }: OpenMirror,
  { repository, commit }: Claim,
  base: string,
): Promise<string | undefined> {
  const fork = await mirror.mergeBase(base, commit);
  if (fork !== undefined) return fork;
  if ((await Promise.all([base, commit].map((id) => shallowEnds(mirror, id)))).flat().length === 0) return undefined;
  throw new Inconclusive(`Whether ${commit} builds on ${base} cannot be told, since ${repository.name} ${SHALLOW}`);
}

/** A commit on top of other tasks' work descends from whatever base those had. */
async function requireDescent(opened: OpenMirror, claim: Claim): Promise<void> {
  const { repository, commit, builds_on = [] } = claim;
  const { base: pinned } = repository;
  if (pinned === undefined || (await forkOf(opened, claim, pinned)) === pinned) return;
  for (const id of builds_on.flatMap((work) => [work.commit, ...work.replaces])) {
    if ((await opened.mirror.has(id)) && (await opened.mirror.mergeBase(id, commit)) === id) return;
  }
  throw new ClaimFailed(`${commit} does not descend from the base ${pinned}. Rebase onto the base and claim again.`);
}

async function toJudge(opened: OpenMirror, claim: Claim, stack: Stack): Promise<Commits> {
  const { repository, commit, builds_on = [] } = claim;
  await requireDescent(opened, claim);
  const commits = await mergeOnto(opened, claim, stack);
  const { base, head, stacked } = commits;
  if (!(await opened.mirror.sameTree(base, head))) return commits;
  // All the work of a parent may be that of its children.
  if (builds_on.some(({ child }) => child)) return { ...commits, head: base };
  const { follow } = repository;
  const start = follow === undefined ? `the base ${stack.start}` : `the tip of ${follow}, ${stack.start}`;
  const against = stacked?.count ? `${start} with ${nameWork(stacked)}` : start;
  throw new ClaimFailed(`${commit} changes nothing against ${against}. Claim the commit that holds your work.`);
}

/** A pinned base does not move, so a recheck runs on the very files of the verdict. */
async function asVerified({ commit, builds_on, stacked }: Claim, stack: Stack): Promise<Commits> {
  const head = stacked || builds_on?.length ? await stack.replay(stacked, commit) : commit;
  return { base: stack.top, head, stacked };
}

async function toRecheckOnBranch(opened: OpenMirror, claim: Claim, stack: Stack): Promise<Commits> {
  const base = stack.top;
  // A squashed merge that was edited later conflicts with the commit that it came from. The branch is what counts now.
  return mergeOnto(opened, claim, stack).catch(async (error) => {
    if (error instanceof ClaimFailed) return { base, head: base, stacked: await stack.summary() };
    throw error;
  });
}

async function mergeOnto(opened: OpenMirror, claim: Claim, stack: Stack): Promise<Commits> {
  const { repository, commit } = claim;
  const [base, place] = [stack.top, placeOf(repository)];
  const fork = await forkOf(opened, claim, base);
  if (fork === base && stack.isPlain) return { base, head: commit, stacked: await stack.summary([base], commit) };
  const advice = `Rebase onto ${place} and claim again.`;
  if (fork === undefined) throw new ClaimFailed(`${commit} shares no history with ${place}. ${advice}`);
  const joined = await stack.join(commit);
  if ('merged' in joined) return { base, head: joined.merged, stacked: await stack.summary(joined.forks, commit) };

  const [stacked, paths] = [await stack.summary(), namePaths(joined.conflicts)];
  const message = stacked
    ? `${commit} conflicts with ${place} and ${nameWork(stacked)} in ${paths}. Merge the commits that the task builds on, and claim again.`
    : `${commit} conflicts with ${place} in ${paths}. ${advice}`;
  throw new Conflict(message, { base: stack.start, stacked });
}
