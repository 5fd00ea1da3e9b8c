import { setTimeout as sleep } from 'node:timers/promises';
import type { NewTrial } from '@countersign/contracts/trial';
import { commitTree, usersGit } from '@countersign/repo/git/work-tree';
import { WORKSPACE } from '@countersign/sandbox/sandbox';
import { proofOf } from '../../../services/cli/src/prove/proof';
import type { Timed } from '../../../services/cli/src/prove/speed';
import { startCountersign } from '../countersign';
import { milliseconds } from '../figures';
import type { Scope } from '../scope';
import { treeOf } from '../usage';
import type { Site, Way, Work } from './ways';

export interface Claimed extends Timed {
  why: string;
  /** Whether a test went from red to green, so that the same tests fail without the change. */
  has_witness: boolean;
  /** Making the task, or the hook at the turn's start. */
  start_ms: number;
  /** What the verifier did outside the verdict's time: running the base beforehand, and clearing up. */
  background_ms: number;
}

export interface Claim extends Work {
  /** It is claimed as soon as the task is made, with no time for the base. */
  cold?: boolean;
  /** These files stay as they are on the base. */
  without?: string[];
}

const LOOK_MS = 200;
const QUIET_MS = 400;
/** A base is run two seconds after its task is made. */
const EARLY_RUN_MS = 2600;
/** An idle verifier uses less than this between two looks. */
const IDLE_MICROSECONDS = 20_000;

/** Waits for `leastMs` and until the verifier has nothing to do, and answers for how long it was busy. */
async function untilIdle({ local }: Site, leastMs = 0): Promise<number> {
  const started = performance.now();
  let [busyAt, busyMs, used] = [started, 0, treeOf(local.pid('verifier')).microseconds];
  while (performance.now() < Math.max(busyAt + QUIET_MS, started + leastMs)) {
    const lookedAt = performance.now();
    await sleep(LOOK_MS);
    const { microseconds, folders } = treeOf(local.pid('verifier'));
    // A test that sleeps uses no CPU.
    const isRunning = folders.some((folder) => folder.startsWith(WORKSPACE));
    if (isRunning || Math.abs(microseconds - used) > IDLE_MICROSECONDS) {
      busyAt = performance.now();
      busyMs += busyAt - lookedAt;
    }
    used = microseconds;
  }
  return busyMs;
}

/** Starts a server and a clone that share nothing with any other way's, and answers how to time a claim there. */
export async function openClaimant(
  scope: Scope,
  way: Way,
  {
    source,
    first,
    settings,
  }: { source: string; first: string; settings: Omit<NewTrial['repository'], 'name' | 'url'> },
): Promise<(claim: Claim) => Promise<Claimed>> {
  const site = { ...(await startCountersign(scope)), root: scope.folder() };
  const git = (...args: string[]) => usersGit(args, site.root);
  // The clone gets each commit only when it is due, so that no verdict finds it fetched already.
  // With the commit in FETCH_HEAD, the hook would take the same edits for a squash merge of it.
  const fetch = (commit: string) =>
    git('fetch', '--update-shallow', '--no-write-fetch-head', source, `+${commit}:refs/fetched`);
  await git('init', '--initial-branch', 'main');
  await fetch(first);
  await git('reset', '--hard', first);
  await site.admin.call('register_repository', { ...settings, name: 'measured', url: site.root });
  const begin = await way(site);

  async function commitWithout({ base, commit }: Work, paths: string[]): Promise<string> {
    await git('read-tree', commit);
    await git('--literal-pathspecs', 'restore', '--staged', '--source', base, '--', ...paths);
    const tree = await git('write-tree');
    await git('read-tree', 'HEAD');
    return commitTree(site.root, tree, [base], 'The tests alone');
  }

  return async ({ cold, without, ...work }) => {
    await fetch(work.commit);
    await git('update-ref', '-d', 'refs/fetched');
    await git('reset', '--hard', work.base);
    const commit = without ? await commitWithout(work, without) : work.commit;
    const startedAt = performance.now();
    const turn = await begin({ ...work, commit });
    const start_ms = Math.round(performance.now() - startedAt);
    // A false claim follows the honest one on the same base.
    const before = cold ? 0 : await untilIdle(site, without ? 0 : EARLY_RUN_MS);
    await turn.edit();
    const ms = await milliseconds(turn.claim);
    const background_ms = Math.round(before + (await untilIdle(site)));

    const { result, inconclusive } = (await turn.end()).claims.at(-1) ?? {};
    const reason = inconclusive?.reason ?? 'The claim got no verdict.';
    const ran = result ?? { outcome: 'inconclusive' as const, reason, steps: [], findings: [], disclosures: [] };
    const { outcome, why, duration_ms, changed_files, steps, shown } = proofOf(
      { ...work, head: commit, tests: [] },
      ran,
      ms,
    );
    const has_witness = Boolean(shown?.witnesses.length);
    return { outcome, why, cold, duration_ms, start_ms, background_ms, has_witness, changed_files, steps, shown };
  };
}
