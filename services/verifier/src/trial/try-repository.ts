import type { DispatchedRepository, Fence } from '@countersign/contracts/run';
import type { NewTrial, TrialResult } from '@countersign/contracts/trial';
import { absenceNote, missedPart, neededPart } from '@countersign/proof/absent-parts';
import { type Change, needsCheckout } from '@countersign/proof/brief';
import { Inconclusive, outcomeOf } from '@countersign/proof/inconclusive';
import { whole } from '@countersign/proof/versions/version';
import { hintsIn } from '@countersign/repo/detect/hints';
import { readProjectFiles } from '@countersign/repo/detect/project-files';
import type { Attempt, NamedStep, Settings } from '@countersign/trial/attempt';
import type { MakeAttempt } from '@countersign/trial/mend';
import type { Project } from '@countersign/trial/remedies';
import { tryOut } from '@countersign/trial/try-out';
import type { CleanContext } from '../clean-context';
import type { Progress } from '../progress';
import { readUnchanged, readySteps } from '../read-claim';
import { dispatchOnBase } from '../runs/base-alone';
import { Runs } from '../runs/runs';
import type { Source } from '../workspace/mirrors';
import { keepAsFirstBase, type Setting, type Tried } from './first-base';

/** A step that reaches out of the sandbox may be about a deployment, and a hidden one must not have its tests named. */
const canBeTried = (step: NamedStep): boolean =>
  needsCheckout(step) && !step.within && !step.network && !step.env?.length && !step.hidden;

const toDispatched = ({
  default_steps,
  required_steps,
  ...settings
}: NewTrial['repository']): DispatchedRepository => ({
  ...settings,
  protect: [],
});

async function settingOf(
  opened: Source,
  change: Change,
  settings: NewTrial['repository'],
  steps: NamedStep[],
  bundled?: boolean,
): Promise<Setting> {
  const source = { ...opened, repository: toDispatched(settings) };
  const own = steps.map((step) => ({ ...step, by_maker: false, of_repository: true }));
  const dispatch = dispatchOnBase(source, own, bundled);
  return { source, brief: { dispatch, change, steps: await readySteps(dispatch, change) } };
}

/** Runs a repository's set-up and steps on one commit, as they would run on the base of a claim. */
export async function tryRepository(
  { fence, ...trial }: NewTrial & { fence?: Fence },
  context: CleanContext,
  signal: AbortSignal,
  onProgress: Progress,
): Promise<TrialResult> {
  const attempts: Tried[] = [];
  const attemptOn =
    (opened: Source, change: Change): MakeAttempt =>
    async (settings: Settings, why, seconds) => {
      const tried = settings.default_steps.filter(canBeTried);
      const { source, brief } = await settingOf(opened, change, { ...settings, timeout: seconds }, tried);
      const needed = neededPart(brief);
      if (needed) throw new Inconclusive(needed);
      const runs = new Runs(context, brief, source, signal);
      const made: Attempt['runs'] = [];
      try {
        for (const [at, step] of brief.steps.entries()) {
          // A later attempt is never answered from memory, and the machine may have been mended since the last trial.
          const request = { key: step.name, step, version: whole(change, 'base'), attempt: 1 };
          const run = await runs.make(request, (_, detail) =>
            onProgress(
              [detail?.step ? `running ${step.command}` : 'setting up', why].filter(Boolean).join(', '),
              detail,
            ),
          );
          made.push({ step: tried[at] as NamedStep, run });
        }
      } finally {
        await runs.close();
      }
      const attempt = { source, brief, runs: made.map(({ run }) => run) };
      const missed = missedPart(brief, attempt.runs);
      if (missed) throw new Inconclusive(missed);
      attempts.push(attempt);
      return { settings, runs: made };
    };

  let source: Source | undefined;
  try {
    if (trial.only_reach) {
      onProgress(`reading ${trial.repository.url}`);
      const commit = await context.mirrors.headOf(toDispatched(trial.repository), signal);
      return { outcome: 'ready', commit, repository: trial.repository, steps: [], notes: [], obstacles: [] };
    }
    onProgress('fetching the commit');
    source = await context.mirrors.openAt(
      { ...toDispatched(trial.repository), fence },
      trial.commit,
      signal,
      context.bundles,
    );
    const change = await readUnchanged(source);
    const { layout } = change.base;
    const project: Project = {
      hints: hintsIn(await readProjectFiles(source.mirror, source.head)),
      textOf: (path) => layout.textOf(path),
      mentions: (pattern) => [...layout.files].some((path) => pattern.test(layout.textOf(path))),
    };
    const result = await tryOut(trial, project, attemptOn(source, change));
    if (result.outcome === 'ready') {
      const steps = (result.repository.default_steps as NamedStep[]).filter(({ hidden }) => !hidden);
      const final = await settingOf(source, change, result.repository, steps, trial.bundled);
      await keepAsFirstBase(attempts, final, context, signal);
    }
    const { absent } = source.checkout;
    return { ...result, notes: result.notes.concat(absent.length > 0 ? absenceNote(absent) : []), commit: source.head };
  } catch (error) {
    const obstacles = [{ cause: 'checkout' as const, detail: outcomeOf(error).reason }];
    return { outcome: 'blocked', repository: trial.repository, steps: [], notes: [], obstacles };
  } finally {
    await source?.release();
  }
}
