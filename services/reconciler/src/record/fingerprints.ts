import { constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';

const HEX_DIGITS = 8;
/** Each slot also holds the lap of the ring that it was written in, counted from 1, so that an old one is not misread. */
const SLOT_BYTES = 1 + HEX_DIGITS / 2;
const SLOTS = 2 ** 23;

const slotOf = (position: number, hash: string): string =>
  ((Math.floor(position / SLOTS) % 255) + 1).toString(16).padStart(2, '0') + hash.slice(0, HEX_DIGITS);

/**
 * The start of the hash of each of the last eight million events, in a ring of 40 MiB. A checkpoint proves that the log
 * was changed; these only say where, so they need no signature. Replicas write the same bytes to the same places.
 */
export class Fingerprints {
  constructor(private readonly path: string) {}

  /** `hashes` are those of the events that follow the position `after`. */
  save(after: number, hashes: string[]): Promise<void> {
    const bytes = Buffer.from(hashes.map((hash, index) => slotOf(after + 1 + index, hash)).join(''), 'hex');
    const offset = ((after + 1) % SLOTS) * SLOT_BYTES;
    const fitting = Math.min(bytes.length, SLOTS * SLOT_BYTES - offset);
    return this.withFile(async (file) => {
      await file.write(bytes, 0, fitting, offset);
      if (fitting < bytes.length) await file.write(bytes, fitting, bytes.length - fitting, 0);
      await file.datasync();
    });
  }

  /** Undefined when the position's fingerprint is not held. */
  matches(position: number, hash: string): Promise<boolean | undefined> {
    return this.withFile(async (file) => {
      const { buffer } = await file.read(Buffer.alloc(SLOT_BYTES), 0, SLOT_BYTES, (position % SLOTS) * SLOT_BYTES);
      const [held, given] = [buffer.toString('hex'), slotOf(position, hash)];
      return held.slice(0, 2) === given.slice(0, 2) ? held === given : undefined;
    });
  }

  private async withFile<Result>(use: (file: FileHandle) => Promise<Result>): Promise<Result> {
    const file = await open(this.path, constants.O_RDWR | constants.O_CREAT, 0o600);
    return use(file).finally(() => file.close());
  }
}
