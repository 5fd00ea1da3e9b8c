// Finds where a session's edits now are, and makes of them a base and a tree for each place.
import { type Edit, editsOf, fileOf, isAlongside, isAtWork, isOwed, type Ledger, sessionOf } from './ledger';
import { type Files, replay, type Trees, type Version } from './trees';

/** A work tree and the branch that it has checked out, or else a branch that an agent may have left. */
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
  /** Work that has a task, and that is now only on a branch which the session did not touch in this turn. */
  left: { branch: string; edits: Edit[] }[];
  /** Edits that are nowhere as the agent left them. */
  lost: Edit[];
}

/** Rejected edits that may be another session's are closed at the next stop, so that they follow no bystander about. */
export const isDue = ({ edits }: Claim): boolean =>
  edits.some(({ standing, isInherited }) => standing === 'fresh' || (standing === 'rejected' && isInherited));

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
  let sought = editsOf(ledger, key).filter(isOwed);
  const others = halfWay(ledger, key, time);
  const near = [
    ...[...new Set([...roots, ...sought.map(({ root }) => root)])].map((at) => sites.find(({ root }) => root === at)),
    ...branches.map((name) => sites.find(({ root, branch }) => root === undefined && branch === name)),
  ];
  const claims: Claim[] = [];
  const undone = new Set<Edit>();
  for (const site of near) {
    if (!site || sought.length === 0) continue;
    const versions = await versionsAt(trees, site);
    const without = await undo(
      trees,
      versions,
      others.filter(({ root }) => root === site.root),
    );
    const own = await undo(trees, new Map([...versions, ...without.versions]), sought);
    for (const edit of own.found) if (!own.versions.has(edit.path)) undone.add(edit);
    const edits = sought.filter((edit) => own.found.has(edit) && own.versions.has(edit.path));
    if (edits.length === 0) continue;

    const tree = await trees.put(site.files.tree, without.versions);
    const base = { tree: await trees.put(tree, own.versions), head: site.files.head };
    // An agent that copies its change to another place has not made a second one.
    const made = new Set(edits.map(changeOf));
    claims.push({ site, edits: sought.filter((edit) => made.has(changeOf(edit))), base, tree });
    sought = sought.filter((edit) => !made.has(changeOf(edit)));
  }
  const missing = sought.filter((edit) => !undone.has(edit));
  return { claims, undone: sought.filter((edit) => undone.has(edit)), ...(await seekElsewhere(trees, sites, missing)) };
}

/** The branches that no work tree has checked out. */
export function shelvedAmong(sites: Site[]): (Site & { branch: string })[] {
  const inUse = new Set(sites.flatMap(({ root, branch }) => (root === undefined ? [] : branch)));
  return sites.flatMap(({ branch, files }) => (branch === undefined || inUse.has(branch) ? [] : { branch, files }));
}

/** Reading every branch is slow, so it is done only where a task would otherwise be cancelled. */
async function seekElsewhere(trees: Trees, sites: Site[], edits: Edit[]): Promise<Pick<Plan, 'left' | 'lost'>> {
  const left: Plan['left'] = [];
  let lost = edits;
  for (const site of shelvedAmong(sites)) {
    if (!lost.some(({ task }) => task)) break;
    const { found } = await undo(trees, await versionsAt(trees, site), lost);
    if (![...found].some(({ task }) => task)) continue;
    left.push({ branch: site.branch, edits: lost.filter((edit) => found.has(edit)) });
    lost = lost.filter((edit) => !found.has(edit));
  }
  return { left, lost };
}

const versionsAt = async (trees: Trees, { files }: Site): Promise<Map<string, Version>> =>
  new Map((await trees.diff(undefined, files.tree)).map(({ path, to }) => [path, to]));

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
