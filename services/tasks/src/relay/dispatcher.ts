import type { EventType } from '@countersign/contracts/event';
import { type Dispatch, type DispatchedStep, laneOf, type Voiding } from '@countersign/contracts/run';
import { type Lane, runsPerMessage, subjects } from '@countersign/contracts/subjects';
import type { Task } from '@countersign/contracts/task';
import { termsOfCombination } from '@countersign/domain/combination';
import { type Decision, notFound } from '@countersign/domain/decision';
import { dispatchOf, openRun } from '@countersign/domain/dispatch';
import { stepsOf } from '@countersign/domain/floor';
import { foundationsOf } from '@countersign/domain/foundations';
import { mayUse } from '@countersign/domain/pools';
import { isAmong } from '@countersign/domain/same-steps';
import { isMakersStep } from '@countersign/domain/steps';
import { Batcher } from '@countersign/messaging/batcher';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { Injectable } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { Artifacts } from '../store/artifacts';
import { EarlyRuns } from './early-runs';
import { restoreSteps } from './restore-steps';
import { Turns } from './turns';
import { voidRuns } from './void-runs';

const STARTS_A_RUN: EventType[] = ['claim.submitted', 'combination.submitted', 'run.started', 'recheck.started'];
const VOIDS_A_RUN: EventType[] = ['task.cancelled', 'run.started', 'claim.withdrawn'];
const FORETELLS_A_CLAIM: EventType[] = ['task.created', 'task.assigned', 'base.moved'];

interface Run {
  taskId: string;
  /** Its `Dispatch`. */
  json: string;
}

/** Queues each new run for its pool. It waits for no acknowledgement: the reconciler restarts a run that never arrived. */
@Injectable()
export class Dispatcher {
  /** The queues that runs are being gathered for. */
  private readonly gathering = new Map<string, Batcher<Run>>();

  constructor(
    private readonly nats: Nats,
    private readonly artifacts: Artifacts,
    private readonly early: EarlyRuns,
    private readonly replica: Replica,
    private readonly turns: Turns,
    writer: Writer,
  ) {
    writer.onStored((decision, traceparent) => this.dispatch(decision, traceparent));
  }

  private dispatch(decision: Decision, traceparent?: string): void {
    for (const { type, subject, data } of decision.events) {
      if (FORETELLS_A_CLAIM.includes(type)) this.early.expectClaimOn(decision.task(subject as string));
      if (VOIDS_A_RUN.includes(type)) this.void(decision.task(subject as string), data as Partial<Voiding>);
      if (!STARTS_A_RUN.includes(type)) continue;
      const task = decision.task(subject as string);
      const run = openRun(task);
      if (!run) continue;
      this.send(task, { ...dispatchOf(decision.registry, task, run), traceparent }).catch((err: unknown) =>
        log.error({ err, task: task.id }, 'a run could not be dispatched'),
      );
    }
  }

  private void({ id, pool, project, claims }: Task, { claim, run }: Partial<Voiding>): void {
    if (claims.length > 0 && mayUse(this.replica.registryOf({ project }), pool))
      voidRuns(this.nats, pool, { task_id: id, claim, run });
  }

  private async send(task: Task, rest: Omit<Dispatch, 'steps'>): Promise<void> {
    const steps = await restoreSteps(this.artifacts, task.verification_steps, (step) => isMakersStep(task, step));
    const builds_on = task.repository && !rest.landed ? await foundationsOf(task, this.read) : undefined;
    const mayBeRed = rest.repository?.follow !== undefined || Boolean(builds_on?.length);
    const repository_steps = mayBeRed ? await this.repositoryStepsOf(task) : undefined;
    const terms = task.combines && (await termsOfCombination(this.replica.registryOf(task), task.combines, this.read));
    const dispatch = { ...rest, ...terms, steps, builds_on, repository_steps };
    const json = JSON.stringify(dispatch);
    this.batcherOf(task, laneOf(dispatch)).add({ taskId: task.id, json }, Buffer.byteLength(json));
  }

  /** A step that the task has too travels once. */
  private async repositoryStepsOf({ repository, verification_steps }: Task): Promise<Dispatch['repository_steps']> {
    const registered = this.replica.installation.repositories.get(repository?.name ?? '');
    const steps: (DispatchedStep | string)[] = [];
    for (const step of registered ? stepsOf(registered) : []) {
      const same = verification_steps.find((own) => own.of_repository && isAmong([step], own));
      steps.push(...(same ? [same.name] : await restoreSteps(this.artifacts, [step], () => false)));
    }
    return steps;
  }

  private readonly read = async (id: string): Promise<Task> =>
    (await this.replica.task(id)) ?? notFound(`There is no task ${id}.`);

  private batcherOf({ pool, project }: Task, lane: Lane): Batcher<Run> {
    const queue = subjects.held(pool, lane, project);
    const publish = (runs: Run[]): void => {
      this.gathering.delete(queue);
      this.publish(pool, lane, project, runs).catch((err: unknown) =>
        log.error({ err, pool, lane }, 'runs could not be dispatched'),
      );
    };
    const batcher = this.gathering.get(queue) ?? new Batcher(publish, runsPerMessage[lane]);
    this.gathering.set(queue, batcher);
    return batcher;
  }

  /** Every run passes here, so none reaches a pool that its project may not use, whichever rule started it. */
  private async publish(pool: string, lane: Lane, project: string, runs: Run[]): Promise<void> {
    const projects = this.replica.installation.pools.get(pool)?.projects ?? [];
    if (!projects.includes(project)) return;
    const [taskIds, body] = [runs.map(({ taskId }) => taskId), `[${runs.map(({ json }) => json).join(',')}]`];
    if (projects.length > 1) await this.turns.hold({ pool, lane, project, taskIds }, body);
    else this.nats.connection.publish(subjects.claim(pool, lane, ...taskIds), body);
  }
}
