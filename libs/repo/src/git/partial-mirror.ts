import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { git, orNothing, PACK } from './git';
import { type LocalRepository, settingsOf } from './local-repository';
import { Mirror } from './mirror';
import { IncompleteClone, missingFrom } from './missing-objects';

/** A server takes it that whoever has a commit has its files, and git's own tidying stops at a missing object. */
const FOR_HOLES = ['-c', 'fetch.negotiationAlgorithm=noop', '-c', 'gc.auto=0'];
const MOST_PACKS = 50;

const LIST = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--ignore-missing', '--stdin'];

/**
 * The mirror of a partial clone on this machine. Git refuses to serve a history in which objects are missing, so those
 * that the clone has are copied, and the files of the commits that are judged are completed from its remotes.
 */
export class PartialMirror extends Mirror {
  constructor(
    directory: string,
    url: string,
    environment: NodeJS.ProcessEnv,
    private readonly clone: LocalRepository,
  ) {
    super(directory, url, environment);
  }

  override async fetch(refspecs: string[], signal: AbortSignal): Promise<void> {
    await this.removeStaleLocks();
    const refs = new Map<string, string | undefined>();
    for (const refspec of refspecs) for (const [name, id] of await this.resolve(refspec, signal)) refs.set(name, id);
    const ids = [...refs.values()].filter((id) => id !== undefined);
    await this.copy(['--not', '--all'], ids, signal);
    const unknown = new Set(await this.lacking(ids.join('\n')));
    const found = [...refs].filter(([, id = '']) => !unknown.has(id));
    const judged = found.flatMap(([name, id = []]) => (/^refs\/(?:kept|followed)\//.test(name) ? id : []));
    const incomplete: string[] = [];
    for (const id of judged) if (!(await this.complete(id, signal))) incomplete.push(id);
    if (incomplete.length > 0) throw new IncompleteClone(this.clone.gitFolder, incomplete);
    const updates = found.map(([name, id]) => (id ? `update ${name} ${id}\n` : `delete ${name}\n`));
    await this.git(['update-ref', '--stdin'], updates.join(''));
  }

  /** An older pack may have been made while some of the files of `tip` were missing, so all of them are packed. */
  override async pack(tip: string, revisions: string[], folder: string, config: string[] = []): Promise<void> {
    const lists = [this.git(LIST, [tip, ...revisions, ''].join('\n')), this.git([...LIST, '--no-walk'], `${tip}\n`)];
    await this.git(
      [...config, ...PACK, join(folder, 'pack')],
      `${(await Promise.all(lists)).filter(Boolean).join('\n')}\n`,
    );
  }

  /** The refs that a refspec sets here, and without an id those that it prunes. It may end in a star. */
  private async resolve(refspec: string, signal: AbortSignal): Promise<[name: string, id?: string][]> {
    const [from = '', to = ''] = refspec.slice(1).split(':');
    if (!from.startsWith('refs/')) return [[to, from]];
    const offered = await this.listRemote([from], signal);
    if (!from.endsWith('*')) {
      const id = offered.find(({ name }) => name === from)?.id;
      if (!id) throw new Error(`it has no ${from}`);
      return [[to, id]];
    }
    const old = await this.git(['for-each-ref', '--format=%(refname)', to.slice(0, -1)]);
    return [
      ...(old.match(/.+/g) ?? []).map((name): [string] => [name]),
      ...offered.map(({ name, id }): [string, string] => [to.slice(0, -1) + name.slice(from.length - 1), id]),
    ];
  }

  private async lacking(ids: string): Promise<string[]> {
    return (
      (await this.git(['cat-file', '--buffer', '--batch-check=%(objectname)'], ids)).match(/^\w+(?= missing$)/gm) ?? []
    );
  }

  /** Says whether all the commit's files are here in the end. */
  private async complete(commit: string, signal: AbortSignal): Promise<boolean> {
    await this.copy(['--no-walk'], [commit], signal);
    let missing = await missingFrom(this.directory, commit);
    for (const remote of missing.length > 0 ? (await settingsOf(this.clone)).remotes : []) {
      await orNothing(this.fetchFrom(remote, missing, signal, FOR_HOLES));
      missing = await missingFrom(this.directory, commit);
      if (missing.length === 0) break;
    }
    return missing.length === 0;
  }

  private async copy(flags: string[], ids: string[], signal: AbortSignal): Promise<void> {
    const theirs = JSON.stringify(join(this.clone.gitFolder, 'objects'));
    const env = { GIT_DIR: this.directory, GIT_ALTERNATE_OBJECT_DIRECTORIES: theirs };
    const listed = await git([...LIST, ...flags], { env, signal, input: `${ids.join('\n')}\n` });
    const wanted = await this.lacking(listed);
    if (wanted.length === 0) return;

    const incoming = join(this.directory, 'incoming');
    await rm(incoming, { recursive: true, force: true });
    await mkdir(incoming);
    const pack = [...PACK, join(incoming, 'pack')];
    const name = `pack-${await git(pack, { env, signal, input: `${wanted.join('\n')}\n` })}`;
    const target = join(this.directory, 'objects/pack', name);
    await rename(join(incoming, `${name}.pack`), `${target}.pack`);
    // The index that came with the pack repeats the clone's word for each id. This one computes them.
    await this.git(['index-pack', `${target}.pack`]);
    const packs = (await readdir(join(target, '..'))).filter((each) => each.endsWith('.pack'));
    if (packs.length > MOST_PACKS) await this.git(['repack', '--quiet', '-d', '--geometric=2']);
  }
}
