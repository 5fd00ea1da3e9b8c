import { isDeepStrictEqual } from 'node:util';
import { environmentOf } from '@countersign/contracts/environment';
import { limits } from '@countersign/contracts/limits';
import { type Brief, type Change, type ReadyStep, stepsBefore } from '@countersign/proof/brief';
import type { Run } from '@countersign/proof/runs';
import type { CleanContext } from '../clean-context';
import { baseRequest, memoryOfBase } from '../runs/base-alone';
import type { Source } from '../workspace/mirrors';

/** Steps in the checkouts of a repository with one choice of settings. */
export interface Setting {
  source: Source;
  brief: Brief & { change: Change };
}

/** With a run for each step. */
export type Tried = Setting & { runs: Run[] };

/** All that a step's run depends on, but for timeouts, which a trial sets only once it has seen how long the runs take. */
const circumstancesOf = ({ source: { repository }, brief }: Setting, step: ReadyStep): unknown => [
  repository.setup,
  { ...environmentOf(repository), timeout: 0 },
  [...stepsBefore(step, brief.steps), step].map((each) => ({ ...each, timeout: 0 })),
];

/** Remembers those of a trial's runs that were made as the settings to be registered would make them. */
export async function keepAsFirstBase(
  attempts: Tried[],
  final: Setting,
  context: CleanContext,
  signal: AbortSignal,
): Promise<void> {
  const { brief } = final;
  const isInTime = ({ failure, commandMs }: Run, name?: string): boolean =>
    failure !== 'cut off' &&
    commandMs < 1000 * (brief.steps.find((step) => step.name === name)?.timeout ?? limits.usualStepSeconds);
  const sound = attempts.filter((tried) => tried.runs.every((run, at) => isInTime(run, tried.brief.steps[at]?.name)));
  for (const step of brief.steps) {
    const wanted = circumstancesOf(final, step);
    const runIn = (tried: Tried): Run | undefined =>
      tried.runs[tried.brief.steps.findIndex((each) => isDeepStrictEqual(circumstancesOf(tried, each), wanted))];
    const tried = sound.findLast(runIn);
    const run = tried && runIn(tried);
    // The attempt's own source has the lent files as they were then.
    if (run && !run.unable)
      (await memoryOfBase(context, brief, tried.source, signal)).remember(baseRequest(step, brief.change), run);
  }
}
