import type { GateMode } from '@countersign/contracts/finding';
import { budgetAfter, type Run } from '../runs';

/** What only informs gets this share of one run, together with all that was spent before it. */
const SPARE_SHARE = 0.25;

/** The time for runs that break the change. */
export class Budget {
  private readonly runs = new Set<Run>();
  private isSparing = false;
  spent = 0;

  /** `suiteMs` is the time of one run. A `strict` policy holds for every gap, and one that is `off` reports none. */
  constructor(
    readonly suiteMs: number,
    private readonly mode: GateMode,
    private readonly leastSpareMs: number,
  ) {}

  /** From here on, nothing that is found can hold the claim. */
  spare(): void {
    this.isSparing = this.mode !== 'strict';
  }

  /** How long a run may go on that should take `ms`, or undefined if there is no time for it. */
  allow(ms: number): number | undefined {
    if (!this.isSparing) return this.spent < budgetAfter(this.suiteMs) ? Infinity : undefined;
    const left = Math.max(this.leastSpareMs, SPARE_SHARE * this.suiteMs) - this.spent;
    return ms <= left && this.mode !== 'off' ? left : undefined;
  }

  spend(run: Run): void {
    if (!this.runs.has(run)) this.spent += run.ms;
    this.runs.add(run);
  }
}
