import { isNotFound } from '@countersign/messaging/not-found';

/** A stream that was just created is listed a moment before a node holds it. */
const GRACE_MS = 3000;

/**
 * A cluster can go on listing a stream that no node holds, until someone deletes it. nats-server 2.9.10 does so after a
 * full disk has cut one node's snapshot short.
 */
export class GhostStreams {
  private readonly missingSince = new Map<string, number>();

  /** `info` is the request for a listed stream's state. No answer, as during an election, shows nothing either way. */
  async isGhost(name: string, info: Promise<unknown>, now = performance.now()): Promise<boolean> {
    try {
      await info;
      this.missingSince.delete(name);
      return false;
    } catch (error) {
      if (!isNotFound(error)) return false;
      const since = this.missingSince.get(name) ?? now;
      this.missingSince.set(name, since);
      return now - since >= GRACE_MS && this.missingSince.delete(name);
    }
  }
}
