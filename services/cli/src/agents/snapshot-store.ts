import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type GitOptions, orNothing, PACK, UnusableClone } from '@countersign/repo/git/git';
import { findWorkTree, usersGit, usersGitBytes } from '@countersign/repo/git/work-tree';
import { LfsFiles } from './lfs-files';
import { keyOf } from './project';

const FOLDER = 'snapshots';
const HOUR_MS = 3600_000;
const DAY_MS = 24 * HOUR_MS;
/** How far back a history is copied, so that it outlives a rebase or a deleted branch. */
const COPIED_COMMITS = 100;
/** A turn adds about four. */
const KEPT_IDS = 200;
const CLEAR_AT_PACKS = 20;
/** Nobody rewrites a team's default branch, so what it has is not copied. */
const LASTING = ['refs/remotes/origin/HEAD'];

const LIST = 'rev-list --objects --no-object-names --missing=allow-any --ignore-missing'.split(' ');

/** A partial clone would otherwise ask its remote for each id that it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

const withTrees = (ids: string[]): string[] => ids.flatMap((id) => [id, `${id}^{tree}`]);

/** A git that another hook has started must not find the file empty. */
function writeWhole(path: string, text: string): void {
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
}

/** The files of a folder, newest first. Another hook may be deleting them. */
function filesIn(folder: string): { name: string; path: string; ageMs: number }[] {
  return readdirSync(folder)
    .flatMap((name) => {
      const found = statSync(join(folder, name), { throwIfNoEntry: false });
      return found?.isFile() ? { name, path: join(folder, name), ageMs: Date.now() - found.mtimeMs } : [];
    })
    .sort((a, b) => a.ageMs - b.ageMs);
}

/**
 * A bare repository in the data folder that borrows the objects of the person's. Git is run in theirs, for its refs and
 * settings, and writes in this one. What is kept is copied too, since they may prune theirs at any time.
 */
export class SnapshotStore {
  /** What makes git write here. */
  readonly env: Record<string, string>;
  /** One for the whole project, since git reads a submodule's files along with the rest. */
  readonly lfs: LfsFiles;
  /** For files that only spare work, and are deleted after a month without use. */
  readonly scratch: string;
  /** It has an empty file for each commit and tree that is kept, which no two hooks can fight over. */
  private readonly kept: string;
  private readonly objects: string;

  private constructor(
    private readonly projectFolder: string,
    readonly folder: string,
    readonly gitFolder: string,
  ) {
    this.objects = join(folder, 'objects');
    this.kept = join(folder, 'kept');
    this.scratch = join(folder, 'scratch');
    this.lfs = new LfsFiles(join(projectFolder, FOLDER, 'lfs'));
    this.env = { ...this.lfs.env, GIT_OBJECT_DIRECTORY: this.objects };
  }

  static async open(projectFolder: string, gitFolder: string, name = FOLDER): Promise<SnapshotStore> {
    const store = new SnapshotStore(projectFolder, join(projectFolder, name), gitFolder);
    if (!existsSync(join(store.folder, 'HEAD'))) await store.create();
    return store;
  }

  /** The store of a submodule or another repository inside a work tree. */
  async inner(root: string): Promise<SnapshotStore> {
    const gitFolder = (await findWorkTree(root))?.gitFolder;
    if (!gitFolder) throw new UnusableClone(`Git cannot read the repository in ${root}.`);
    return SnapshotStore.open(this.projectFolder, gitFolder, join(FOLDER, 'inner', keyOf(gitFolder)));
  }

  git(args: string[], options: GitOptions = {}): Promise<string> {
    return usersGit(args, options.cwd ?? this.gitFolder, { ...options, env: { ...this.env, ...options.env } });
  }

  gitBytes(args: string[], options: GitOptions): Promise<Buffer> {
    return usersGitBytes(args, this.gitFolder, { ...options, env: { ...this.env, ...options.env } });
  }

  /** Makes these commits and trees independent of the person's repository. */
  async keep(ids: string[]): Promise<void> {
    const added = ids.filter((id) => !existsSync(join(this.kept, id)));
    if (added.length > 0) {
      await this.clear();
      const latest = filesIn(this.kept).slice(0, 4);
      await this.copy(
        added,
        latest.map(({ name }) => name),
      );
    }
    this.mark(ids);
    await this.lfs.clear(this.gitFolder);
  }

  /** For what was made here out of what is kept, and so needs no copy. */
  mark(ids: string[]): void {
    for (const id of ids) writeFileSync(join(this.kept, id), '');
  }

  /** Hooks that start together may all do this. `HEAD` comes last, so one that is killed leaves it to the next. */
  private async create(): Promise<void> {
    for (const folder of [
      this.kept,
      this.scratch,
      join(this.folder, 'refs'),
      ...['info', 'pack'].map((name) => join(this.objects, name)),
    ])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const format = await usersGit(['rev-parse', '--show-object-format'], this.gitFolder);
    const config = `[core]\nbare = true\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`;
    writeWhole(join(this.folder, 'config'), config);
    writeWhole(join(this.objects, 'info', 'alternates'), `${this.gitFolder}/objects\n`);
    await this.takeOverRefs();
    writeWhole(join(this.folder, 'HEAD'), 'ref: refs/heads/main\n');
  }

  /** Version 0.1.0 kept its snapshots in the person's repository, under refs that `git push --mirror` publishes. */
  private async takeOverRefs(): Promise<void> {
    const listing = await this.git(['for-each-ref', '--format=%(refname) %(objectname)', 'refs/countersign/']);
    const refs = listing.split('\n').flatMap((line) => (line ? [line.split(' ') as [string, string]] : []));
    const ids = refs.map(([, id]) => id);
    await this.copy([...ids, ...this.named()], []);
    this.mark(ids);
    if (refs.length > 0)
      await orNothing(this.git(['update-ref', '--stdin'], { input: refs.map(([ref]) => `delete ${ref}\n`).join('') }));
  }

  /** Packs what `ids` lead to and `known` do not. An id of nothing is passed over. */
  private async copy(ids: string[], known: string[]): Promise<void> {
    if (ids.length === 0) return;
    const excluded = withTrees([...known, ...LASTING]).map((name) => `^${name}`);
    const list = (names: string[]): Promise<string> =>
      this.git([...LIST, `--max-count=${COPIED_COMMITS + ids.length}`, '--stdin'], {
        env: OFFLINE,
        input: [...names, ...excluded, ''].join('\n'),
      });
    const [listed, named] = await Promise.all([
      // A history that has a hole cannot be walked, and its files are what matters.
      list(withTrees(ids)).catch(() => list(ids.map((id) => `${id}^{tree}`))),
      // Newer commits can crowd one of `ids` out of that list.
      this.git(['cat-file', '--batch-check=%(objectname)'], { input: `${ids.join('\n')}\n`, env: OFFLINE }),
    ]);
    const input = `${listed}\n${named}`.match(/^\w+$/gm)?.join('\n');
    if (input) await this.git([...PACK, join(this.objects, 'pack', 'pack')], { input: `${input}\n` });
  }

  /** Every id in the project's own files, so that what a ledger remembers is kept however old it is. */
  private named(folder = this.projectFolder): string[] {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === FOLDER ? [] : this.named(path);
      const isRecord = entry.name.endsWith('.json') && existsSync(path);
      return (isRecord && readFileSync(path, 'utf8').match(/\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b/g)) || [];
    });
  }

  /** Drops what is neither recent nor remembered. Files of the last hour stay, since another hook may be using them. */
  private async clear(): Promise<void> {
    const packs = join(this.objects, 'pack');
    const oldPacks = (): ReturnType<typeof filesIn> =>
      filesIn(packs).filter(({ name, ageMs }) => name.endsWith('.pack') && ageMs > HOUR_MS);
    const old = oldPacks();
    if (old.length < CLEAR_AT_PACKS && (old.at(-2)?.ageMs ?? 0) < DAY_MS) return;

    const marks = filesIn(this.kept);
    for (const { path } of marks.slice(KEPT_IDS)) rmSync(path, { force: true });
    await this.copy([...new Set([...marks.slice(0, KEPT_IDS).map(({ name }) => name), ...this.named()])], []);
    const loose = readdirSync(this.objects).filter((name) => name.length === 2);
    const unused = [
      ...oldPacks().flatMap(({ path }) => ['idx', 'rev', 'pack'].map((ending) => path.replace(/pack$/, ending))),
      ...[
        ...loose.flatMap((name) => filesIn(join(this.objects, name))).filter(({ ageMs }) => ageMs > HOUR_MS),
        ...filesIn(packs).filter(({ name, ageMs }) => name.startsWith('tmp_') && ageMs > HOUR_MS),
        ...filesIn(this.scratch).filter(({ ageMs }) => ageMs > 30 * DAY_MS),
      ].map(({ path }) => path),
    ];
    // Windows refuses to delete what another git has open. The next clearing finds it again.
    await Promise.allSettled(unused.map((path) => rm(path, { force: true })));
  }
}
