import type { Submission } from './submission';

/** Keeps each caller's commands in order, and gives each caller an equal share of a batch. */
export class FairQueue {
  size = 0;
  private readonly byCaller = new Map<string, Submission[]>();

  add(submission: Submission): void {
    const { name } = submission.call.caller;
    const waiting = this.byCaller.get(name);
    if (waiting) waiting.push(submission);
    else this.byCaller.set(name, [submission]);
    this.size++;
  }

  take(most: number): Submission[] {
    const share = Math.ceil(most / this.byCaller.size);
    const taken: Submission[] = [];
    for (const [name, waiting] of [...this.byCaller]) {
      if (taken.length >= most) break;
      taken.push(...waiting.splice(0, share));
      // Whoever has had a share goes to the back.
      this.byCaller.delete(name);
      if (waiting.length > 0) this.byCaller.set(name, waiting);
    }
    this.size -= taken.length;
    return taken;
  }
}
