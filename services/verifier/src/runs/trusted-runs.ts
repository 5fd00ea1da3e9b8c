import type { Run } from '@countersign/proof/runs';
import { descendsFrom } from '../workspace/descent';
import type { Source } from '../workspace/mirrors';
import type { BaseRuns } from './base-runs';

/** Whose code, besides that of its own tree, may have had a hand in a run. */
interface Origin {
  /** The base of the job that made it. Absent if it was put together from a run that the base does not answer for. */
  base?: string;
  /** The job's commit came in a bundle, which only those who assign work can send. */
  bundled?: boolean;
}

type Traced = Run & { origin?: Origin };

/**
 * The runs that one job may rely on. A claim's run takes caches and results from its base, and a claim can arrive at an
 * honest tree from a base that nobody has accepted. So a run serves only descendants of the base that it was made on.
 * The snapshots of a hook's turns do not descend from each other, and are all the assigners' own.
 */
export class TrustedRuns {
  constructor(
    private readonly runs: BaseRuns,
    private readonly source: Source,
    private readonly own: Origin & { base: string },
  ) {}

  get underWay(): BaseRuns['underWay'] {
    return this.runs.underWay;
  }

  recall(keys: string[], isPrivate: boolean): Promise<Run | undefined> {
    return this.runs.recall(keys, isPrivate, async (run: Traced): Promise<Traced | undefined> => {
      const { base, bundled } = run.origin ?? {};
      if (base && (await descendsFrom(this.source, this.own.base, base))) return run;
      return bundled && this.own.bundled ? { ...run, origin: { bundled } } : undefined;
    });
  }

  remember(key: string, run: Traced, isPrivate: boolean): void {
    const traced: Traced = { ...run, origin: run.origin && !run.origin.base ? run.origin : this.own };
    this.runs.remember(key, traced, isPrivate);
  }
}
