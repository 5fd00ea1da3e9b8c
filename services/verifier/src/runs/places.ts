import { type ReadyStep, sharesCheckout } from '@countersign/proof/brief';
import type { RunRequest } from '@countersign/proof/runs';
import type { Workplace } from './workplace';

/** A maker's step never prepares the ground for an assigner's, and a hidden one shares with none. */
export const groupOf = (step: ReadyStep): string | boolean => (sharesCheckout(step) ? step.by_maker : step.name);

/** Gives the request's checkout, which `open` makes if there is none that will do, or if it is wanted `anew`. */
type Take = (open: () => Workplace, anew?: boolean) => Workplace;

/**
 * The checkouts of one claim. The whole runs of a version are made in one, step after step. Runs of some tests get a
 * second until then, so that they can be made meanwhile and leave nothing that a whole run could find.
 */
export class Places {
  private readonly places = new Map<string, Workplace>();
  private readonly opened: Workplace[] = [];

  get isEmpty(): boolean {
    return this.opened.length === 0;
  }

  /** A run that is cancelled may leave anything behind, so its checkout is given up. */
  async use<Result>(
    request: RunRequest,
    cancelled: AbortSignal | undefined,
    work: (take: Take) => Promise<Result>,
  ): Promise<Result> {
    const name = this.nameFor(request);
    const giveUp = (): void => {
      // A failure to clear up comes to light in `dispose`.
      this.places
        .get(name)
        ?.dispose()
        .catch(() => {});
      this.places.delete(name);
    };
    cancelled?.addEventListener('abort', giveUp);
    try {
      return await work((open, anew = request.fresh) => {
        cancelled?.throwIfAborted();
        // What a mutant built stays behind, so only mutants follow it.
        if (anew || (!request.patch && this.places.get(name)?.hasMutants)) giveUp();
        const place = this.places.get(name) ?? open();
        if (!this.places.has(name)) this.opened.push(place);
        this.places.set(name, place);
        return place;
      });
    } finally {
      cancelled?.removeEventListener('abort', giveUp);
    }
  }

  async dispose(): Promise<void> {
    await Promise.all(this.opened.map((place) => place.dispose()));
  }

  nameFor({ step, version, fresh, without, only, patch, ahead }: RunRequest): string {
    const [main = '', second = ''] = ['main', 'second'].map((which) =>
      JSON.stringify([version?.key, groupOf(step), without, fresh && step.name, which]),
    );
    const hasRun = (name: string): boolean => this.places.get(name)?.hasRun(step) ?? false;
    const isAside = !hasRun(main) || (hasRun(second) && (patch || ahead));
    return (only || patch) && !fresh && isAside ? second : main;
  }
}
