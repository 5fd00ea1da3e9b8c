import { toReport } from '@countersign/proof/report';
import type { CleanContext } from '../clean-context';
import { observe, type Observing } from '../runners/observe';
import { Expectations } from '../steps/expectations';
import type { Execution } from '../steps/steps';
import type { ReadyStep } from './ready-step';
import type { StepRun } from './step-run';

/** Runs a step once. A test step runs under the probes, with a canary of its own. */
export async function runStep(context: CleanContext, step: ReadyStep, place: Observing): Promise<StepRun> {
  const expectations = new Expectations(step, place.commit);
  // A step that expects its tests to fail is about the exit code alone.
  if (step.type !== 'test' || expectations.code) {
    return toRun(await context.steps.execute(step, place), expectations);
  }
  const { execution, observations, probed } = await observe(context, step, { ...place, without: step.without });
  const run = toRun(execution, expectations);
  run.observed = toReport(observations);
  if (observations.some(({ kind }) => /^(started|test|broken)$/.test(kind))) run.report = run.observed;
  run.probeFailed = !run.report && run.exit !== undefined && probed;
  if (step.paths && step.without !== 'probes' && !run.report && !run.exit) {
    run.fault ??= { expected: 'the runner reports its tests', actual: 'It ended with exit code 0 and reported none.' };
  }
  return run;
}

function toRun(execution: Execution, expectations: Expectations): StepRun {
  const { comparison, exitCode, log, notes, clean, stdout, stderr } = execution;
  const { passed, ...summary } = comparison;
  const cutOff = execution.timedOut || execution.exceeded !== undefined;
  const run: StepRun = { summary, cutOff, log, notes, clean, rewritten: [] };
  if (passed) return run;
  const outputHolds = expectations.check({ code: expectations.code ?? 0, texts: [stdout, stderr] }).passed;
  const onlyExitCode = !cutOff && outputHolds && exitCode !== (expectations.code ?? 0);
  return { ...run, [onlyExitCode ? 'exit' : 'fault']: summary };
}
