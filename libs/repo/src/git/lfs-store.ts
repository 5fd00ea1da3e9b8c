import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Pointer } from './lfs-pointers';
import type { Mirror } from './mirror';

/** The LFS files of one mirror. Each has been checked against its pointer. Add one at a time. */
export class LfsStore {
  constructor(private readonly mirror: Mirror) {}

  fileOf({ oid }: Pointer): string {
    return join(this.mirror.directory, 'lfs', oid);
  }

  async lacking(pointers: Pointer[]): Promise<Pointer[]> {
    const distinct = [...new Map(pointers.map((pointer) => [`${pointer.oid} ${pointer.size}`, pointer])).values()];
    const present = await Promise.all(distinct.map((pointer) => fits(this.fileOf(pointer), pointer)));
    return distinct.filter((_, at) => !present[at]);
  }

  /** Keeps the content if it is what the pointer says, and reads no more of it than that. */
  async add(pointer: Pointer, content: AsyncIterable<Uint8Array>): Promise<void> {
    const [file, digest] = [this.fileOf(pointer), createHash('sha256')];
    let bytes = 0;
    async function* measured(): AsyncIterable<Uint8Array> {
      for await (const chunk of content) {
        bytes += chunk.length;
        if (bytes > pointer.size) return;
        digest.update(chunk);
        yield chunk;
      }
    }
    await mkdir(dirname(file), { recursive: true });
    try {
      await writeFile(`${file}.new`, measured());
      if (bytes === pointer.size && digest.digest('hex') === pointer.oid) await rename(`${file}.new`, file);
    } finally {
      await rm(`${file}.new`, { force: true });
    }
  }

  /** `folder` is where git-lfs keeps the objects of a repository on this machine. */
  async copyFrom(folder: string, pointers: Pointer[], signal: AbortSignal): Promise<void> {
    for (const pointer of pointers) {
      const { oid } = pointer;
      const file = join(folder, oid.slice(0, 2), oid.slice(2, 4), oid);
      if (await fits(file, pointer)) await this.add(pointer, createReadStream(file, { signal }));
    }
  }
}

async function fits(file: string, { size }: Pointer): Promise<boolean> {
  const found = await stat(file).catch(() => undefined);
  return found?.isFile() === true && found.size === size;
}
