import { hash } from 'node:crypto';
import type { Change } from '../brief';

/**
 * A change to a checkout. A path is one file; with `from` it becomes what that commit has there, and is removed
 * when that commit has nothing. The last overlay of a path wins.
 */
export type Overlay = { path: string; from: string } | { path: string; text: string };

/** Files to run a step on. Versions that have the same files have the same key, and share their runs. */
export interface Version {
  key: string;
  /** What it is, for whoever watches the runs. */
  title: string;
  commit: string;
  overlays: Overlay[];
  /** It is the claim as it is. */
  isClaim: boolean;
}

export type Side = 'base' | 'claim';

/** What a changed path holds in a version. */
export type Content = Side | { text: string };

/** The version in which each changed path holds what `contentOf` says, as a checkout of `start`. */
export function compose(change: Change, title: string, start: Side, contentOf: (path: string) => Content): Version {
  const contents = [...change.edits].map(([path, { before, after }]): [string, Content] => {
    const content = contentOf(path);
    if (typeof content === 'string') return [path, content];
    return [path, content.text === after ? 'claim' : content.text === before ? 'base' : content];
  });
  const side = (['claim', 'base'] as const).find((each) => contents.every(([, content]) => content === each));
  const { commit } = change[side ?? start];
  const overlays = contents
    .filter(([, content]) => content !== (side ?? start))
    .map(([path, content]) =>
      typeof content === 'string' ? { path, from: change[content].commit } : { path, ...content },
    );
  const key = overlays.length > 0 ? hash('sha256', JSON.stringify(contents)) : commit;
  return { key, title: side ? `the ${side}` : title, commit, overlays, isClaim: side === 'claim' };
}

export const whole = (change: Change, side: Side): Version => compose(change, '', side, () => side);

/** Whose text a changed path holds in a version. Undefined for one that is mixed from both. */
export function sideOfPath({ claim }: Change, { commit, overlays }: Version, path: string): Side | undefined {
  const laid = overlays.findLast((overlay) => overlay.path === path) ?? { from: commit };
  return 'from' in laid ? (laid.from === claim.commit ? 'claim' : 'base') : undefined;
}
