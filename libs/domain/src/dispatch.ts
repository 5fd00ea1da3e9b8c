import { environmentOf } from '@countersign/contracts/environment';
import type { GateSettings } from '@countersign/contracts/finding';
import type { Repository } from '@countersign/contracts/repository';
import type { Dispatch, DispatchedRepository } from '@countersign/contracts/run';
import type { Task } from '@countersign/contracts/task';
import { gateRunsOf } from '@countersign/work-gate/gate-runs';
import { jobIn } from './pools';
import { standingFor } from './precedents';
import type { Registry } from './registry';
import { isMaker, isOutward } from './standing';

/** A waiver stops counting when whoever granted it becomes a maker. */
export const gateSettingsOf = ({ policy }: Pick<Registry, 'policy'>, task: Task): GateSettings => ({
  modes: policy.gates,
  waivers: (task.waivers ?? []).flatMap(({ by, ...waiver }) => (isMaker(task, by) ? [] : [waiver])),
  scopes: [task.scope, ...gateRunsOf(task).map((run) => run.contract?.scope)].filter((scope) => scope !== undefined),
});

export interface OpenRun {
  claim: number;
  run: number;
  started_at: string;
  recheck?: true;
}

/** The run whose result the task is waiting for. */
export function openRun({ claims, last_recheck }: Task): OpenRun | undefined {
  const claim = claims.at(-1);
  if (!claim) return undefined;
  if (last_recheck?.running)
    return { claim: claim.number, run: last_recheck.run, started_at: last_recheck.time, recheck: true };
  if (claim.status !== 'open' || claim.result || claim.inconclusive || claim.deferred) return undefined;
  return { claim: claim.number, run: claim.run, started_at: claim.run_started_at };
}

/** Without a task, all that approvals made stand counts. */
export function dispatchedRepository(registry: Registry, registered: Repository, task?: Task): DispatchedRepository {
  const standing = (type: 'source' | 'known_failure'): string[] =>
    standingFor(registry, task ?? { repository: registered, makers: [] }, type);
  return {
    name: registered.name,
    url: registered.url,
    setup: registered.setup,
    ...environmentOf(registered),
    protect: task?.protect ?? [],
    source: [...(registered.source ?? []), ...standing('source')],
    known_failures: [...(registered.known_failures ?? []), ...standing('known_failure')],
    flaky_tests: registered.flaky_tests,
    fence: registry.fence,
  };
}

/** What a worker is sent for a run, but for the steps, whose hidden parts are in the store. */
export function dispatchOf(registry: Registry, task: Task, { claim, run, recheck }: OpenRun): Omit<Dispatch, 'steps'> {
  const { commit, bundle, summary = '', kind, late, wrong_tests, criteria, result } = task.claims[claim - 1] ?? {};
  const { title, description, acceptance_criteria, landed } = task;
  const registered = task.repository && registry.repositories.get(task.repository.name);
  const repository = registered && dispatchedRepository(registry, registered, task);
  // What failed when the task was verified has not regressed.
  const approvedFailures = (recheck && task.disclosures.find(({ code }) => code === 'old_failures')?.tests) || [];
  return {
    ...jobIn(task.project),
    task_id: task.id,
    claim,
    run,
    pool: task.pool,
    commit,
    bundled: bundle ? true : undefined,
    repository: repository && {
      ...(landed ? { follow: landed.branch } : task.repository),
      ...repository,
      known_failures: [...(repository.known_failures ?? []), ...approvedFailures],
    },
    kind: task.kind,
    refactor: kind === 'refactor' ? (late ? 'late' : 'stated') : undefined,
    wrong_tests,
    criteria: registered && !recheck ? { texts: acceptance_criteria, claimed: criteria ?? [] } : undefined,
    gates: gateSettingsOf(registry, task),
    outward: isOutward(task),
    review: task.verify_by === 'steps' || recheck ? undefined : { title, description, acceptance_criteria, summary },
    counter_tests: recheck ? undefined : task.counter_tests,
    recheck,
    stacked: recheck && result?.stacked,
    landed: landed && true,
  };
}
