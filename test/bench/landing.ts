// Usage: npm run bench:landing -- GIT_DIR [COUNT]. GIT_DIR is a `git clone --mirror` from GitHub, which has refs/pull.
// The landing search reads no message, so the numbers and ids in messages can say what it should have found.
import { subscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Client } from '@countersign/client/client';
import type { VerifiedChange } from '@countersign/contracts/operations/reconciler';
import { Repositories } from '@countersign/reconciler/evidence/repositories';
import { Branch } from '@countersign/reconciler/landing/branch';
import { fateOf } from '@countersign/reconciler/landing/fate';
import { git, orNothing } from '@countersign/repo/git/git';

interface Case {
  work: VerifiedChange;
  landed: string;
  reverted?: string;
}

const [folder, count = '15', only] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder of a mirror clone.');
const url = resolve(folder);
const ask = (...args: string[]) => git(args, { env: { GIT_DIR: url } });

const line = (await ask('log', '--first-parent', '-z', '--max-count=5000', '--format=%H %P%n%B'))
  .split('\0')
  .filter(Boolean)
  .map((entry) => {
    const [ids = '', subject = '', ...body] = entry.split('\n');
    const [id = '', ...parents] = ids.split(' ');
    return { id, parents, subject, body: body.join('\n') };
  });
type Commit = (typeof line)[number];

/** What was claimed: a merge's second parent, or the head of the pull request that a squash names. */
async function headOf({ parents, subject }: Commit) {
  const number = /\(#(\d+)\)$/.exec(subject)?.[1];
  return parents[1] ?? (number && (await orNothing(ask('rev-parse', '--verify', `refs/pull/${number}/head`))));
}

async function caseOf(landing: Commit, commit?: string): Promise<Case | undefined> {
  const base = commit && (await orNothing(ask('merge-base', commit, `${landing.id}^`)));
  if (!commit || !base) return undefined;
  const changed_files = (await ask('diff', '--name-only', '--no-renames', '-z', base, commit)).match(/[^\0]+/g);
  const work = { id: landing.id, commit, base, tree: await ask('rev-parse', `${commit}^{tree}`), verified_at: '' };
  return changed_files ? { work: { ...work, changed_files }, landed: landing.id } : undefined;
}

const KINDS: Record<string, (commit: Commit) => Promise<Case | undefined>> = {
  merges: async (commit) => caseOf(commit, commit.parents[1]),
  squashes: async (commit) => (commit.parents[1] ? undefined : caseOf(commit, await headOf(commit))),
  async reverts({ id, body }) {
    const named = [...body.matchAll(/This reverts commit (\w{7,})/g)].map(([, each]) => each!);
    const landing = named.length === 1 && line.find((each) => each.id.startsWith(named[0]!));
    const found = landing && (await caseOf(landing, (await headOf(landing)) ?? landing.id));
    return found ? { ...found, reverted: id } : undefined;
  },
};

let processes = 0;
subscribe('child_process', () => processes++);

/** Of this process and of its children that have ended. Linux counts in hundredths of a second. */
const cpuSeconds = () =>
  readFileSync('/proc/self/stat', 'utf8')
    .replace(/.*\) /, '')
    .split(' ')
    .slice(11, 15)
    .reduce((sum, ticks) => sum + Number(ticks) / 100, 0);

// A folder takes no login, so tasks is never asked.
const repositories = new Repositories({} as Client);
try {
  const copy = await repositories.fetch(url, line[0]!.id);
  const whole = (await copy.branch())!;
  for (const [kind, read] of Object.entries(KINDS).filter(([name]) => name === (only ?? name))) {
    const total = { cases: 0, right: 0, processes: 0, seconds: 0 };
    for (const commit of line) {
      const { work, landed, reverted } = (await read(commit)) ?? {};
      if (!work) continue;
      await copy.obtain(work.commit);
      // A change may land again later, so a revert is looked for in the branch as it was just then.
      const branch = reverted ? await Branch.read(whole.compare, whole.name, reverted) : whole;
      const before = { processes, seconds: cpuSeconds() };
      const fate = await fateOf(work, branch, (id) => copy.obtain(id));
      total.processes += processes - before.processes;
      total.seconds += cpuSeconds() - before.seconds;
      const [found, expected] = [
        [fate.landed?.commit, fate.reverted?.commit],
        [landed, reverted],
      ].map((ids) => ids.map((id) => id?.slice(0, 10) ?? 'none').join(', reverted '));
      if (found === expected) total.right++;
      else console.log(`  expected ${expected}; found ${found}`);
      if (++total.cases === Number(count)) break;
    }
    console.log(
      `${kind}: ${total.right} of ${total.cases} right, ${total.processes} git processes, ${total.seconds.toFixed(1)} s of CPU`,
    );
  }
} finally {
  await repositories.onApplicationShutdown();
}
