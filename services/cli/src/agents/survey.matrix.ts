import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { planClaims } from '@countersign/agents/turns/claims';
import { emptyLedger } from '@countersign/agents/turns/ledger';
import { step } from '@countersign/agents/turns/step';
import { expect, it, onTestFinished } from 'vitest';
import { GitTrees } from './git-trees';
import { Snapshots } from './snapshots';
import { type Seen, Survey } from './survey';

const FIRST = `git init -qb main; seq 9 > a; save; git checkout -qb team; echo team >> a; save; git checkout -q main`;
/** A teammate's clone, whose branch changes the last line of `a` twice. */
const THEIRS = `${FIRST}; git clone -q . ../theirs; (cd ../theirs; git checkout -qb fix; echo one >> a; save; sed -i s/one/two/ a; save)`;
const EXPIRE = 'git reflog expire --expire=now --all; git gc -q --prune=now';
const SAVE = 'save() { git add -A; git commit -qm Change "$@"; }';

/** The lines that the claims of a turn add and remove, and the paths that are reported. */
async function turn(before: string, during: string) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign survey ')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const root = join(folder, 'work');
  mkdirSync(root);
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [`GIT_${role}_NAME=a`, `GIT_${role}_EMAIL=a@a.test`]);
  const run = (script: string) =>
    execFileSync('env', [...identity, `HOME=${folder}`, 'sh', '-ec', `${SAVE}; ${script}`], {
      cwd: root,
      stdio: 'pipe',
    });
  run(before);
  const snapshots = await Snapshots.open(join(folder, 'data'), { root, gitFolder: join(root, '.git') });
  const look = (last?: Seen) => Survey.take(snapshots, last, { root, watched: [], isSkipped: () => false });
  const call = { session: 'one', agent: 'claude', hook: '', firedAt: 1, root } as const;
  const nothing = { time: 1, places: [], branches: [], shelved: [], gone: [], conduct: {} };
  const started = step(emptyLedger(), { type: 'start', ...call, isWakeUp: false, look: nothing }).ledger;
  const { seen } = await look();
  run(during);

  const survey = await look(seen);
  const shown = { ...nothing, places: await survey.places(), branches: survey.movedBranches };
  const said = { isDone: true, fields: {} };
  const { ledger } = step(started, { type: 'stop', ...call, said, awaitsSubagent: false, look: shown });
  const { claims, lost } = await planClaims(new GitTrees(snapshots), ledger, 'one', survey.sites, 1);
  const patches = await Promise.all(
    claims.map(({ base, tree }) => snapshots.ask(['diff-tree', '-p', base.tree, tree])),
  );
  return {
    lines: patches.join('\n').match(/^[+-]\w+$/gm) ?? [],
    reported: [...ledger.notes, ...lost].map(({ path }) => path),
  };
}

it.each([
  ['makes the first commit', 'git init -qb main; echo old > a', 'echo new > b; save', ['+new'], []],
  ['amends the person’s commit', FIRST, 'echo new > b; save --amend', ['+new'], []],
  [
    'squashes the person’s commit with its own',
    `${FIRST}; echo old > c; save`,
    'git reset -q --soft @~; echo new > b; save',
    ['+new'],
    [],
  ],
  ['rebases its commit', FIRST, 'sed -i 1s/1/new/ a; save; git rebase -q team', ['-1', '+new'], ['a']],
  [
    'squashes a branch that it fetches',
    THEIRS,
    'git fetch -q ../theirs fix:fix; git merge --squash fix; save',
    [],
    ['a'],
  ],
  [
    'squashes what it fetches to no branch into a file that has changed, and goes on',
    `${THEIRS}; sed -i 1s/1/old/ a; save`,
    'git fetch -q ../theirs fix; git merge --squash FETCH_HEAD; save; sed -i 5s/5/new/ a',
    ['-5', '+new'],
    ['a'],
  ],
  [
    'picks a commit without committing, and deletes its branch',
    `${FIRST}; sed -i 1s/1/old/ a; save`,
    'git cherry-pick -n team; git branch -D team',
    [],
    ['a'],
  ],
  [
    'squashes its own branch after a rebase',
    `${FIRST}; git branch own; echo old > c; save`,
    'git checkout -q own; echo new > b; save; git rebase -q main; git checkout -q main; git merge --squash own',
    ['+new'],
    [],
  ],
  [
    'edits tracked dependencies',
    `${FIRST}; mkdir node_modules .venv; echo old > node_modules/b; echo old > .venv/c; save`,
    'echo new >> node_modules/b; echo beside > node_modules/d; rm .venv/c',
    ['-old', '+new', '+beside'],
    [],
  ],
  ['adds an ignored file', `${FIRST}; echo b > .gitignore; save`, 'echo new > b; git add -f b', ['+new'], []],
  ['pulls under the person’s edit', `${FIRST}; sed -i 1s/1/old/ a`, 'git merge -q --autostash team', [], ['a']],
  ['stashes the person’s edit', `${FIRST}; echo old >> a`, 'git stash -q', [], ['a']],
  ['discards the person’s edit', `${FIRST}; echo old >> a`, 'git checkout -q a', ['-old'], []],
  [
    'edits while it merges',
    `${FIRST}; echo old > c; save`,
    'git merge -q --no-commit team; echo new > b',
    ['+new'],
    ['a'],
  ],
  [
    'commits on no branch, and leaves',
    FIRST,
    'git checkout -q --detach; echo new > b; save; git checkout -q main',
    [],
    ['b'],
  ],
  [
    'merges its own work tree',
    FIRST,
    'git worktree add -q ../w; cd ../w; echo new > b; save; cd ../work; git merge -q w',
    ['+new'],
    [],
  ],
  ['edits in the person’s other work tree', `${FIRST}; git worktree add -q ../w`, 'echo new > ../w/b', [], ['b']],
  [
    'replaces a file by a folder',
    `${FIRST}; echo old > c; save`,
    'rm c; mkdir c; echo new > c/d',
    ['-old', '+new'],
    [],
  ],
  ['uses a name that is not UTF-8', FIRST, String.raw`echo new > "$(printf 'caf\351')"`, ['+new'], []],
  ['prunes in a turn that began dirty', `${FIRST}; echo old > b`, 'echo new >> b; git gc -q --prune=now', ['+new'], []],
  ['empties the reflog', `${FIRST}; echo old > c`, `echo new > b; ${EXPIRE}`, ['+new'], []],
  ['commits after it empties the reflog', FIRST, `${EXPIRE}; echo new > b; save`, ['+new'], []],
  ['empties the reflog after it commits', FIRST, `echo new > b; save; ${EXPIRE}`, [], ['b']],
  [
    'empties the reflog of a branch that it has left',
    FIRST,
    `git checkout -qb fix; echo new > b; save; git checkout -q main; ${EXPIRE}`,
    [],
    ['b'],
  ],
  [
    'commits with an old date in a work tree that it makes',
    FIRST,
    'export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; git worktree add -q ../w; cd ../w; echo new > b; save',
    ['+new'],
    [],
  ],
  [
    'makes a work tree again where one was',
    `${FIRST}; git worktree add -q ../w team`,
    'git worktree remove ../w; git worktree add -q ../w -b again; echo new > ../w/b',
    ['+new'],
    [],
  ],
])('finds what is the agent’s when it %s', { timeout: 60_000 }, async (_, before, during, lines, reported) =>
  expect(await turn(before, during)).toEqual({ lines, reported }),
);

it('does not pass over a new work tree that it cannot read, and minds no old one', async () => {
  const unreadable =
    'git worktree add -q ../other; mkdir -p ../other/lib; echo > ../other/lib/.git; git -C ../other update-index --add --cacheinfo 160000,$(git rev-parse @),lib; git -C ../other commit -qm Lib';
  await expect(turn(FIRST, unreadable)).rejects.toThrow('git cannot read');
  expect((await turn(`${FIRST}; ${unreadable}`, 'echo new > b')).lines).toEqual(['+new']);
});
