import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Files, FIRST_FILES, SUITE } from './shop';

export const WAYS = ['merge', 'squash', 'rebase'] as const;
export type Way = (typeof WAYS)[number];

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  ...{ GIT_AUTHOR_NAME: 'fleet', GIT_AUTHOR_EMAIL: 'fleet@example.test' },
  ...{ GIT_COMMITTER_NAME: 'fleet', GIT_COMMITTER_EMAIL: 'fleet@example.test' },
};

const execute = (program: string, args: string[], cwd: string, { input = '', env = {} } = {}) =>
  new Promise<{ error: Error | null; stdout: string }>((resolve) => {
    const child = execFile(program, args, { cwd, env: { ...ENV, ...env } }, (error, stdout) =>
      resolve({ error, stdout }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });

/** The fleet's clone and the repository that it pushes to. It uses none of Countersign's code for git or for tests. */
export class Clone {
  readonly url: string;
  /** Every tip that `main` has had, oldest first, and the one that is being pushed. */
  readonly tips: string[] = [];
  tip = '';
  private readonly work: string;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {
    [this.url, this.work] = [join(folder, 'shop.git'), join(folder, 'clone')];
  }

  async create() {
    await mkdir(this.work, { recursive: true });
    await this.git(['init', '--quiet', '--initial-branch=main']);
    await this.git(['init', '--quiet', '--bare', '--initial-branch=main', this.url]);
    await this.advance(await this.git(['commit-tree', '-m', 'Open', await this.treeWith('--empty', FIRST_FILES)]));
    return this;
  }

  async git(args: string[], options?: { input?: string; env?: object }) {
    const { error, stdout } = await execute('git', args, this.work, options);
    if (error) throw error;
    return stdout.trim();
  }

  read = async (commit: string, path: string) => `${await this.git(['show', `${commit}:${path}`])}\n`;
  treeOf = (commit: string) => this.git(['rev-parse', `${commit}^{tree}`]);
  push = (commit: string, branch: string) => this.git(['push', '--quiet', this.url, `+${commit}:refs/heads/${branch}`]);

  async treeWith(commit: string, files: Files) {
    const env = { GIT_INDEX_FILE: join(this.folder, randomUUID()) };
    const entries: string[] = [];
    for (const [path, input] of Object.entries(files))
      entries.push(`100644 ${await this.git(['hash-object', '-w', '--stdin'], { input })}\t${path}\n`);
    await this.git(['read-tree', commit], { env });
    await this.git(['update-index', '--index-info'], { env, input: entries.join('') });
    return this.git(['write-tree'], { env }).finally(() => rm(env.GIT_INDEX_FILE));
  }

  async commit(parent: string, files: Files, message: string) {
    return this.git(['commit-tree', '-p', parent, '-m', message, await this.treeWith(parent, files)]);
  }

  /** Nobody else moves `main`, or uses the work tree, until `act` has ended. */
  alone<Result>(act: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(act);
    this.turn = result.catch(() => {});
    return result;
  }

  async advance(commit: string) {
    // A verifier may see the new tip before the push has ended.
    this.tips.push(commit);
    await this.push(commit, 'main');
    this.tip = commit;
  }

  /** The tip with these commits, unless one conflicts. Call it `alone`. */
  async merged(commits: string[], way: Way): Promise<string | undefined> {
    const commands = commits.flatMap(
      (commit) =>
        ({
          merge: [['merge', '--no-ff', '--no-edit', commit]],
          squash: [
            ['merge', '--squash', commit],
            ['commit', '--message', `Squash ${commit}`],
          ],
          rebase: [['cherry-pick', commit]],
        })[way],
    );
    return this.onTip(commands).catch(async (error: unknown) => {
      if ((await this.git(['ls-files', '--unmerged'])) === '') throw error;
      return void (await this.git(['reset', '--hard']));
    });
  }

  async onTip(commands: string[][]) {
    for (const command of [['checkout', '--force', '--detach', this.tip], ...commands]) await this.git(command);
    return this.git(['rev-parse', 'HEAD']);
  }

  /** Runs the suite on a commit, outside any sandbox, and answers whether each test passed. It takes the work tree. */
  async test(commit: string): Promise<Record<string, boolean>> {
    await this.git(['checkout', '--force', '--detach', commit]);
    const args = ['--test-reporter=tap', ...SUITE.split(' ').slice(1)];
    const { error, stdout } = await execute(process.execPath, args, this.work);
    const lines = [...stdout.matchAll(/^(not )?ok \d+ - (.*)$/gm)];
    if (lines.length === 0) throw new Error(`No test ran on ${commit}.`, { cause: error });
    return Object.fromEntries(lines.map(([, not, name]) => [name, !not]));
  }
}
