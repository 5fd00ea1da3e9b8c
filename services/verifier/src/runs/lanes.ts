import { isSelfContained } from '@countersign/proof/brief';
import type { Results, Run, RunRequest } from '@countersign/proof/runs';
import type { Alarm } from '@countersign/proof/shortcuts/alarms';
import type { Slot } from '../worker/slots';

interface Watch {
  /** The alarm with which the run is wanted now. */
  alarm(): Alarm | undefined;
  /** Takes the run so far, if it sets that off. */
  tell(soFar: Run): void;
}

export interface Maker<Request> {
  /** Names its checkout, in which only one run is made at a time. */
  placeOf(request: Request): string | undefined;
  make(request: Request, signal: AbortSignal, watch: Watch): Promise<Run>;
}

interface Lane {
  request: RunRequest;
  place?: string;
  stop: AbortController;
  ended: Promise<void>;
}

/** Makes one run at a time in a job's own slot, and more beside it for as long as it can borrow slots. */
export class Lanes<Request extends RunRequest> {
  private readonly lanes = new Set<Lane>();
  private readonly loans = new Set<() => void>();
  private made = new Map<string, Run>();
  private failure: { error: unknown } | undefined;
  private wanted: Request[] = [];
  private wake = (): void => {};

  constructor(
    private readonly slot: Slot | undefined,
    private readonly maker: Maker<Request>,
  ) {}

  /** Starts as many of the requests as it can, in order, and answers with the runs that have ended or set off an alarm, once there is one. */
  async advance(wanted: Request[]): Promise<Results> {
    this.wanted = wanted;
    while (this.made.size === 0 && !this.failure) {
      this.startSome();
      const told = new Promise<void>((resolve) => (this.wake = resolve));
      await Promise.race([told, ...[...this.lanes].map(({ ended }) => ended)]);
    }
    if (this.failure) throw this.failure.error;
    const { made } = this;
    this.made = new Map();
    return made;
  }

  has(key: string): boolean {
    return this.made.has(key) || [...this.lanes].some(({ request }) => request.key === key);
  }

  /** Ends the runs that are left, which nobody needs any more. */
  async stop(): Promise<void> {
    for (const { stop } of this.lanes) stop.abort();
    await Promise.all([...this.lanes].map(({ ended }) => ended));
  }

  private startSome(): void {
    for (const request of this.wanted.filter(({ key }) => !this.has(key))) {
      const place = this.maker.placeOf(request);
      if ([...this.lanes].some((lane) => lane.place === place)) continue;
      // A step that reaches out of its sandbox may meet another run there, and one that waits gives up the slot.
      const areApart = [request, ...[...this.lanes].map((lane) => lane.request)].every(({ step }) =>
        isSelfContained(step),
      );
      if (this.lanes.size > 0 && !(areApart && this.borrow())) {
        if (areApart && !request.ahead) this.dropGuess();
        return;
      }
      this.start(request, place);
    }
  }

  /** A guess that is no longer wanted gives its slot to a run that is needed. */
  private dropGuess(): void {
    const lanes = [...this.lanes];
    if (lanes.some(({ stop }) => stop.signal.aborted)) return;
    lanes.find(({ request }) => request.ahead && !this.asWanted(request))?.stop.abort();
  }

  private asWanted({ key }: RunRequest): Request | undefined {
    return this.wanted.find((each) => each.key === key);
  }

  private borrow(): boolean {
    const giveBack = this.slot?.borrow(() => {
      this.loans.delete(giveBack as () => void);
      // A guess has the least to lose, and then the youngest run. It is started again when its turn comes.
      const running = [...this.lanes].filter(({ stop }) => !stop.signal.aborted);
      (running.findLast(({ request }) => request.ahead) ?? running.at(-1))?.stop.abort();
    });
    if (giveBack) this.loans.add(giveBack);
    return giveBack !== undefined;
  }

  private start(request: Request, place?: string): void {
    const stop = new AbortController();
    const alarm = (): Alarm | undefined => this.asWanted(request)?.alarm;
    const tell = (soFar: Run): void => {
      const { key } = alarm() ?? {};
      if (key) this.made.set(key, soFar);
      this.wake();
    };
    const ended = this.maker
      .make(request, stop.signal, { alarm, tell })
      .then(
        (run) => void (stop.signal.aborted || this.made.set(request.key, run)),
        (error: unknown) => void (stop.signal.aborted || (this.failure ??= { error })),
      )
      .finally(() => {
        this.lanes.delete(lane);
        const left = [...this.lanes].filter((other) => !other.stop.signal.aborted).length;
        for (const giveBack of [...this.loans].slice(Math.max(0, left - 1))) {
          this.loans.delete(giveBack);
          giveBack();
        }
      });
    const lane = { request, place, stop, ended };
    this.lanes.add(lane);
  }
}
