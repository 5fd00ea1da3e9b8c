import { hash, randomInt } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { authorship, git, GitError, PACK, TIMELESS } from './git';
import { commitOf, type Git, pick, type Span } from './merging';
import type { Login, Logins } from './logins';

/** What reaching a private remote takes. Nothing else gets these. */
export const FETCH_ENV =
  /^(XDG_CONFIG_HOME|SSH_AUTH_SOCK|GIT_(SSH\w*|SSL_\w+|ASKPASS)|SSL_CERT_\w+|(https?|all|no)_proxy)$/i;

/** ssh would otherwise wait at the worker's terminal for a word on an unknown host, such as a submodule's. */
const NO_SSH_PROMPT = { SSH_ASKPASS: 'false', SSH_ASKPASS_REQUIRE: 'force' };

/** The operator's credential helpers apply, a local repository may belong to another user, and a stall ends. */
const FETCH_CONFIG = `[include]
path = ~/.gitconfig
path = ~/.config/git/config
[safe]
directory = *
[protocol]
version = 2
[gc]
autoDetach = false
[http]
lowSpeedLimit = 1
lowSpeedTime = 60
`;

/** Attributes that would make a checked-out file differ from the one that the gates read. No filter is configured. */
const ATTRIBUTES = '* -ident -working-tree-encoding\n';

/** A local repository's own configuration could have it fetch missing objects, through a program that it names. */
const INERT_UPLOAD_PACK = '--upload-pack=GIT_ALLOW_PROTOCOL=none GIT_NO_LAZY_FETCH=1 git upload-pack';

const flagsFor = (url: string): string[] => (/^(?:\/|file:)/.test(url) ? [INERT_UPLOAD_PACK] : []);

const FETCH_FLAGS = '--quiet --prune --no-tags --no-recurse-submodules --no-write-fetch-head --update-shallow'.split(
  ' ',
);
/** Asking whether the mirror needs packing takes two processes, and git says yes only after thousands of objects. */
const FETCHES_PER_TIDYING = 20;
const NO_SUCH_OBJECT =
  /not our ref|unadvertised object|couldn't find remote ref|no such remote ref|not a valid object|want \w+ not valid|mismatched algorithms/i;

const DESCRIBE = ['rev-list', '--no-walk', '--ignore-missing', '--no-commit-header', '--format=%H %T %P'];
const REMEMBERED_COMMITS = 1000;

/** A merge's id then follows from its parents alone, so what is cached for it can be found again. */
export const MERGER = { ...authorship('verifier'), ...TIMELESS };

export interface RemoteRef {
  name: string;
  id: string;
  /** What an annotated tag leads to, and otherwise the same as `id`. */
  target: string;
}

export const objectFormatOf = (id: string): string => (id.length === 64 ? 'sha256' : 'sha1');

export async function createMirror(directory: string, objectFormat: string): Promise<void> {
  await git(['init', '--quiet', '--bare', '--template=', `--object-format=${objectFormat}`, directory]);
  await mkdir(join(directory, 'info'));
  await writeFile(join(directory, 'info/attributes'), ATTRIBUTES);
  await writeFile(join(directory, 'fetch.config'), FETCH_CONFIG);
}

/** A bare repository of our own that holds what was fetched from `url`. Run one fetch at a time. */
export class Mirror {
  /** The commits that `held` has found. */
  private readonly commits = new LRUCache<string, { tree: string; parents: string[] }>({ max: REMEMBERED_COMMITS });
  private readonly logins?: Logins;

  constructor(
    readonly directory: string,
    readonly url: string,
    private readonly environment: NodeJS.ProcessEnv,
  ) {}

  /** The same mirror, for a user who has these where the operator's credentials do not do. Its other users gain nothing. */
  using(logins: Logins | undefined): Mirror {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, { logins });
  }

  /** The short-lived login that the remote has needed, if any. */
  async login(): Promise<Login | undefined> {
    return this.logins?.held(this.url);
  }

  /** Those of `ids` that are commits here with all their history. An interrupted fetch leaves objects, but no ref. */
  async held(ids: string[]): Promise<string[]> {
    const refs = ids.map((id) => `refs/kept/${id}`);
    const found = await this.git([...DESCRIBE, ...refs, '--']);
    for (const [id = '', tree = '', ...parents] of found.split('\n').map((line) => line.split(' '))) {
      if (ids.includes(id)) this.commits.set(id, { tree, parents });
    }
    return ids.filter((id) => this.remembers(id));
  }

  /** Whether the commit is here, by whatever way it came. */
  async has(id: string): Promise<boolean> {
    return (await this.git(['cat-file', '--batch-check=%(objecttype)'], id)) === 'commit';
  }

  /** Whether `held` has found it lately. */
  remembers(id: string): boolean {
    return this.commits.get(id) !== undefined;
  }

  /**
   * Fetches commits whether or not any ref leads to them. Those that the remote lacks are simply not `held` after.
   * The remote is not asked when all are here.
   */
  async fetchCommits(ids: string[], signal: AbortSignal): Promise<void> {
    const fetchOffered = (refspecs: string[]): Promise<boolean> =>
      this.fetch(refspecs, signal).then(
        () => true,
        (error: unknown) => {
          if (error instanceof GitError && NO_SUCH_OBJECT.test(error.stderr)) return false;
          throw error;
        },
      );
    const kept = ids.map((id) => `+${id}:refs/kept/${id}`);
    if (await fetchOffered(kept)) return;
    // Older servers give only what a ref points at. Git asks for nothing that it already has, so that is enough.
    await fetchOffered(['+refs/*:refs/remote/*']);
    for (const refspec of kept) await fetchOffered([refspec]);
  }

  /** The id of the branch's tip, as the remote has it now. */
  async fetchBranch(branch: string, signal: AbortSignal): Promise<string> {
    if (/[:*]/.test(branch)) throw new RangeError(`${JSON.stringify(branch)} is not the name of a branch.`);
    const ref = `refs/followed/${hash('sha1', branch)}`;
    await this.fetch([`+refs/heads/${branch}:${ref}`], signal);
    return this.git(['rev-parse', '--verify', ref]);
  }

  /** The newest commit that both descend from, if there is one. */
  async mergeBase(one: string, other: string): Promise<string | undefined> {
    if (this.commits.get(other)?.parents.includes(one)) return one;
    return this.git(['merge-base', one, other]).catch((error: GitError) => {
      if (error.exitCode !== 1) throw error;
      return undefined;
    });
  }

  async treeOf(id: string): Promise<string> {
    return this.commits.get(id)?.tree ?? this.git(['rev-parse', `${id}^{tree}`]);
  }

  async sameTree(one: string, other: string): Promise<boolean> {
    const [first, second] = await Promise.all([one, other].map((id) => this.treeOf(id)));
    return first === second;
  }

  /** Makes a change on the files of `onto`, as a cherry-pick does. Only the result's files mean anything. */
  async pick(onto: string, change: Span): Promise<{ merged: string } | { conflicts: string[] }> {
    const run: Git = (args, input) => this.git(args, input);
    const result = await pick(run, onto, change);
    return 'tree' in result ? { merged: await commitOf(run, result.tree, [onto], 'Pick') } : result;
  }

  /** Writes into `folder` a pack of what `tip` and the `revisions` lead to. One that starts with `^` is left out. */
  async pack(tip: string, revisions: string[], folder: string, config: string[] = []): Promise<void> {
    await this.git([...config, ...PACK, '--revs', join(folder, 'pack')], [tip, ...revisions, ''].join('\n'));
  }

  git(args: string[], input?: string): Promise<string> {
    return git(args, { cwd: this.directory, input, env: { ...MERGER, GIT_DIR: this.directory } });
  }

  /** The remote's refs whose names end in one of the patterns. */
  async listRemote(patterns: string[], signal: AbortSignal): Promise<RemoteRef[]> {
    const args = ['ls-remote', ...flagsFor(this.url), '--', this.url, ...patterns];
    const refs = new Map<string, RemoteRef>();
    const listing = await this.reach(this.url, args, signal);
    for (const [, id = '', name = ''] of listing.matchAll(/^(\w+)\t([^^\n]+)/gm))
      refs.set(name, { name, id: refs.get(name)?.id ?? id, target: id });
    return [...refs.values()];
  }

  /** The branch that the remote's HEAD names, unless that is detached or has no commit. */
  async headBranch(signal: AbortSignal): Promise<string | undefined> {
    const args = ['ls-remote', '--symref', ...flagsFor(this.url), '--', this.url, 'HEAD'];
    return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(await this.reach(this.url, args, signal))?.[1];
  }

  async fetch(refspecs: string[], signal: AbortSignal): Promise<void> {
    await this.fetchFrom(this.url, refspecs, signal);
  }

  protected async fetchFrom(
    url: string,
    refspecs: string[],
    signal: AbortSignal,
    config: string[] = [],
  ): Promise<string> {
    await this.removeStaleLocks();
    const tidy = randomInt(FETCHES_PER_TIDYING) === 0 ? '--auto-gc' : '--no-auto-gc';
    const args = [...config, 'fetch', ...FETCH_FLAGS, tidy, ...flagsFor(url), '--stdin', '--', url];
    return this.reach(url, args, signal, `${refspecs.join('\n')}\n`);
  }

  private reach(url: string, args: string[], signal: AbortSignal, input?: string): Promise<string> {
    const run = (more = {}): Promise<string> => git(args, { env: { ...this.remoteEnv, ...more }, signal, input });
    return this.logins ? this.logins.reach(url, run) : run();
  }

  /** The variables for reaching a remote as the operator. */
  get remoteEnv(): Record<string, string | undefined> {
    return {
      ...Object.fromEntries(Object.entries(this.environment).filter(([name]) => FETCH_ENV.test(name))),
      ...NO_SSH_PROMPT,
      HOME: this.environment.HOME ?? this.directory,
      GIT_DIR: this.directory,
      GIT_CONFIG_GLOBAL: join(this.directory, 'fetch.config'),
    };
  }

  /** No other fetch is running, so any lock was left by one that was killed. */
  protected async removeStaleLocks(): Promise<void> {
    const refs = await readdir(join(this.directory, 'refs'), { recursive: true });
    const locks = refs.filter((path) => path.endsWith('.lock')).map((path) => join('refs', path));
    const paths = [...locks, 'packed-refs.lock', 'shallow.lock'];
    await Promise.all(paths.map((path) => rm(join(this.directory, path), { force: true })));
  }
}
