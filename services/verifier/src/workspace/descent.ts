import type { Source } from './mirrors';

/** Whether `base` is that commit or comes after it. Git fails for a commit that the mirror lacks, and no ancestor is one. */
export async function descendsFrom(source: Source, base: string, commit: string): Promise<boolean> {
  const mirror = source.whole(base).parts[0]?.mirror;
  return commit === base || (await mirror?.mergeBase(commit, base).catch(() => undefined)) === commit;
}
