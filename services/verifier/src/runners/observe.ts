import { join } from 'node:path';
import type { DispatchedStep } from '@countersign/contracts/run';
import type { Observation } from '@countersign/proof/report';
import type { Tree } from '@countersign/repo/git/trees';
import type { CleanContext } from '../clean-context';
import { WORKSPACE } from '@countersign/sandbox/sandbox';
import { parsersFor } from '../scans/threads';
import type { Execution, StepPlace } from '../steps/steps';
import type { Checkout } from '../workspace/checkouts';
import { type Launch, launchesIn } from './launches';
import { type Listener, listenForAlarm } from './listen-for-alarm';
import { probeMounts } from './probe-mounts';
import { OUT, PROBES, RUN, type RunSettings } from './probes/layout';
import { reportedResults } from './reports/reported-results';

export interface Observing extends StepPlace, Pick<RunSettings, 'byName' | 'loadAll' | 'bail' | 'watch'> {
  checkout: Checkout;
  /** The paths in that checkout. */
  files: string[];
  /** What those hold as committed, by which a copy of a committed report is known. */
  tree?: Tree;
  /** The tests to run. It is a wish: a runner that cannot choose among its tests runs more of them, or all. */
  only?: { unit: string; name?: string }[];
  /** Some of `only` may be no units here, so a unit without a result is no reason to run everything. */
  mayMiss?: boolean;
  /** The chosen units get a canary. */
  vouched?: boolean;
  /** What is left out for a suite that it disturbs: the canary in its files, or the probes altogether. */
  without?: 'canary' | 'probes';
  /** A script of the launches of an earlier run in this checkout, to run in place of the command. */
  relaunch?: string;
  /** Hears that the command starts, with the means to count its results so far. */
  onStart?(countTests: () => Promise<number>): void;
  listener?: Listener;
}

export interface Observed {
  execution: Execution;
  observations: Observation[];
  /** A probe attached to something, or the output names one. Otherwise the command ran as it would without them. */
  probed: boolean;
  launches: Launch[];
}

const isResult = ({ kind }: Observation): boolean => kind === 'test' || kind === 'broken';
const isFailure = (seen: Observation): boolean =>
  seen.kind === 'broken' || (seen.kind === 'test' && seen.status === 'failed');
const randomName = (): string => `t${crypto.randomUUID().replaceAll('-', '').slice(0, 11)}`;

/** Runs a step's command under the probes, with a canary of its own unless `only` some tests are wanted. */
export async function observe(context: CleanContext, step: DispatchedStep, place: Observing): Promise<Observed> {
  const { only, without, byName, loadAll, mayMiss, vouched, bail, watch } = place;
  if (!only?.length || without === 'probes') {
    return runOnce(context, step, place, { canary: without || only ? undefined : randomName(), bail, watch });
  }
  const canary = vouched && !without ? randomName() : undefined;
  const narrowed = await runOnce(context, step, place, { canary, only, byName, loadAll, bail, watch });
  const { timedOut, exceeded } = narrowed.execution;
  const ran = new Set(narrowed.observations.flatMap((each) => (isResult(each) && 'unit' in each ? each.unit : [])));
  // Leaving tests out can end a command early, as a threshold of coverage before a second runner does.
  const isComplete = only.every(({ unit }) => ran.has(unit)) || (bail && narrowed.observations.some(isFailure));
  return isComplete || mayMiss || timedOut || exceeded ? narrowed : runOnce(context, step, place, { bail, watch });
}

async function runOnce(
  { sandbox, steps }: CleanContext,
  step: DispatchedStep,
  place: Observing,
  choices: Omit<RunSettings, 'root'>,
): Promise<Observed> {
  const { canary, watch } = choices;
  const files = new Set([...place.files, ...Object.keys(step.files ?? {})]);
  const folder = await sandbox.shareFolder({
    'settings.json': JSON.stringify({ root: WORKSPACE, ...choices } satisfies RunSettings),
    'sources.json': JSON.stringify([...files].filter((path) => /(?:_test\.go|\.rs|\.[cm]?[jt]sx?)$/.test(path))),
    // This is `only` for the probes that have no JSON at hand.
    units: [...new Set(choices.only?.map(({ unit }) => `${unit}\n`))].join(''),
    'out/observations': '',
    'out/reports/.keep': '',
    'relaunch.sh': place.relaunch ?? '',
  });
  const ended = new AbortController();
  try {
    // A report that was committed, or left by an earlier run, says nothing about this one.
    for (const path of [step.report, step.coverage])
      if (path && (await place.checkout.readBytes(path))) await place.checkout.remove(path);
    const mounts = [
      ...(await probeMounts(sandbox)),
      { source: folder.directory, target: RUN },
      { source: join(folder.directory, 'out'), target: OUT, writable: true },
    ];
    const probes = { prelude: `. ${PROBES}/shell/attach.sh; `, mounts };
    const command = place.relaunch ? `bash ${RUN}/relaunch.sh` : step.command;
    place.onStart?.(async () => (await folder.read('out/observations'))?.match(/"kind": ?"test"/g)?.length ?? 0);
    // An alarm only saves time, and the run's own results are read in any case.
    if (place.listener && !choices.only)
      listenForAlarm(place.listener, () => folder.read('out/observations'), ended.signal).catch(() => {});
    const execution = await steps.execute({ ...step, command }, place, place.without === 'probes' ? {} : probes);
    const lines = (await folder.read('out/observations')) ?? '';
    const seen = withDistinctReads(await parsersFor(lines.length)('observations', lines), files);
    const records = (await folder.read('out/go-marks')) ?? '';
    const marks = await parsersFor(records.length)('goMarks', records);
    const text = step.coverage && watch && (await place.checkout.read(step.coverage));
    const covered =
      step.coverage && watch
        ? await parsersFor(text?.length ?? 0)('coverage', { path: step.coverage, text }, files, watch)
        : { observations: [], notes: [] };
    const reported = await reportedResults({ ...place, step, folder, execution, seen });
    // A report does not tell how its runner treats units.
    if (reported.length > 0) for (const each of seen) if (each.kind === 'started') delete each.isolated;
    const observations = [
      ...covered.observations,
      ...withoutUnseen([...seen, ...marks], await folder.read('out/unseen')),
      ...reported,
    ];
    const log = canary ? execution.log.replace(new RegExp(canary, 'gi'), 'canary_meant_to_fail') : execution.log;
    const launches = launchesIn((await folder.read('out/launches')) ?? '', observations);
    return {
      execution: { ...execution, log, notes: [...execution.notes, ...covered.notes] },
      observations,
      probed: seen.length + marks.length > 0 || log.includes(PROBES),
      launches,
    };
  } finally {
    ended.abort();
    await folder.dispose();
  }
}

/** Each process reports its own reads, also of files that the command itself has made. */
function withDistinctReads(observations: Observation[], files: Set<string>): Observation[] {
  const pairs = new Set<string>();
  return observations.filter((each) => {
    if (each.kind !== 'read') return true;
    const pair = `${each.path}\0${each.by}`;
    return files.has(each.path) && !pairs.has(pair) && pairs.add(pair);
  });
}

/** A probe lists the files that it saw loaded where it could not watch them. Any of their spots may have run there. */
function withoutUnseen(observations: Observation[], list = ''): Observation[] {
  const unseen = new Set(list.split('\n'));
  return observations.filter((each) => each.kind !== 'watched' || !unseen.has(each.path));
}
