import { excerpt } from '@countersign/contracts/excerpt';
import { RED_DETAIL_LENGTH } from '@countersign/contracts/red-branch';
import type { DispatchedStep, StepResult } from '@countersign/contracts/run';
import { needsCheckout } from '@countersign/proof/brief';
import { changeOf } from '@countersign/proof/describe-change';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { newFailuresIn } from '@countersign/proof/new-failures';
import { idOfCommand } from '@countersign/proof/remarks';
import { failingIn, testsWith } from '@countersign/proof/report';
import { failsBeyondTests, type Run } from '@countersign/proof/runs';
import { listCommits } from '../read-claim';
import type { Checking } from '../review/counter-test-runs';
import { baseRequest, dispatchOnBase } from '../runs/base-alone';
import { Runs } from '../runs/runs';
import type { Source } from '../workspace/mirrors';

/** How a commit fails the repository's steps. */
export interface Failures {
  detail: string;
  /** The ids of tests and of whole commands. */
  failed: Set<string>;
  passed: Set<string>;
}

const describe = (steps: DispatchedStep[], { name, actual = '' }: StepResult): string =>
  steps.some((step) => step.name === name && step.hidden)
    ? `Hidden step ${name} fails.`
    : `Step ${name} fails: ${actual.replace(/\.?$/, '.')}`;

/**
 * Runs a repository's steps on the source's base, and answers with nothing if they pass. Unless it is to be `fresh`, a
 * remembered pass will do. A failure is judged as in a recheck, so a flaky test or a known failure is none. Throws
 * Inconclusive where the steps cannot be run.
 */
export async function failuresOnBase(
  { context, signal, judge, onProgress }: Omit<Checking, 'dispatch'>,
  opened: Source,
  given: DispatchedStep[],
  fresh = false,
): Promise<Failures | undefined> {
  const hard = given.filter((step) => !step.soft && needsCheckout(step));
  if (hard.length === 0) return undefined;
  const source = { ...opened, head: opened.base };
  const dispatch = { ...dispatchOnBase(source, hard, source.bundled), recheck: true };
  const commits = listCommits(source, true);
  const { edits, texts } = await judge('read', commits);
  const brief = { dispatch, change: changeOf(edits, commits, texts), steps: await judge('begin', dispatch) };

  if (!fresh) {
    const requests = brief.steps.map((step) => baseRequest(step, brief.change));
    const known = new Map<string, Run>();
    await new Runs(context, brief, source, signal).until(async (made) => {
      for (const [key, run] of made) known.set(key, run);
      const runs = requests.filter(({ key }) => !known.has(key));
      return runs.length > 0 ? { runs } : {};
    }, onProgress);
    if ([...known.values()].every((run) => !failsBeyondTests(run) && newFailuresIn(run, brief).length === 0))
      return undefined;
  }

  const runs: Run[] = [];
  const { verdict } = await new Runs(context, brief, source, signal).until((made) => {
    runs.push(...made.values());
    return judge('prove', made);
  }, onProgress);
  if (verdict.outcome === 'passed') return undefined;
  const failing = verdict.steps.filter(({ status }) => status === 'failed');
  const unfit = runs.find(
    ({ unable }) => unable?.unfit && (unable.culprit === 'setup' || unable.culprit === 'service'),
  );
  if (failing.length === 0 && !unfit) throw new Inconclusive(verdict.reason);
  const detail = failing.map((step) => describe(hard, step)).join('\n') || (verdict.reason ?? '');
  const failed = new Set([...runs.flatMap(({ report }) => [...failingIn(report)]), ...failing.map(idOfCommand)]);
  const passed = runs.flatMap(({ report }) => testsWith(report, 'passed').map(({ id }) => id));
  return {
    detail: excerpt(detail, RED_DETAIL_LENGTH),
    failed,
    passed: new Set(passed.filter((id) => !failed.has(id))),
  };
}
