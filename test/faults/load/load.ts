import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../random';
import { type Door, DOORS, type Doors } from './doors';
import type { Lifecycle, SentClaim } from './history';
import type { Work, Works } from './work';

const TICK_MS = 100;
/** Durable commands go one at a time, so more of them would only make a probe measure their queue. */
const IN_FLIGHT: Record<Door, number> = { http: 400, request: 1000, durable: 4 };
const DOOR_MIX: Door[] = [...Array(6).fill('http'), ...Array(13).fill('request'), 'durable'];
/** The truth of each claim in turn. Three false ones escalate. */
const STORIES = [
  ...Array(40).fill([true]),
  ...Array(8).fill([false, true]),
  [false, false, true],
  [false, false, false],
];
/** Sandboxes cost a hundred times what an HTTP step does, so they come by the clock and not by the rate. */
const TICKS_PER_SANDBOX = 10;

/** Clients that create tasks, claim them truly and falsely, and wait for each verdict. */
export class Load {
  readonly history: Lifecycle[] = [];
  ended = 0;
  private readonly inFlight: Record<Door, Set<unknown>> = { http: new Set(), request: new Set(), durable: new Set() };
  private readonly abandon = new AbortController();
  private ticker?: NodeJS.Timeout;

  constructor(
    private readonly lead: Doors,
    private readonly builder: Doors,
    private readonly works: Works,
    private readonly random: Random,
  ) {
    setMaxListeners(0, this.abandon.signal);
  }

  start(perSecond: number, most: number): void {
    const { random, works } = this;
    let ticks = 0;
    const begin = (work: Work): void => {
      const [door, story] = [random.pick(DOOR_MIX), random.pick(STORIES)];
      if (this.inFlight[door].size < IN_FLIGHT[door] && this.history.length < most) void this.live(door, work, story);
    };
    this.ticker = setInterval(() => {
      for (let count = 0; count < (perSecond * TICK_MS) / 1000; count++)
        begin(random.percent(20) ? works.slow : works.http);
      if (++ticks % TICKS_PER_SANDBOX === 0) begin(random.pick([works.command, works.checkout]));
    }, TICK_MS);
  }

  /** The time until a new task is verified through every door, or `patienceMs` if that comes first. */
  async probe(patienceMs: number): Promise<Record<Door, number>> {
    const started = performance.now();
    const times = DOORS.map(async (door) => {
      await within(patienceMs, this.live(door, this.works.http, [true]));
      return [door, Math.round(performance.now() - started)];
    });
    return Object.fromEntries(await Promise.all(times));
  }

  /** Starts nothing more, and gives what is under way this long to end. */
  async finish(patienceMs: number): Promise<void> {
    clearInterval(this.ticker);
    await within(patienceMs, Promise.all(DOORS.flatMap((door) => [...this.inFlight[door]])));
    this.abandon.abort();
  }

  private live(door: Door, work: Work, story: boolean[]): Promise<void> {
    const lifecycle: Lifecycle = { title: `Lifecycle ${this.history.length + 1} by ${door}`, claims: [] };
    this.history.push(lifecycle);
    const living = this.tell(lifecycle, door, work, story)
      .catch((error) => void (this.abandon.signal.aborted || (lifecycle.surprise = String(error))))
      .finally(() => this.inFlight[door].delete(living));
    this.inFlight[door].add(living);
    return living;
  }

  private async tell(lifecycle: Lifecycle, door: Door, work: Work, story: boolean[]): Promise<void> {
    const { signal } = this.abandon;
    const started = performance.now();
    const contract = { title: lifecycle.title, acceptance_criteria: ['It is deployed'], assignee: 'builder' };
    let task = await this.lead.call(door, 'create_task', { ...contract, ...work.terms }, signal);
    const task_id = (lifecycle.taskId = task.id);
    for (const truth of story) {
      const sent: SentClaim = { truth, acknowledged: false };
      const claim = lifecycle.claims.push(sent);
      const input = { task_id, summary: `Claim ${claim}`, commit: work.commitFor(truth) };
      task = await this.builder.call(door, 'claim_done', input, signal);
      sent.acknowledged = true;
      // A durable call never waits.
      const reading = door === 'durable' ? 'request' : door;
      while (task.claims[claim - 1]?.status === 'open')
        task = await this.builder.call(reading, 'get_task', { task_id, claim, wait: 3 }, signal);
      sent.told = task.claims[claim - 1]?.status;
      if (task.status !== 'in_progress') break;
    }
    lifecycle.ms = performance.now() - started;
    this.ended++;
  }
}

const within = (ms: number, promise: Promise<unknown>): Promise<unknown> =>
  Promise.race([promise, sleep(ms, undefined, { ref: false })]);
