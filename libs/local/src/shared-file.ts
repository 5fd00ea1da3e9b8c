import { randomUUID } from 'node:crypto';
import { link, readFile, rename, rm, writeFile } from 'node:fs/promises';

// Files in a folder that several replicas may share.

const unless =
  (code: string) =>
  (error: NodeJS.ErrnoException): undefined => {
    if (error.code !== code) throw error;
    return undefined;
  };

export const readIfThere = (path: string): Promise<string | undefined> =>
  readFile(path, 'utf8').catch(unless('ENOENT'));

async function place(path: string, text: string, move: (draft: string) => Promise<unknown>): Promise<void> {
  const draft = `${path}.${randomUUID()}.draft`;
  try {
    await writeFile(draft, text, { mode: 0o600, flush: true });
    await move(draft);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Neither a crash nor another replica ever sees half of the file. */
export const replaceFile = (path: string, text: string): Promise<void> =>
  place(path, text, (draft) => rename(draft, path));

/** Likewise, but a file that is there stays: of two replicas, the first wins. */
export const createFile = (path: string, text: string): Promise<void> =>
  place(path, text, (draft) => link(draft, path).catch(unless('EEXIST')));

/** What the file holds, once it has been created if need be. All replicas get the same. */
export async function keepFile(path: string, generate: () => string): Promise<string> {
  if ((await readIfThere(path)) === undefined) await createFile(path, generate());
  return readFile(path, 'utf8');
}
