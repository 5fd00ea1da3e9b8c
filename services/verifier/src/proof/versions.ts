import { posix } from 'node:path';
import { pathMatcher } from '@countersign/repo/paths/glob';
import type { Overlay } from '../workspace/overlays';
import type { ClaimedChange } from './claimed-change';
import { mixFor } from './ownership/mixed-files';
import { isHarness, isInertData, isTestFile } from './ownership/owned-paths';

/** The overlays that make further versions of the repository out of the base and the claim. */
export interface Versions {
  /** On the claim: the base's tests, harness and protected files. */
  guarded: Overlay[];
  /** The paths among those that the contract protects, but for new tests. */
  protectedEdits: string[];
  /** The paths among those that could be the product's as well. */
  doubtful: string[];
  /** On the base: the claim's tests and harness. */
  reversed: Overlay[];
  /** All that `guarded` undoes is the adding of tests. */
  onlyAddsTests: boolean;
  /** Whether a path of the base belongs to the assigner. */
  isOwned(path: string): boolean;
}

const LINK = '120000';

/** `named` holds further paths that belong to the assigner, and `commands` are those of the steps. */
export function planVersions(change: ClaimedChange, named: ReadonlySet<string>, commands: string[]): Versions {
  const { source, base, head, uses } = change;
  const { protect } = source.repository;
  const isProtected = protect.length > 0 ? pathMatcher(protect) : (): boolean => false;
  const isReserved = (path: string): boolean => isHarness(path) || named.has(path) || isProtected(path);
  const isOwned = (path: string): boolean =>
    isReserved(path) || uses.get(path) === 'helper' || (isTestFile(path) && uses.get(path) !== 'product');
  const doubtful = [...change.touched].filter((path) => uses.has(path) && isOwned(path) && !isReserved(path));
  const isNewTest = (path: string): boolean => !base.has(path) && isTestFile(path) && !isHarness(path);
  const protectedEdits = [...change.touched].filter((path) => isProtected(path) && !isNewTest(path));
  const guarded: Overlay[] = [];
  const reversed: Overlay[] = [];

  for (const path of change.touched) {
    // A link in the place of a manifest would bring in settings from any file.
    const isDisguised = head.get(path)?.mode === LINK && mixFor(path) !== undefined;
    if (!isOwned(path) && !isDisguised) continue;
    const mayStay = !base.has(path) && isInertData(path) && !isProtected(path) && !isDisguised;
    if (!mayStay) guarded.push({ path, from: source.base });
    if (!doubtful.includes(path) || uses.get(path) === 'helper') reversed.push({ path, from: source.head });
  }
  let onlyAddsTests = guarded.every(({ path }) => isNewTest(path));

  for (const { path, old_path = path, status, before, after } of change.changes) {
    const mix = mixFor(path);
    if (!mix || isOwned(path) || head.get(path)?.mode === LINK) continue;
    if (status === 'deleted' && path.endsWith('.rs')) continue;
    // A new package of a workspace brings its own scripts, unless a step runs them by name.
    const isNewPackage = status === 'added' && path.endsWith('/package.json');
    if (isNewPackage && !commands.some((command) => command.includes(posix.dirname(path)))) continue;

    const text = mix(after, mixFor(old_path) === mix ? before : '');
    if (text === after) continue;
    onlyAddsTests = false;
    guarded.push({ path, text });
    if (base.has(old_path)) reversed.push({ path: old_path, text: mix(before, after) });
    else reversed.push({ path, from: source.head });
  }
  return { guarded, protectedEdits, doubtful, reversed, onlyAddsTests, isOwned };
}
