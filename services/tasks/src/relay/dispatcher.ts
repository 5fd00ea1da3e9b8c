import type { EventType } from '@countersign/contracts/event';
import { type Dispatch, type DispatchedStep, laneOf } from '@countersign/contracts/run';
import type { Step } from '@countersign/contracts/step';
import { subjects } from '@countersign/contracts/subjects';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '@countersign/domain/decision';
import { dispatchOf, openRun } from '@countersign/domain/dispatch';
import { isMaker } from '@countersign/domain/standing';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { Injectable } from '@nestjs/common';
import { Artifacts } from '../store/artifacts';

const STARTS_A_RUN: EventType[] = ['claim.submitted', 'run.started', 'recheck.started'];

/** Queues each new run for its pool. It waits for no acknowledgement: the reconciler restarts a run that never arrived. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly nats: Nats,
    private readonly artifacts: Artifacts,
  ) {}

  dispatch(decision: Decision, traceparent?: string): void {
    for (const { type, subject } of decision.events) {
      if (!STARTS_A_RUN.includes(type)) continue;
      const task = decision.task(subject as string);
      const run = openRun(task);
      if (!run) continue;
      this.send(task, { ...dispatchOf(decision.registry, task, run), traceparent }).catch((err: unknown) =>
        log.error({ err, task: task.id }, 'a run could not be dispatched'),
      );
    }
  }

  private async send(task: Task, rest: Omit<Dispatch, 'steps'>): Promise<void> {
    const steps: DispatchedStep[] = [];
    for (const { author, ...step } of task.verification_steps) {
      const whole = 'digest' in step ? await this.reveal(step.digest) : step;
      steps.push({ ...whole, name: step.name, by_maker: isMaker(task, author) });
    }
    const dispatch = { ...rest, steps };
    this.nats.connection.publish(subjects.claim(task.pool, laneOf(dispatch), task.id), JSON.stringify(dispatch));
  }

  private async reveal(digest: string): Promise<Step> {
    const { salt, ...step } = JSON.parse(await this.artifacts.read(digest)) as Step & { salt: string };
    return step;
  }
}
