import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Change, Trees, Version } from '@countersign/agents/turns/trees';
import type { Snapshots } from './snapshots';

/** Ends a name that is not UTF-8, which is kept as Latin-1 so that git gets the same bytes back. */
const NOT_UTF8 = '\uFFFD';

const decode = (bytes: Buffer): string => (isUtf8(bytes) ? bytes.toString() : bytes.toString('latin1') + NOT_UTF8);
const encode = (text: string): Buffer =>
  text.endsWith(NOT_UTF8) ? Buffer.from(text.slice(0, -1), 'latin1') : Buffer.from(text);

const version = (mode = '', id = ''): Version => (mode === '000000' ? '' : `${mode} ${id}`);

/** Reads what `--raw -z --no-renames` prints. */
export const changesIn = (output: Buffer): Change[] =>
  [...output.toString('latin1').matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, path = '']) => ({
      path: decode(Buffer.from(path, 'latin1')),
      from: version(oldMode, oldId),
      to: version(newMode, newId),
    }),
  );

export class GitTrees implements Trees {
  constructor(private readonly snapshots: Snapshots) {}

  async diff(from: string | undefined, to: string | undefined): Promise<Change[]> {
    if (from === to) return [];
    const sides = [from ?? (await this.treeOf()), to ?? (await this.treeOf())];
    const flags = ['-r', '-z', '--no-renames', '--ignore-submodules=none'];
    return changesIn(await this.snapshots.run(['diff-tree', ...flags, ...sides]));
  }

  async mergeLines(base: Version, one: Version, other: Version): Promise<Version | undefined> {
    if (![base, one, other].every((side) => side.startsWith('100'))) return undefined;
    const merged = await this.snapshots.replay(
      await this.treeOf(base),
      await this.treeOf(one),
      await this.treeOf(other),
    );
    return merged && (await this.diff(undefined, merged))[0]?.to;
  }

  async put(tree: string, versions: Map<string, Version>): Promise<string> {
    if (versions.size === 0) return tree;
    const env = { GIT_INDEX_FILE: join(tmpdir(), `countersign-index-${randomUUID()}`) };
    const removal = `0 ${'0'.repeat(tree.length)}`;
    const entries = [...versions].flatMap(([path, to]) => [encode(`${to || removal}\t${path}`), Buffer.of(0)]);
    const run = (args: string[], input?: Buffer): Promise<Buffer> =>
      this.snapshots.run(['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false', ...args], { env, input });
    try {
      await run(['read-tree', tree]);
      await run(['update-index', '-z', '--index-info'], Buffer.concat(entries));
      return String(await run(['write-tree', '--missing-ok'])).trim();
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  /** A tree of one file, or of none. */
  private async treeOf(file: Version = ''): Promise<string> {
    const input = file && `${file.replace(' ', ' blob ')}\tfile\n`;
    return String(await this.snapshots.run(['mktree'], { input })).trim();
  }
}
