import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { Answer, Command, RuleInput, RuleName } from '@countersign/domain/decide';
import type { Decision } from '@countersign/domain/decision';
import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { redacted } from './clean';
import { append, askForTurn } from '../store/append';
import { Database, isRefusal } from '../store/database';
import { Batch } from './batch';
import { FairQueue } from './fair-queue';
import { LogClock } from './log-clock';
import { logMetrics } from './metrics';
import { Replica } from './replica';
import type { Origin, Submission } from './submission';
import { Watchers } from './watchers';

/** Small enough that Postgres, NATS and the workers have one batch to work on while the next is decided. */
const BATCH_COMMANDS = 256;
/** How soon a replica that is not writing hears of another's events: while someone waits on it, and otherwise. */
const FOLLOW_MS = 25;
const IDLE_FOLLOW_MS = 500;
/** The other replica needs several round trips to catch up, decide and append, however long each of them takes. */
const GIVE_WAY_MS = 100;
const GIVE_WAY_ROUND_TRIPS = 10;
/** Repeated commands come in spells, as after an outage. Only then are keys looked up first, which costs a round trip. */
const REPEATS_MS = 10_000;

type Listener = (decision: Decision, traceparent?: string) => void;
type Waiter = Pick<Submission, 'resolve' | 'reject'>;

/**
 * Group commit. Whatever arrives while one batch is being stored makes the next, so a lone command waits for no timer.
 * A batch is stored only if the head is still the one it was decided against, so every rule holds across replicas.
 */
@Injectable()
export class Writer implements OnModuleInit, OnModuleDestroy {
  private readonly queue = new FairQueue();
  private readonly clock = new LogClock();
  private readonly follower = new Loop('follow-the-log', FOLLOW_MS, () => this.follow());
  private readonly listeners: Listener[] = [];
  private syncs: Waiter[] = [];
  private running = false;
  private currentAt = 0;
  private expectRepeatsUntil = 0;
  private turns?: number;
  private othersWait = false;

  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly watchers: Watchers,
  ) {}

  /** The listener hears each decision of this replica's once its events are on disk, before the caller is answered. */
  onStored(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Answers once the command's events are on disk. No secret gets past this point. */
  submit<Name extends RuleName>(name: Name, input: RuleInput<Name>, call: Origin): Promise<Answer<Name>> {
    return new Promise((resolve, reject) => {
      if (this.queue.size >= limits.queuedCommands) {
        throw new Problem('E_UNAVAILABLE', 'Too many commands are waiting. Try again shortly.', { retry_after: 1 });
      }
      this.queue.add({ command: { name, input: redacted(input) } as Command, call, resolve, reject });
      void this.run();
    });
  }

  /** Answers once the replica has everything that any replica had acknowledged when this was called. */
  sync(): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.syncs.push({ resolve, reject });
      void this.run();
    });
  }

  async onModuleInit(): Promise<void> {
    // The first catches up, and the second sets the clock.
    await this.sync();
    await this.sync();
    this.follower.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.follower.stop();
  }

  private async follow(): Promise<void> {
    if (performance.now() - this.currentAt >= (this.watchers.anyoneWaits ? FOLLOW_MS : IDLE_FOLLOW_MS))
      await this.sync();
  }

  private async run(): Promise<void> {
    if (this.running) return;
    this.running = true;
    // The other commands of this turn of the event loop join the batch.
    await nextTurn();
    while (this.queue.size > 0 || this.syncs.length > 0) {
      const [submissions, syncs] = [this.queue.take(BATCH_COMMANDS), this.syncs];
      this.syncs = [];
      try {
        await this.commitOrSplit(submissions);
        for (const { resolve } of syncs) resolve(undefined);
        if (this.othersWait) await this.giveWay();
      } catch (error) {
        for (const { reject } of [...submissions, ...syncs]) reject(error);
      }
      this.currentAt = performance.now();
    }
    this.running = false;
  }

  /** When Postgres refuses a batch for what it holds, each command is tried alone, and only the bad one fails. */
  private async commitOrSplit(submissions: Submission[]): Promise<void> {
    try {
      await this.commit(submissions);
    } catch (error) {
      if (!isRefusal(error) || submissions.length < 2) throw error;
      for (const submission of submissions) await this.commit([submission]).catch(submission.reject);
      await this.commit([]);
    }
  }

  private async commit(submissions: Submission[]): Promise<void> {
    for (let losses = 0; ;) {
      const started = performance.now();
      const batch = new Batch(this.replica, this.database);
      const expectRepeats = started < this.expectRepeatsUntil;
      const changes = await batch.decide(submissions, this.clock.now(), expectRepeats);
      const repeats = !expectRepeats && (await batch.hasRepeats(submissions));
      const outcome = repeats ? 'key' : await append(this.database.writer, this.replica.head, changes);
      if (typeof outcome === 'object') {
        this.clock.set(outcome.time, started);
        this.othersWait = changes.events.length > 0 && losses === 0 && outcome.turns !== (this.turns ?? outcome.turns);
        this.turns = outcome.turns;
        if (changes.events.length > 0) {
          this.replica.advance(batch.head, batch.state.installation, changes);
          for (const { decision, call } of batch.decided)
            for (const listener of this.listeners) listener(decision, call.traceparent);
          logMetrics.committed(changes.events, submissions.length, performance.now() - started);
        }
        return batch.answer();
      }
      if (outcome === 'key') {
        this.expectRepeatsUntil = performance.now() + REPEATS_MS;
        continue;
      }
      if (submissions.length > 0) logMetrics.conflicts.inc();
      if (++losses > 1) await askForTurn(this.database.writer);
      await this.replica.catchUp();
      if (submissions.length === 0) return;
    }
  }

  /** A busy replica always has an append under way, so another could lose the race for the head for ever. */
  private async giveWay(): Promise<void> {
    this.othersWait = false;
    const until = performance.now() + GIVE_WAY_MS;
    for (let trips = 0; trips < GIVE_WAY_ROUND_TRIPS || performance.now() < until; trips++) {
      if (await this.replica.catchUp()) return;
      await sleep(2);
    }
  }
}
