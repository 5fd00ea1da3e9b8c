import { Client } from '@countersign/client/client';
import { GENESIS_HASH, hashOf, type Head } from '@countersign/audit/chain';
import type { Checkpoint, Loss, Restore } from '@countersign/contracts/record';
import { Injectable } from '@nestjs/common';
import { CheckpointStore } from './checkpoint-store';

export const GENESIS: Head = { position: 0, hash: GENESIS_HASH };

/** Holds the log that tasks serves now against the one that was signed. */
@Injectable()
export class SignedLog {
  constructor(
    private readonly tasks: Client,
    private readonly store: CheckpointStore,
  ) {}

  /** The hash of the text that stands at a position, and the position at which the log ends. */
  async at(position: number): Promise<{ hash: string; head: number }> {
    const { text, head } = await this.tasks.call('read_log', { after: Math.max(position - 1, 0), limit: 1 });
    return { hash: position === 0 ? GENESIS_HASH : hashOf(text), head };
  }

  /** The first position after `good` that differs from what was signed, given that `bad` does or is unsigned. */
  async locate(good: number, bad: number): Promise<number | undefined> {
    while (bad - good > 1) {
      const middle = Math.floor((good + bad) / 2);
      const matches = await this.store.fingerprints.matches(middle, (await this.at(middle)).hash);
      if (matches === undefined) return undefined;
      [good, bad] = matches ? [middle, bad] : [good, middle];
    }
    return bad;
  }

  /** For a log that lacks the latest checkpoint's event: what is gone, and the last checkpoint that still holds. */
  async loss(checkpoints: Checkpoint[], latest: Checkpoint): Promise<{ missing: Loss; holds: Head }> {
    let [holds, bad] = [GENESIS, latest.position];
    for (const checkpoint of checkpoints.toReversed()) {
      if ((await this.at(checkpoint.position)).hash === checkpoint.hash) {
        holds = checkpoint;
        break;
      }
      bad = checkpoint.position;
    }
    const lost_from = (await this.locate(holds.position, bad)) ?? holds.position + 1;
    return { missing: { lost_from, lost_to: latest.position, checkpoint_hash: latest.hash }, holds };
  }

  /** An acknowledgement counts only for the checkpoint that it names, and only if it admits to all that is gone. */
  async acknowledgement({ lost_from, lost_to, checkpoint_hash }: Loss, head: number): Promise<Restore | undefined> {
    const after = Math.min(lost_from - 1, head);
    const { events } = await this.tasks.call('list_events', { type: 'restore.acknowledged', after });
    for (const { type, sequence, data } of events) {
      if (type === 'restore.acknowledged' && data.checkpoint_hash === checkpoint_hash && data.lost_from <= lost_from)
        return { lost_from: data.lost_from, lost_to, checkpoint_hash, position: Number(sequence) };
    }
    return undefined;
  }
}
