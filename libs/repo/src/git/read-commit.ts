import { type Config, readConfig, subsectionsWith } from './config';
import { findPointers, type Pointer } from './lfs-pointers';
import { listEntries, type Tree } from './trees';

/** What `.gitmodules` says of a submodule. */
export interface Declaration {
  name: string;
  path: string;
  url?: string;
  /** It has `update = none`, so a recursive clone leaves it out. */
  isSkipped: boolean;
}

/** A commit's files, and what it needs from elsewhere. */
export interface CommitContents {
  files: Tree;
  /** The commit of each submodule, by path. */
  gitlinks: Map<string, string>;
  declarations: Declaration[];
  pointers: Map<string, Pointer>;
  lfsConfig: Config;
}

/** About half a million files. A few nested trees can name billions, so the listing is cut off here. */
const MAX_LISTING_BYTES = 64 * 1024 * 1024;

export async function readCommit(mirror: string, commit: string): Promise<CommitContents> {
  const { files, gitlinks } = await listEntries(mirror, commit, MAX_LISTING_BYTES);
  const configIn = async (path: string): Promise<Config> => {
    const id = files.get(path)?.id;
    return id ? readConfig('--blob', id, mirror) : new Map();
  };
  const [modules, lfsConfig, pointers] = await Promise.all([
    configIn('.gitmodules'),
    configIn('.lfsconfig'),
    findPointers(mirror, commit, files),
  ]);
  const declarations = subsectionsWith(modules, 'submodule', 'path').map((name) => ({
    name,
    path: (modules.get(`submodule.${name}.path`) ?? '').replace(/\/$/, ''),
    url: modules.get(`submodule.${name}.url`),
    isSkipped: modules.get(`submodule.${name}.update`) === 'none',
  }));
  return { files, gitlinks, declarations, pointers, lfsConfig };
}
