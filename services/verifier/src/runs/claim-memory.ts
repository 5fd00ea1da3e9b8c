import { type Brief, stepsBefore } from '@countersign/proof/brief';
import type { Run, RunRequest } from '@countersign/proof/runs';
import type { ClaimEnvironment } from '../environment/claim-environment';
import type { Source } from '../workspace/mirrors';
import type { BaseRuns } from './base-runs';

/**
 * What one claim takes from the runs of earlier ones, and leaves to later ones. A run on a whole commit depends on
 * nothing of the claim that asked for it, so it may serve as the run of a later claim's base.
 */
export class ClaimMemory {
  constructor(
    private readonly runs: BaseRuns,
    private readonly brief: Brief,
    private readonly source: Source,
    private readonly environment: ClaimEnvironment,
  ) {}

  /** Only a base is ever answered from memory. */
  async recall(request: RunRequest): Promise<Run | undefined> {
    return isWhole(request) && !request.version?.isClaim ? this.runs.recall(this.inputsOf(request)) : undefined;
  }

  remember(request: RunRequest, run: Run): void {
    if (isWhole(request) && !request.step.within) this.runs.remember(this.inputsOf(request), run);
  }

  private inputsOf({ step, version, without }: RunRequest): unknown {
    const { brief, source, environment } = this;
    const steps = [...stepsBefore(step, brief.steps), step].map((each) => ({
      ...each,
      name: '',
      must_pass: undefined,
      named: undefined,
    }));
    const text = JSON.stringify(steps).replaceAll('{{commit}}', brief.dispatch.commit ?? '');
    return [environment.inputs, version && source.whole(version.commit).digest, text, without];
  }
}

const isWhole = ({ version, attempt, only, patch }: RunRequest): boolean =>
  version?.overlays.length === 0 && !attempt && !only && !patch;
