// Finds where a session's edits now are, and makes of them a base and a tree for each place.
import { type Edit, editsOf, fileOf, isAlongside, isAtWork, isOwed, type Ledger, sessionOf } from './ledger';
import { type Files, replay, type Trees, type Version } from './trees';

/** A work tree, or a branch that an agent may have left. */
export interface Site {
  root?: string;
  branch?: string;
  files: Files;
}

export interface Claim {
  site: Site;
  edits: Edit[];
  /** The site's files without the edits. */
  base: Files;
  /** The site's files, but for what other sessions are half way through. */
  tree: string;
}

export interface Plan {
  claims: Claim[];
  /** Edits that cancel each other out. */
  undone: Edit[];
  /** Edits that are nowhere as the agent left them. */
  lost: Edit[];
}

export const isDue = ({ edits }: Claim): boolean => edits.some(({ standing }) => standing === 'fresh');

export const isStillRejected = ({ edits }: Claim): boolean => edits.every(({ standing }) => standing === 'rejected');

/** `sites` are all of the repository's work trees and branches. */
export async function planClaims(
  trees: Trees,
  ledger: Ledger,
  key: string,
  sites: Site[],
  time: number,
): Promise<Plan> {
  const { roots, branches } = sessionOf(ledger, key);
  let left = editsOf(ledger, key).filter(isOwed);
  const others = halfWay(ledger, key, time);
  const near = [
    ...[...new Set([...roots, ...left.map(({ root }) => root)])].map((at) => sites.find(({ root }) => root === at)),
    ...branches.map((name) => sites.find(({ root, branch }) => root === undefined && branch === name)),
  ];
  const claims: Claim[] = [];
  const undone = new Set<Edit>();
  for (const site of near) {
    if (!site || left.length === 0) continue;
    const versions = new Map((await trees.diff(undefined, site.files.tree)).map(({ path, to }) => [path, to]));
    const without = await undo(
      trees,
      versions,
      others.filter(({ root }) => root === site.root),
    );
    const own = await undo(trees, new Map([...versions, ...without.versions]), left);
    for (const edit of own.found) if (!own.versions.has(edit.path)) undone.add(edit);
    const edits = left.filter((edit) => own.found.has(edit) && own.versions.has(edit.path));
    if (edits.length === 0) continue;

    const tree = await trees.put(site.files.tree, without.versions);
    const base = { tree: await trees.put(tree, own.versions), head: site.files.head };
    // An agent that copies its change to another place has not made a second one.
    const made = new Set(edits.map(changeOf));
    claims.push({ site, edits: left.filter((edit) => made.has(changeOf(edit))), base, tree });
    left = left.filter((edit) => !made.has(changeOf(edit)));
  }
  return { claims, undone: left.filter((edit) => undone.has(edit)), lost: left.filter((edit) => !undone.has(edit)) };
}

const changeOf = ({ path, from, to }: Edit): string => [path, from, to].join('\0');

/** The edits of other sessions that are still at work. One that has gone quiet in the same files was carried on from. */
function halfWay(ledger: Ledger, key: string, time: number): Edit[] {
  const own = new Set(editsOf(ledger, key).map(fileOf));
  const busy = Object.entries(ledger.sessions).flatMap(([otherKey, other]) => {
    const isCarriedOn = editsOf(ledger, otherKey).some((edit) => own.has(fileOf(edit)));
    const isBusy = isCarriedOn ? isAlongside(other, sessionOf(ledger, key), time) : isAtWork(other, time);
    return isBusy && otherKey !== key ? [otherKey] : [];
  });
  return ledger.edits.filter((edit) => isOwed(edit) && !edit.isFaint && edit.by.some((by) => busy.includes(by)));
}

/** Takes out, newest first, each edit that the files hold in full. `versions` has only the files that then differ. */
async function undo(
  trees: Trees,
  files: Map<string, Version>,
  edits: Edit[],
): Promise<{ found: Set<Edit>; versions: Map<string, Version> }> {
  const found = new Set<Edit>();
  const versions = new Map<string, Version>();
  for (const edit of edits.toReversed()) {
    const { path, from, to } = edit;
    const now = versions.get(path) ?? files.get(path) ?? '';
    const before = await replay(trees, to, from, now);
    if (before === undefined || before === now || (await replay(trees, from, to, before)) !== now) continue;
    found.add(edit);
    if (before === (files.get(path) ?? '')) versions.delete(path);
    else versions.set(path, before);
  }
  return { found, versions };
}
