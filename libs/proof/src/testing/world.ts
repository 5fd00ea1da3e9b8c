import type { Finding } from '@countersign/contracts/finding';
import type { Dispatch, DispatchedRepository, RunResult } from '@countersign/contracts/run';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { isWorthReading } from '@countersign/repo/paths/layout';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import type { ReadyStep } from '../brief';
import { changeOf, editsOf, withNamedFiles } from '../describe-change';
import { spotsToWatch } from '../evidence/watch';
import { type Judged, prove } from '../prove';
import { type Observation, type TestStatus, toReport } from '../report';
import type { Run, RunRequest } from '../runs';
import { alarming } from '../shortcuts/alarms';

export type Files = Record<string, string>;

/** What a step does among some files. Tests are `unit::name`, with their status and perhaps a message after it. */
export interface Behaviour extends Partial<Pick<Run, 'failure' | 'rewritten' | 'remembered' | 'ms' | 'unable'>> {
  tests?: Record<string, TestStatus | `${TestStatus}: ${string}` | undefined>;
  seen?: Observation[];
}

/** A repository and its steps, played without a sandbox. */
export interface World {
  base: Files;
  /** `null` deletes. */
  change: Record<string, string | null>;
  steps?: Partial<ReadyStep>[];
  repository?: Partial<DispatchedRepository>;
  dispatch?: Partial<Dispatch>;
  findings?: Finding[];
  slowSeconds?: number;
  /** Which of the runs that are asked for end next. Without it, all that are needed do. */
  pick?(runs: RunRequest[]): RunRequest[];
  behave(files: Files, request: RunRequest & { spots?: Record<string, Spot[]> }): Behaviour;
}

function toRun({ tests = {}, seen = [], ...rest }: Behaviour, { only, without }: RunRequest): Run {
  const results = Object.entries(tests).flatMap(([id, text]): Observation[] => {
    const [unit = '', name = ''] = id.split('::');
    const [status, message] = (text ?? '').split(/: (.*)/s) as [TestStatus, string?];
    const isChosen = only?.some((each) => each.unit === unit && (each.name ?? name) === name) ?? true;
    return text && isChosen ? [{ kind: 'test', unit, name, status, message }] : [];
  });
  const all = [...results, ...seen];
  const fails = all.some((each) => each.kind === 'broken' || (each.kind === 'test' && each.status === 'failed'));
  const failure = 'failure' in rest ? rest.failure : fails ? 'exit' : undefined;
  const summary = {
    expected: 'exit code 0',
    actual: failure === 'cut off' ? 'still running' : `exit code ${Number(!!failure)}`,
  };
  const observed = without === 'probes' ? [] : all;
  const usual = { rewritten: [], ms: 1, log: '', notes: [], probed: observed.length > 0 };
  return { ...usual, commandMs: rest.ms ?? 1, summary, ...rest, failure, report: toReport(observed) };
}

export async function play(world: World): Promise<RunResult & Pick<Judged, 'held'> & { requests: RunRequest[] }> {
  const { base, change: edits, steps: given = [{}] } = world;
  const claim = Object.fromEntries(Object.entries({ ...base, ...edits }).filter(([, text]) => text !== null)) as Files;
  const commits: Record<string, Files> = { base, claim };
  const changed = Object.entries(edits).map(([path, after]): ChangedFile => ({
    path,
    status: 'modified',
    before: base[path] ?? '',
    after: after ?? '',
  }));
  const side = (commit: string) => ({
    commit,
    tree: new Map(Object.keys(commits[commit]!).map((path) => [path, { mode: '100644' }])),
  });
  const texts = new Map(Object.entries(base).filter(([path]) => isWorthReading(path)));
  const [from, to] = [side('base'), side('claim')];
  const change = changeOf(await editsOf(changed, from.tree, to.tree), { base: from, claim: to }, texts);
  const usual = { type: 'test', command: 'npm test', by_maker: false } as const;
  const steps = await withNamedFiles(
    given.map((step, at) => ({ ...usual, name: `step-${at + 1}`, ...step })),
    change,
  );
  const dispatch: Dispatch = {
    ...{ task_id: 'postage', claim: 1, run: 1, pool: 'default', steps, outward: false },
    gates: { modes: {}, waivers: [], scopes: [] },
    repository: { name: 'shop', url: '', protect: [], ...world.repository },
    ...world.dispatch,
  };

  const [results, requests] = [new Map<string, Run>(), [] as RunRequest[]];
  const brief = { dispatch, steps, change, gapSeconds: 2.5, slowSeconds: world.slowSeconds };
  for (;;) {
    const next = prove(brief, world.findings ?? [], results);
    if ('verdict' in next) return { ...next.verdict, held: next.held, requests };
    for (const request of world.pick?.(next.runs) ?? next.runs.filter(({ ahead }) => !ahead)) {
      const files = { ...commits[request.version?.commit ?? 'claim'] };
      for (const overlay of request.version?.overlays ?? []) {
        const text = 'text' in overlay ? overlay.text : commits[overlay.from]![overlay.path];
        if (text === undefined) Reflect.deleteProperty(files, overlay.path);
        else files[overlay.path] = text;
      }
      Object.assign(files, request.patch);
      if (results.has(request.key)) throw new Error(`It asked again for ${request.key}.`);
      const run = toRun(world.behave(files, { ...request, spots: spotsToWatch(change, request) }), request);
      // A run that sets off its alarm is still going on, and ends when it is next picked.
      if (request.alarm && alarming(request.alarm, run.report).length > 0) {
        results.set(request.alarm.key, run);
        continue;
      }
      results.set(request.key, run);
      requests.push(request);
    }
  }
}

/** `verified`, `rejected`, `inconclusive`, or the disclosures that hold the claim. */
export function outcomeOf({ outcome, disclosures }: RunResult) {
  if (outcome === 'passed') return disclosures.map(({ code }) => code).join() || 'verified';
  return outcome === 'failed' ? 'rejected' : outcome;
}
