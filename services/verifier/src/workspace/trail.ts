import { posix } from 'node:path';
import type { DispatchedStep } from '@countersign/contracts/run';
import { type Footprint, mayBeForReaders } from '@countersign/proof/footprint';
import type { Observation } from '@countersign/proof/report';
import type { Run } from '@countersign/proof/runs';
import { isBlob } from '@countersign/repo/git/blob-id';
import { type Mention, mentionInCommand, mentionInFile, together, wordsOf } from '@countersign/repo/paths/mentions';
import { isVendored } from '@countersign/repo/paths/names';
import { readBytesInside } from '@countersign/sandbox/disk/confined-files';
import { MiB } from '@countersign/sandbox/settings';
import { AccessWatch, type Sight } from './access-watch';
import { mentionsOf } from './file-mentions';
import type { SetupInputs, SetupRequest } from './setup-inputs';
import { gitFoldersOf } from './whole-commit';

const LARGEST_COMPARED_BYTES = MiB;
const AT_ONCE = 32;

type Contents = Pick<SetupRequest, 'source' | 'whole' | 'files'>;

/** What the commands in one checkout have read and rewritten so far. */
export class Trail {
  private readonly said: Mention[];
  private readonly browsed = new Set<string>();
  private isProbed = true;

  private constructor(
    private readonly directory: string,
    private readonly contents: Contents,
    private readonly sight: Sight,
    private readonly watch: AccessWatch,
    private readonly setup?: SetupInputs,
  ) {
    const { env, services } = contents.source.repository;
    this.said = [mentionInCommand(JSON.stringify([env, services]))];
  }

  /** Comes after the set-up's result has been laid in, and before anything else. */
  static async start(directory: string, contents: Contents, sight: Sight, setup?: SetupInputs): Promise<Trail> {
    const watch = await AccessWatch.start(directory, [...contents.files.keys(), ...historyOf(contents)]);
    return new Trail(directory, contents, sight, watch, setup);
  }

  /** Hears of each run in the checkout, also of those that are not asked what they read. */
  note({ command, files = {} }: DispatchedStep, observations: Observation[], isProbed: boolean): void {
    this.said.push(mentionInCommand(command), ...Object.entries(files).map((file) => mentionInFile(...file)));
    for (const seen of observations) if (seen.kind === 'listed') this.browsed.add(seen.path || '.');
    this.isProbed &&= isProbed;
  }

  /** The tracked files that commands have read, where the disk shows that. */
  async readSoFar(): Promise<Set<string> | undefined> {
    return this.sight === 'none' ? undefined : (await this.watch.accesses()).read;
  }

  /** `laid` are the files that the last step brought along. */
  async follow(laid: Record<string, string> = {}): Promise<Pick<Run, 'rewritten' | 'footprint'>> {
    const { read, changed, listed } = await this.watch.accesses();
    const suspects = this.sight === 'none' ? this.contents.files.keys() : [...changed, ...(this.setup?.changed ?? [])];
    const [rewritten, footprint] = await Promise.all([
      this.rewrittenAmong(new Set(suspects), laid),
      this.sight === 'all' ? this.footprintOf(read, listed) : undefined,
    ]);
    return { rewritten, footprint };
  }

  private async footprintOf(own: Set<string>, listed: Set<string>): Promise<Footprint> {
    const { source, files } = this.contents;
    const setup = this.setup?.footprint;
    const read = [...files].filter(([path]) => own.has(path) || setup?.read.has(path));
    const said = [...this.said, ...(await mentionsOf(source.mirror, read))];
    // A run is remembered for hours, so it keeps only the words that could name a file whose change is passed over.
    const words = new Set([...files.keys()].flatMap((path) => wordsOf(`${path} ${partsOfName(path).join(' ')}`)));
    return {
      history: setup?.history || historyOf(this.contents).some((path) => own.has(path)),
      read: new Set(read.map(([path]) => path)),
      listed,
      browsed: new Set(this.browsed),
      mentions: together(said, this.isProbed, (name) => words.has(name) || mayBeForReaders(name)),
      setup,
    };
  }

  private async rewrittenAmong(suspects: Set<string>, laid: Record<string, string>): Promise<string[]> {
    const paths: string[] = [];
    const queue = [...suspects].filter((path) => !Object.hasOwn(laid, path) && !isVendored(path)).values();
    const work = async (): Promise<void> => {
      for (const path of queue) {
        const entry = this.contents.files.get(path);
        if (!entry?.mode.startsWith('100') || entry.bytes > LARGEST_COMPARED_BYTES) continue;
        const bytes = await readBytesInside(this.directory, path);
        if (!bytes || !isBlob(bytes, entry)) paths.push(path);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    for (const [path, text] of Object.entries(laid)) {
      if (!(await readBytesInside(this.directory, path))?.equals(Buffer.from(text))) paths.push(path);
    }
    return paths.sort();
  }
}

/** Git reads `HEAD` whatever it is asked, and a library that only lists the files reads the index. */
const historyOf = ({ whole }: Contents): string[] =>
  gitFoldersOf(whole).flatMap((folder) => ['HEAD', 'index'].map((name) => `${folder}/${name}`));

function partsOfName(path: string): string[] {
  const { name, ext } = posix.parse(path);
  return [name, ext, ext.slice(1)];
}
