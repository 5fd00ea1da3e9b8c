import { posix } from 'node:path';

/** How two trees differ at one path. */
export interface Difference {
  path: string;
  /** `text`: only in its bytes. `presence`: one tree lacks it. `type`: in its mode, in being empty, or it is a link. */
  kind: 'text' | 'presence' | 'type';
  /** The innermost folder around it that both trees have. */
  folder: string;
}

type Files = ReadonlyMap<string, { mode: string; id: string; bytes: number }>;

export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set(['.']);
  for (const path of paths)
    for (let at = posix.dirname(path); !folders.has(at); at = posix.dirname(at)) folders.add(at);
  return folders;
}

export function sharedFolder(path: string, sides: ReadonlySet<string>[]): string {
  let folder = posix.dirname(path);
  while (!sides.every((folders) => folders.has(folder))) folder = posix.dirname(folder);
  return folder;
}

/** Whether the two entries of a path differ in more than a program must read them to learn, their sizes aside. */
export const isRetyped = (one: { mode: string; bytes?: number }, other: { mode: string; bytes?: number }): boolean =>
  one.mode !== other.mode || !one.mode.startsWith('100') || (one.bytes === 0) !== (other.bytes === 0);

export function differences(one: Files, other: Files): Difference[] {
  let sides: Set<string>[] | undefined;
  const found: Difference[] = [];
  for (const path of [...one.keys(), ...[...other.keys()].filter((each) => !one.has(each))]) {
    const [a, b] = [one.get(path), other.get(path)];
    if (!a || !b) {
      sides ??= [foldersOf(one.keys()), foldersOf(other.keys())];
      found.push({ path, kind: 'presence', folder: sharedFolder(path, sides) });
    } else if (a.id !== b.id || a.mode !== b.mode) {
      found.push({ path, kind: isRetyped(a, b) ? 'type' : 'text', folder: posix.dirname(path) });
    }
  }
  return found;
}
