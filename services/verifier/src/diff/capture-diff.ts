import type { Diff, FileDiff, HeldTest, Hunk } from '@countersign/contracts/diff';
import { excerpt } from '@countersign/contracts/excerpt';
import { holdsOn, type Remarked } from '@countersign/contracts/held-files';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { languageOf } from '@countersign/gates/languages/languages';
import { redact } from '@countersign/gates/redact';
import { lengthOf } from '@countersign/gates/unified-diff';
import type { HeldOutcome } from '@countersign/proof/tests/held-tests';
import type { ChangedFile } from '@countersign/repo/changed-file';
import type { TreeEntry } from '@countersign/repo/git/trees';
import { hiderOf } from '../steps/log';
import { LineComparer } from './compare-lines';
import { encodingChange } from './encoding';
import { testFinder } from './find-test';
import { FileHunks, hunksWithin, isChanged, roomFor } from './hunks';

type Entries = ReadonlyMap<string, Pick<TreeEntry, 'mode' | 'bytes'>>;

/** The change, as the judgement read it. */
export interface Captured {
  files: ChangedFile[];
  base: Entries;
  claim: Entries;
  heldTests: HeldOutcome[];
}

/** What a diff may hold. */
export interface Bounds {
  /** As JSON. */
  bytes: number;
  /** Words that are redacted although no rule may know them. */
  secrets: string[];
}

const KiB = 1024;
const MOST_FILES = 1000;
const MOST_TESTS = 20;
const MESSAGE_BYTES = 4 * KiB;
/** A longer test is left to its file's diff. */
const LARGEST_TEST_BYTES = 32 * KiB;
/** These bound the time that a diff adds to a verdict. Each character costs one, and each line `LINE_COST` more. */
const MOST_FILE_COST = 4_000_000;
const MOST_COST = 8_000_000;
const LINE_COST = 40;
/** What a file takes in the list, besides its paths and its hunks. */
const ENTRY_BYTES = 200;

/** A NUL in a source file must not hide it from a reviewer. */
const isBinary = (path: string, text: string): boolean => text.includes('\0') && !languageOf(path, text);

const countOf = (hunks: Hunk[], isCounted: (line: string) => boolean): number =>
  hunks.reduce((sum, { lines }) => sum + lines.filter(isCounted).length, 0);

function costOf({ before, after }: ChangedFile): number {
  let cost = before.length + after.length;
  for (const text of [before, after])
    for (let at = text.indexOf('\n'); at >= 0 && cost <= MOST_FILE_COST; at = text.indexOf('\n', at + 1))
      cost += LINE_COST;
  return cost;
}

/** Takes each item in turn for which there is still room. */
function within<Item>(items: Item[], limit: number, sizeOf: (item: Item) => number): Item[] {
  let room = limit;
  return items.filter((item) => {
    const size = sizeOf(item);
    return size <= room && (room -= size) >= 0;
  });
}

/**
 * The diff that is stored with a run. The room goes first to the held tests, then to the
 * files that the result is about, and then to the smallest, so that a generated file crowds out nothing.
 */
export function captureDiff(captured: Captured, result: Remarked, { bytes, secrets }: Bounds): Diff {
  const noted = new Map<string, Set<number>>();
  for (const { path, line } of [...result.findings, ...(result.evidence?.gaps ?? [])])
    noted.set(path, (noted.get(path) ?? new Set<number>()).add(line));
  const held = new Set(captured.files.filter((file) => holdsOn(file, result.disclosures).length > 0));
  const rank = (file: ChangedFile): number => (held.has(file) ? 0 : noted.has(file.path) ? 1 : 2);
  const ranked = captured.files.toSorted((a, b) => rank(a) - rank(b) || lengthOf(a) - lengthOf(b));
  const entryBytes = ({ path, old_path }: ChangedFile): number => jsonBytes([path, old_path]) + ENTRY_BYTES;
  const listed = within(ranked.slice(0, MOST_FILES), bytes / 3, entryBytes);

  const isText = ({ path, before, after }: ChangedFile): boolean => !isBinary(path, before) && !isBinary(path, after);
  const readable = listed.filter((file) => costOf(file) <= MOST_FILE_COST && isText(file));
  const [comparer, hide] = [new LineComparer(), hiderOf(secrets)];
  const read = new Map(within(readable, MOST_COST, costOf).map((file) => [file, new FileHunks(file, comparer, hide)]));

  const tests = within(testsOf(captured, read), bytes / 3, jsonBytes);
  let room = bytes - jsonBytes(tests) - listed.reduce((sum, file) => sum + entryBytes(file), ENTRY_BYTES);
  const whole = listed.map((file) => read.get(file)?.all(noted.get(file.path) ?? new Set()));
  const sizes = whole.map((each) => roomFor(each?.hunks ?? []));
  let wanted = sizes.reduce((sum, size) => sum + size, 0);

  const files = listed.map((file, at): FileDiff => {
    const { path, old_path, status } = file;
    const { hunks: all = [], inPart } = whole[at] ?? {};
    const [old, now] = [captured.base.get(old_path ?? path), captured.claim.get(path)];
    wanted -= sizes[at] ?? 0;
    // However much one file matters, it leaves half of the room to those that follow.
    const hunks = hunksWithin(all, Math.max(room / 2, room - wanted));
    room -= roomFor(hunks);
    return {
      path,
      old_path,
      status,
      old_mode: old?.mode,
      new_mode: now?.mode,
      unread: read.has(file) ? undefined : isText(file) ? 'too_large' : 'binary',
      encoding: read.has(file) ? encodingChange(file, old?.bytes, now?.bytes) : undefined,
      added: countOf(all, (line) => line.startsWith('+')),
      removed: countOf(all, (line) => line.startsWith('-')),
      hunks,
      lines_left_out: countOf(all, isChanged) - countOf(hunks, isChanged) || undefined,
      lines_in_part: inPart || undefined,
    };
  });
  return {
    files: files.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)),
    files_left_out: captured.files.length - files.length,
    tests,
    tests_left_out: captured.heldTests.length - tests.length,
  };
}

function testsOf({ heldTests, base }: Captured, read: Map<ChangedFile, FileHunks>): HeldTest[] {
  if (heldTests.length === 0) return [];
  const find = testFinder([...read.keys()], (path) => base.has(path));
  return heldTests.slice(0, MOST_TESTS).map((test) => {
    const { unit, name, message, ...outcome } = test;
    const found = find(test);
    const hunk = found && read.get(found.file)?.between(found.old, found.now);
    const source = hunk && { ...hunk, path: found.file.path, old_path: found.file.old_path ?? found.file.path };
    return {
      ...outcome,
      message: excerpt(redact(message), MESSAGE_BYTES),
      source: source && jsonBytes(source) <= LARGEST_TEST_BYTES ? source : undefined,
    };
  });
}
