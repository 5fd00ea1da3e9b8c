import { EventEmitter, once } from 'node:events';
import type { EarlyRun } from '@countersign/contracts/base-run';
import type { CleanContext } from '../clean-context';
import { type Audience, runBase } from './run-base';

/** One early run that is under way, and whether it has to give way. */
export class EarlyJob implements Audience {
  private readonly own = new AbortController();
  readonly signal = this.own.signal;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** Undefined until the base has been fetched and its steps are known. */
  private pending?: string[];
  private hasSlot = true;
  isWanted = false;
  /** A claim has looked for a run that this does not make. */
  private isPassedOver = false;

  /** `hasClaim` says whether the worker has a claim on the same repository in hand, which may want these runs. */
  constructor(
    private readonly early: EarlyRun,
    private readonly hasClaim: () => boolean,
  ) {}

  async run(context: CleanContext): Promise<void> {
    const { baseRuns } = context;
    baseRuns.underWay = async (key, signal) => (signal === this.signal ? undefined : this.waitFor(key, signal));
    try {
      await runBase(this.early, context, this.signal, this);
    } finally {
      baseRuns.underWay = undefined;
      this.expect([]);
    }
  }

  loseSlot(): void {
    this.hasSlot = false;
    this.giveWayIfDue();
  }

  /** Without a slot of its own, it goes on only in that of a claim which wants it, or which has yet to say. */
  giveWayIfDue(): void {
    if (!this.hasSlot && !(this.hasClaim() && (this.isWanted || !this.isPassedOver))) this.end();
  }

  end(): void {
    this.own.abort();
  }

  expect(keys: string[]): void {
    this.pending = keys;
    this.changes.emit('change');
  }

  private async waitFor(key: string, signal: AbortSignal): Promise<void> {
    if (!this.pending?.includes(key)) {
      this.isPassedOver = true;
      // The claim may be about to make the very run that this has not begun.
      return !this.pending && this.hasClaim() ? this.end() : this.giveWayIfDue();
    }
    this.isWanted = true;
    while (this.pending.includes(key)) await once(this.changes, 'change', { signal });
  }
}
