import { join } from 'node:path/posix';
import type { Fence } from '@countersign/contracts/run';
import type { AbsentPart, CheckoutFacts } from '@countersign/proof/brief';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { type History, shallowEnds } from '@countersign/repo/git/history';
import { excludedBy } from '@countersign/repo/git/lfs-pointers';
import { hasWorkTree } from '@countersign/repo/git/local-repository';
import { type CommitContents, readCommit } from '@countersign/repo/git/read-commit';
import type { Tree } from '@countersign/repo/git/trees';
import type { Shelf } from '@countersign/sandbox/disk/folder-cache';
import type { LRUCache } from 'lru-cache';
import type { Bundles } from './bundles';
import { counterpartOf, newAddresses } from './new-addresses';
import { showHistory } from './history-packs';
import { fetchLargeFiles } from './large-files';
import type { OpenMirror } from './mirror-cache';
import type { Submodules } from './submodules';
import { addressesFor, copiesIn, FENCED_OFF, inside, type Whereabouts, whereaboutsOf } from './whereabouts';
import { type Part, TOO_LARGE, UnfitCommit, type WholeCommit, wholeOf } from './whole-commit';

/** What all the assemblies of a worker share. */
export interface Stores {
  submodules: Submodules;
  histories: Shelf;
  /** By tree. */
  contents: LRUCache<string, CommitContents>;
  diskBytes: number;
}

/** A commit that has been fetched, and its place in the checkout. */
interface Found {
  path: string;
  commit: string;
  opened: OpenMirror;
  history: History;
  whereabouts(): Promise<Whereabouts>;
}

interface Node {
  part: Part;
  contents: CommitContents;
  /** By their paths in this repository. */
  submodules: Map<string, Node>;
}

/** The base's own version of a repository, which alone says where things are fetched from. A new one has none. */
type Precedent = Pick<Node, 'contents' | 'submodules'> | undefined;

const MOST_SUBMODULES = 1000;

const SKIPPED = 'is a submodule that .gitmodules leaves out.';
const UNDECLARED = 'is a submodule for which .gitmodules has no address.';
const UNAPPROVED =
  'is a submodule whose address the base does not have, and a verifier fetches from no other. Merge the change to .gitmodules first.';
const INITIALISE = 'Fetch it in the repository with: git submodule update --init --recursive';
const PUSH =
  'Push that commit there, or give the verifier access. If no step needs it, set `update = none` for it in .gitmodules.';

const partsOf = ({ part, submodules }: Node): Part[] => [part, ...[...submodules.values()].flatMap(partsOf)];

/** Gathers the submodules, LFS files and history of a base, and then of a claim on it. */
export class Assembly {
  readonly absent: AbsentPart[] = [];
  readonly holds: CheckoutFacts['holds'] = [];
  private base?: Node;

  constructor(
    private readonly stores: Stores,
    private readonly top: { url: string; fence?: Fence; opened: OpenMirror; history: History; bundles?: Bundles },
    private readonly keep: (release: () => Promise<void>) => void,
    private readonly signal: AbortSignal,
  ) {}

  /** The first commit that it is given is the base. */
  async gather(commit: string): Promise<WholeCommit> {
    const { url, opened, history } = this.top;
    let known: Promise<Whereabouts> | undefined;
    const whereabouts = (): Promise<Whereabouts> => (known ??= whereaboutsOf(url, opened.local));
    const node = await this.node({ path: '', commit, opened, history, whereabouts }, this.base);
    this.base ??= node;
    return wholeOf(partsOf(node));
  }

  private async node(found: Found, onBase: Precedent): Promise<Node> {
    const { path, commit, history } = found;
    const { mirror } = found.opened;
    const tree = await mirror.treeOf(commit);
    const contents = this.stores.contents.get(tree) ?? (await readCommit(mirror.directory, commit));
    this.stores.contents.set(tree, contents);
    if (Math.max(contents.gitlinks.size, contents.declarations.length) > MOST_SUBMODULES)
      throw new UnfitCommit(`has over ${MOST_SUBMODULES} submodules`);
    const precedent = this.base ? onBase : { contents, submodules: new Map<string, Node>() };
    this.holds.push(...newAddresses(path, precedent?.contents, contents));

    const large = await this.largeFiles(found, contents, precedent);
    const own = large.size > 0 ? new Map([...contents.files, ...large]) : contents.files;
    const files: Tree = path
      ? new Map([...own].map(([file, entry]) => [`${path}/${file}`, { ...entry, repository: mirror.directory }]))
      : own;
    const shown = showHistory(this.stores.histories, mirror, history, this.keep);
    const shallow = await shallowEnds(mirror, commit);
    const part = { path, commit, tree, mirror, history, shallow, ...shown, files, large: [...large.keys()] };

    const submodules = new Map<string, Node>();
    for (const [at, id] of contents.gitlinks) {
      const isSame = this.base && precedent?.contents.gitlinks.get(at) === id;
      const node = isSame ? precedent?.submodules.get(at) : await this.submodule(found, at, contents, precedent);
      if (node) submodules.set(at, node);
    }
    return { part, contents, submodules };
  }

  private async largeFiles(found: Found, { files, pointers }: CommitContents, precedent: Precedent): Promise<Tree> {
    if (pointers.size === 0) return new Map();
    const config = precedent?.contents.lfsConfig ?? new Map<string, string>();
    const isExcluded = excludedBy(config);
    const wanted = [...pointers].filter(([path]) => !isExcluded(path));
    const reason = 'is only a Git LFS pointer here, since .lfsconfig excludes it.';
    for (const path of [...pointers.keys()].filter(isExcluded))
      this.absent.push({ path: join(found.path, path), why: 'skipped', reason });
    if (wanted.reduce((sum, [, { size }]) => sum + size, 0) > this.stores.diskBytes) throw new UnfitCommit(TOO_LARGE);

    const store = await fetchLargeFiles(found.opened, {
      pointers: new Map(wanted.map(([path, pointer]) => [join(found.path, path), pointer])),
      whereabouts: await found.whereabouts(),
      url: config.get('lfs.url'),
      fence: this.top.fence,
      bundles: this.top.bundles,
    });
    return new Map(
      wanted.map(([path, pointer]) => {
        const { mode = '', id = '' } = files.get(path) ?? {};
        return [path, { mode, id, bytes: pointer.size, large: { digest: pointer.oid, file: store.fileOf(pointer) } }];
      }),
    );
  }

  /** Undefined for one that the checkout goes without. */
  private async submodule(
    parent: Found,
    at: string,
    contents: CommitContents,
    precedent: Precedent,
  ): Promise<Node | undefined> {
    const [path, commit] = [join(parent.path, at), contents.gitlinks.get(at) as string];
    const declared = contents.declarations.find((each) => each.path === at);
    const trusted = counterpartOf(precedent?.contents, declared ?? { path: at });
    const above = await parent.whereabouts();
    const { local } = this.top.opened;
    const inTop = parent.path && local ? await copiesIn([local.gitFolder], { path }) : [];
    const copies = [...new Set([...(await copiesIn(above.copies, declared ?? { path: at })), ...inTop])];
    const leaveOut = (why: AbsentPart['why'], reason: string): undefined =>
      void this.absent.push({ path, why, reason });

    if (copies.length === 0 && trusted?.isSkipped) {
      // With the submodule on the claim alone, any bump would turn the tests that need it green.
      if (this.base) this.holds.push({ path, reason: `The change to ${path} was not run. It ${SKIPPED}` });
      return leaveOut('skipped', SKIPPED);
    }
    const isUninitialised = !this.base && copies.length === 0;
    if (isUninitialised && !trusted?.url) return leaveOut('skipped', UNDECLARED);
    // What the person's own folder does without, their tests are unlikely to need.
    const isOptional = isUninitialised && local !== undefined && (await hasWorkTree(local));

    const named = await addressesFor(above.addresses, trusted?.url);
    const whereabouts = { copies, addresses: await inside(this.top.fence, named) };
    const wanted = { commit, whereabouts, isOptional, bundles: this.top.bundles };
    const fetched = await this.stores.submodules.fetch(wanted, this.keep, this.signal);
    if (typeof fetched !== 'string') {
      const found = { path, commit, ...fetched, whereabouts: async () => whereabouts };
      return this.node(found, precedent?.submodules.get(trusted?.path ?? at));
    }
    if (this.base && (!trusted?.url || trusted.url !== declared?.url)) return leaveOut('unapproved', UNAPPROVED);
    const isFencedOff = named.length > 0 && whereabouts.addresses.length === 0;
    const advice = isFencedOff ? FENCED_OFF : this.base || !local ? PUSH : INITIALISE;
    const reason = `is a submodule whose commit ${commit} could not be fetched (${fetched}). ${advice}`;
    if (isOptional) return leaveOut('unfetched', reason);
    throw new Inconclusive(`${path} ${reason}`);
  }
}
