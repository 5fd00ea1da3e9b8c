import type { Dispatch, DispatchedStep } from '@countersign/contracts/run';
import { type Change, needsCheckout, type ReadyStep } from '@countersign/proof/brief';
import { changeOf, editsOf, withNamedFiles } from '@countersign/proof/describe-change';
import { ClaimFailed } from '@countersign/proof/inconclusive';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { UnreadableChange } from '@countersign/repo/git/blobs';
import { readChanges } from '@countersign/repo/git/changes';
import { withInnerChanges } from '@countersign/repo/git/inner-changes';
import { readEntries, type Tree, type TreeEntry } from '@countersign/repo/git/trees';
import { isWorthReading } from '@countersign/repo/paths/layout';
import { decodeText } from '@countersign/repo/text';
import { MiB } from '@countersign/sandbox/settings';
import { LRUCache } from 'lru-cache';
import { resolveTestPaths } from './runners/test-path';
import type { Source } from './workspace/mirrors';

/** A larger file is generated. */
const LARGEST_FILE_BYTES = MiB;
const MOST_CODE_BYTES = 128 * MiB;

/** By the id of its blob, or the digest of an LFS file. A base shares nearly all of its texts with the one before. */
const knownTexts = new LRUCache<string, string>({ maxSize: 32 * MiB, sizeCalculation: ({ length }) => length + 100 });
const keyOf = ({ id, large }: TreeEntry): string => large?.digest ?? id;

function blameClaim(error: unknown): never {
  throw error instanceof UnreadableChange ? new ClaimFailed(error.message, { cause: error }) : error;
}

/** Reads the smallest files first, so that in a huge repository only the largest are known by their names alone. */
async function readTexts(mirror: string, tree: Tree): Promise<Map<string, string>> {
  let room = MOST_CODE_BYTES;
  const files = [...tree]
    .filter(([path, { mode, bytes }]) => mode.startsWith('100') && bytes <= LARGEST_FILE_BYTES && isWorthReading(path))
    .sort(([, a], [, b]) => a.bytes - b.bytes)
    .filter(([, { bytes }]) => (room -= bytes) >= 0);
  const texts = new Map(files.map(([, entry]) => [keyOf(entry), knownTexts.get(keyOf(entry))]));
  const unknown = files.map(([, entry]) => entry).filter((entry) => texts.get(keyOf(entry)) === undefined);
  const contents = await readEntries(mirror, unknown);
  for (const [at, key] of unknown.map(keyOf).entries()) {
    texts.set(key, decodeText(contents[at] as Buffer));
    knownTexts.set(key, texts.get(key));
  }
  return new Map(files.map(([path, entry]) => [path, texts.get(keyOf(entry)) as string]));
}

/** The two commits that are compared, as plain data. */
export interface Commits {
  mirror: string;
  base: { commit: string; tree: Tree };
  claim: { commit: string; tree: Tree };
  checkout: Change['checkout'];
}

/** What makes a Change of them, as plain data. */
export interface Contents {
  edits: Change['edits'];
  texts: Map<string, string>;
}

/** A recheck compares nothing, so its commit stands as its own base. */
export function listCommits({ mirror, base, head, whole, checkout }: Source, recheck = false): Commits {
  const list = (commit: string): Commits['base'] => ({ commit, tree: whole(commit).files });
  return { mirror, base: list(recheck ? head : base), claim: list(head), checkout };
}

/** `files` are for the gates. What others wrote in a submodule is not theirs to read, but a scope covers its paths. */
export async function readContents({ mirror, base, claim }: Commits): Promise<Contents & { files: ChangedFile[] }> {
  const [own, texts] = await Promise.all([
    base.commit === claim.commit ? [] : readChanges(mirror, base.commit, claim.commit).catch(blameClaim),
    readTexts(mirror, base.tree),
  ]);
  const all = await withInnerChanges(own, mirror, base.tree, claim.tree);
  // A submodule's own path is no file that a version could take from either side.
  const real = all.filter(({ path }) => base.tree.has(path) || claim.tree.has(path));
  const edits = await editsOf(real.length > 0 ? real : all, base.tree, claim.tree);
  const files = all.map((file) => (edits.get(file.path)?.inSubmodule ? { ...file, before: '', after: '' } : file));
  return { files, texts, edits };
}

/** The source's head as a change that changes nothing. */
export async function readUnchanged(source: Source): Promise<Change> {
  const commits = listCommits(source, true);
  return changeOf(new Map(), commits, await readTexts(commits.mirror, commits.base.tree));
}

/** Turns the paths of a test step into a command, given the files that it will run among. */
async function withCommand(step: DispatchedStep, change: Change | undefined): Promise<ReadyStep> {
  if (step.type !== 'test') return step;
  const layouts = change && needsCheckout(step) ? [change.base.layout, change.claim.layout] : [];
  const own = new Map(Object.entries(step.files ?? {}));
  const files = [...new Set([...own.keys(), ...layouts.flatMap((layout) => [...layout.files])])];
  const read = async (path: string): Promise<string> =>
    own.get(path) ?? layouts.find((layout) => layout.files.has(path))?.textOf(path) ?? '';
  return { ...step, ...(await resolveTestPaths(step.command, { files, read })) };
}

/** The steps with their commands, and with the files that those, and all that runs before them, name. */
export async function readySteps({ steps: given, repository }: Dispatch, change?: Change): Promise<ReadyStep[]> {
  const steps: ReadyStep[] = [];
  for (const step of given) {
    const timeout = step.timeout ?? (needsCheckout(step) ? repository?.timeout : undefined);
    steps.push(await withCommand({ ...step, timeout }, change));
  }
  return change ? withNamedFiles(steps, change, repository?.setup) : steps;
}
