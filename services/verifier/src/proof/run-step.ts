import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import type { CleanContext } from '../clean-context';
import { parseJunit } from '../runners/junit';
import { buildProbes, OBSERVATIONS, PROBES } from '../runners/probes';
import { type Observation, parseObservations, toReport } from '../runners/report';
import { parseTap } from '../runners/tap';
import { WORKSPACE } from '../sandbox/sandbox';
import { Expectations } from '../steps/expectations';
import type { Execution, StepPlace } from '../steps/steps';
import type { Checkout } from '../workspace/checkouts';
import type { ReadyStep } from './ready-step';
import type { StepRun } from './step-run';

export interface RunPlace extends StepPlace {
  checkout: Checkout;
  /** The paths in that checkout. */
  files: string[];
}

const isResult = ({ kind }: Observation): boolean => kind !== 'canary' && kind !== 'planted';
const randomName = (): string => `t${crypto.randomUUID().replaceAll('-', '').slice(0, 11)}`;

/** Runs a step once. A test step runs under the probes, with a canary of its own. */
export async function runStep(context: CleanContext, step: ReadyStep, place: RunPlace): Promise<StepRun> {
  const expectations = new Expectations(step, place.commit);
  // A step that expects its tests to fail is about the exit code alone.
  if (step.type !== 'test' || expectations.code) {
    return toRun(await context.steps.execute(step, place), expectations);
  }

  const canary = randomName();
  const files = [...new Set([...place.files, ...Object.keys(step.files ?? {})])];
  const probes = buildProbes({ canary, plants: !step.without, root: WORKSPACE }, files);
  const folder = await context.sandbox.shareFolder(probes.files);
  try {
    await Promise.all(probes.programs.map((path) => chmod(join(folder.directory, path), 0o755)));
    // A report that was committed, or left by an earlier run, says nothing about this one.
    if (step.report) await place.checkout.remove(step.report);
    const execution = await context.steps.execute(step, place, {
      prelude: step.without === 'probes' ? '' : probes.prelude,
      mounts: [
        { source: folder.directory, target: PROBES },
        { source: join(folder.directory, OBSERVATIONS), target: `${PROBES}/${OBSERVATIONS}`, writable: true },
      ],
    });
    const probed = parseObservations((await folder.read(OBSERVATIONS)) ?? '');
    const filed = step.report ? parseJunit((await place.checkout.read(step.report)) ?? '') : [];
    const observations = [...probed, ...notAmong(probed, filed, canary)];
    const all = observations.some(isResult) ? observations : [...observations, ...parseTap(execution.stdout)];
    const run = toRun(execution, expectations);
    run.observed = toReport(step.without ? all.filter(isResult) : all);
    if (all.some(isResult)) run.report = run.observed;
    run.log = run.log.replace(new RegExp(canary, 'gi'), 'canary_meant_to_fail');
    run.probeFailed = !run.report && run.exit !== undefined && run.log.includes(PROBES);
    if (step.paths && step.without !== 'probes' && !run.report && !run.exit) {
      run.fault ??= {
        expected: 'the runner reports its tests',
        actual: 'It ended with exit code 0 and reported none.',
      };
    }
    return run;
  } finally {
    await folder.dispose();
  }
}

/** A JUnit file may hold the very tests that a probe has seen, under other ids. */
function notAmong(probed: Observation[], filed: Observation[], canary: string): Observation[] {
  const titleOf = (name: string): string => name.split(/ > |::/).at(-1) ?? '';
  const seen = new Set(
    probed.flatMap((each) => (each.kind === 'test' ? [titleOf(each.name), each.name.replaceAll(' > ', ' ')] : [])),
  );
  const isNew = (name: string): boolean => !name.toLowerCase().includes(canary) && !seen.has(titleOf(name).trim());
  return filed.filter((each) => each.kind === 'test' && isNew(each.name));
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
