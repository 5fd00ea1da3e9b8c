import { setTimeout as sleep } from 'node:timers/promises';
import { lanes, poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { isNotFound } from '@countersign/messaging/not-found';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { jetstream } from '@nats-io/jetstream';
import { Injectable } from '@nestjs/common';
import { Replica } from '../../log/replica';
import { nextQueued } from '../../relay/queued';
import { Topology } from '../../relay/topology';
import { Turns } from '../../relay/turns';
import type { TrialKey } from '../../store/pools/trials';

/** A worker has no request open for a moment between two, and one that has just started has yet to make its first. */
const LOOKS = 5;
const LOOK_MS = 400;

/** No task's id starts with an underscore. */
const nameOf = ({ id }: TrialKey): string => `_${id}`;
const subjectOf = (trial: TrialKey): string => subjects.claim(trial.pool, 'sandbox', nameOf(trial));

const unreachable = (error: Error): string => `The pool's queue cannot be reached in NATS: ${error.message}.`;

/** Trials wait in their pool's sandbox lane, among its claims, and like them for their project's turn. */
@Injectable()
export class TrialQueue {
  constructor(
    private readonly nats: Nats,
    private readonly topology: Topology,
    private readonly replica: Replica,
    private readonly turns: Turns,
  ) {}

  /** Answers with the reason if it could not be queued. */
  async add(trial: TrialKey & { project: string }, message: string): Promise<string | undefined> {
    const { pool, project } = trial;
    const { projects = [] } = this.replica.installation.pools.get(pool) ?? {};
    try {
      await this.topology.ensureStreams();
      if (projects.length > 1)
        await this.turns.hold({ pool, lane: 'sandbox', project, taskIds: [nameOf(trial)] }, message);
      else await jetstream(this.nats.connection).publish(subjectOf(trial), message);
      return undefined;
    } catch (error) {
      return unreachable(error as Error);
    }
  }

  /** It stays in the queue while it runs. */
  async has(trial: TrialKey): Promise<boolean> {
    return (await this.sequenceOf(trial)) !== undefined;
  }

  /** Why no worker will ever take the trial, if none will. */
  async whyStuck(trial: TrialKey): Promise<string | undefined> {
    for (let look = 1; ; look++) {
      const reason = await this.look(trial).catch(unreachable);
      if (reason === undefined || look === LOOKS) return reason;
      await sleep(LOOK_MS);
    }
  }

  /** What is left behind only counts among the queued claims until a worker takes it and is told to drop it. */
  async remove(trial: TrialKey): Promise<void> {
    try {
      const sequence = await this.sequenceOf(trial);
      if (sequence) await (await this.topology.manager()).streams.deleteMessage(streams.claims, sequence, false);
    } catch (err) {
      log.warn({ err, trial: trial.id }, 'a trial that has ended is left in its queue');
    }
  }

  private async look(trial: TrialKey): Promise<string | undefined> {
    if (!(await this.sequenceOf(trial))) return "The pool's queue has lost the trial.";
    const { consumers } = await this.topology.manager();
    // A worker whose sandboxes are all busy still asks for HTTP claims.
    for (const lane of lanes) {
      try {
        if ((await consumers.info(streams.claims, poolConsumer(trial.pool, lane))).num_waiting > 0) return undefined;
      } catch (error) {
        if (!isNotFound(error)) throw error;
      }
    }
    return `The pool ${trial.pool} has no worker.`;
  }

  private async sequenceOf(trial: TrialKey): Promise<number | undefined> {
    const manager = await this.topology.manager();
    const held = await nextQueued(manager, subjects.held(trial.pool, 'sandbox', '*', nameOf(trial)));
    return (held ?? (await manager.streams.getMessage(streams.claims, { last_by_subj: subjectOf(trial) })))?.seq;
  }
}
