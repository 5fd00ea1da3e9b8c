import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';

const { heldPerActorBytes: ACTOR_BYTES, heldBytes: TOTAL_BYTES } = limits;

/** The bounds on calls in flight count calls. This one counts their bytes, so that large ones cannot fill the memory. */
export class HeldInput {
  private total = 0;
  private readonly byActor = new Map<string, number>();

  /** Answers with the refusal when there is no room. */
  take(actor: string, bytes: number): Problem | undefined {
    const later = { retry_after: 1 };
    if ((this.byActor.get(actor) ?? 0) + bytes > ACTOR_BYTES)
      return new Problem('E_RATE_LIMITED', `${actor}’s calls in flight may hold ${ACTOR_BYTES} bytes.`, later);
    if (this.total + bytes > TOTAL_BYTES)
      return new Problem('E_UNAVAILABLE', 'Too many large calls are in flight. Try again shortly.', later);
    this.count(actor, bytes);
    return undefined;
  }

  release(actor: string, bytes: number): void {
    this.count(actor, -bytes);
  }

  private count(actor: string, change: number): void {
    const held = (this.byActor.get(actor) ?? 0) + change;
    this.total += change;
    if (held === 0) this.byActor.delete(actor);
    else this.byActor.set(actor, held);
  }
}
