import type { Diff } from '@countersign/contracts/diff';
import type { Finding, GateSettings } from '@countersign/contracts/finding';
import type { Remarked } from '@countersign/contracts/held-files';
import type { Dispatch } from '@countersign/contracts/run';
import { scanChanges } from '@countersign/gates/scan-changes';
import type { Brief, Change, ReadyStep } from '@countersign/proof/brief';
import { changeOf } from '@countersign/proof/describe-change';
import { spotsToWatch } from '@countersign/proof/evidence/watch';
import { type CounterOutcome, judgeCounterTest } from '@countersign/proof/judge-counter-test';
import { type Judged, prove } from '@countersign/proof/prove';
import type { Results, Run, RunRequest } from '@countersign/proof/runs';
import { captureDiff, type Captured, type Bounds } from '../diff/capture-diff';
import { type Commits, type Contents, readContents, readySteps } from '../read-claim';
import type { WatchedRequest } from '../runs/workplace';

/**
 * All that is read and decided about one claim, which takes as long as the claim is large. It keeps the change and the
 * runs, so that each crosses into its thread once.
 */
export class Judge {
  private change?: Change;
  private captured?: Captured;
  private findings: Finding[] = [];
  private brief?: Brief;
  private results = new Map<string, Run>();

  /** Without `gates`, nothing is scanned. The edits come back without their `code`, which is no plain data. */
  async read(commits: Commits, gates?: GateSettings): Promise<Contents> {
    const { files, edits, texts } = await readContents(commits);
    this.change = changeOf(edits, commits, texts);
    this.captured = { files, base: commits.base.tree, claim: commits.claim.tree, heldTests: [] };
    this.findings = gates ? await scanChanges(files, gates) : [];
    return { edits: new Map([...edits].map(([path, edit]) => [path, { ...edit, code: undefined }])), texts };
  }

  /** Starts a judgement of the dispatch's steps, with no runs. */
  async begin(dispatch: Dispatch, times: Pick<Brief, 'gapSeconds' | 'slowSeconds'> = {}): Promise<ReadyStep[]> {
    const { change } = this;
    // Judged as if it had no repository, a claim would pass on its steps alone.
    if (dispatch.repository && !change) throw new Error('The change has not been read.');
    this.brief = { dispatch, change, ...times, steps: await readySteps(dispatch, change) };
    this.results = new Map();
    return this.brief.steps;
  }

  prove(made: Results): { runs: WatchedRequest[] } | Judged {
    const next = prove(this.brief as Brief, this.findings, this.with(made));
    if ('verdict' in next) {
      const { held = [], ...judged } = next;
      if (this.captured && judged.verdict.outcome === 'passed') this.captured.heldTests = held;
      return judged;
    }
    return { runs: next.runs.map((request) => ({ ...request, spots: spotsToWatch(this.change, request) })) };
  }

  judgeCounterTest(made: Results): { runs: RunRequest[] } | CounterOutcome {
    return judgeCounterTest(this.brief as Brief & { change: Change }, this.with(made));
  }

  /** The diff of the change that was read, once it has been judged. */
  diff(result: Remarked, bounds: Bounds): Diff | undefined {
    return this.captured && captureDiff(this.captured, result, bounds);
  }

  /** Makes it fit for another claim. */
  forget(): void {
    [this.change, this.brief, this.findings, this.results] = [undefined, undefined, [], new Map()];
    this.captured = undefined;
  }

  private with(made: Results): Results {
    for (const [key, run] of made) this.results.set(key, run);
    return this.results;
  }
}
