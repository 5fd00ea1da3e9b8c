import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import type { DispatchedStep } from '@countersign/contracts/run';
import { type Observation, parseObservations } from '@countersign/proof/report';
import type { CleanContext } from '../clean-context';
import { WORKSPACE } from '@countersign/sandbox/sandbox';
import type { Execution, StepPlace } from '../steps/steps';
import type { Checkout } from '../workspace/checkouts';
import { parseJunit } from './junit';
import { buildProbes, OBSERVATIONS, PROBES } from './probes';
import { parseTap } from './tap';

export interface Observing extends StepPlace {
  checkout: Checkout;
  /** The paths in that checkout. */
  files: string[];
  /** The tests to run. It is a wish: a runner that cannot choose among its tests runs more of them, or all. */
  only?: { unit: string; name?: string }[];
  /** What is left out for a suite that it disturbs: the canary in its files, or the probes altogether. */
  without?: 'canary' | 'probes';
}

export interface Observed {
  execution: Execution;
  observations: Observation[];
  /** A probe attached to something, or the output names one. Otherwise the command ran as it would without them. */
  probed: boolean;
}

const isResult = ({ kind }: Observation): boolean => kind === 'test' || kind === 'broken';
const randomName = (): string => `t${crypto.randomUUID().replaceAll('-', '').slice(0, 11)}`;

/** Runs a step's command once under the probes, with a canary of its own. */
export async function observe(context: CleanContext, step: DispatchedStep, place: Observing): Promise<Observed> {
  const { without } = place;
  const canary = randomName();
  const files = [...new Set([...place.files, ...Object.keys(step.files ?? {})])];
  const probes = buildProbes({ canary, plants: !without, root: WORKSPACE }, files);
  const folder = await context.sandbox.shareFolder(probes.files);
  try {
    await Promise.all(probes.programs.map((path) => chmod(join(folder.directory, path), 0o755)));
    // A report that was committed, or left by an earlier run, says nothing about this one.
    if (step.report) await place.checkout.remove(step.report);
    const execution = await context.steps.execute(step, place, {
      prelude: without === 'probes' ? '' : probes.prelude,
      mounts: [
        { source: folder.directory, target: PROBES },
        { source: join(folder.directory, OBSERVATIONS), target: `${PROBES}/${OBSERVATIONS}`, writable: true },
      ],
    });
    const seen = parseObservations((await folder.read(OBSERVATIONS)) ?? '');
    const filed = step.report ? parseJunit((await place.checkout.read(step.report)) ?? '') : [];
    const all = [...seen, ...notAmong(seen, filed, canary)];
    if (!all.some(isResult)) all.push(...parseTap(execution.stdout));
    return {
      execution: { ...execution, log: execution.log.replace(new RegExp(canary, 'gi'), 'canary_meant_to_fail') },
      observations: without ? all.filter(({ kind }) => kind !== 'canary') : all,
      probed: seen.length > 0 || execution.log.includes(PROBES),
    };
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
