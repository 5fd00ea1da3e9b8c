import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@countersign/contracts/problem';
import type { Random } from '../random';
import type { Door, Doors } from './doors';
import type { QueueHistory } from './history';
import type { Work } from './work';

const TICK_MS = 250;
/** The workers must be able to clear it once the faults are over, however slow the machine is. */
const BACKLOG = 12;
const LEASE_SECONDS = 3;
/** What a worker does with each task that it takes. One that walks away stands for one that died. */
const DEEDS = [...Array(7).fill('claim'), 'heartbeat', 'give back', 'walk away'];
/** Durable calls go one at a time and never wait, so workers take no task that way, and send few others. */
const WAITING_DOORS: Door[] = ['http', 'request'];

/** Tasks that are nobody's, and workers that take them under short leases. */
export class Takers {
  readonly history: QueueHistory = { tasks: [], takings: [], surprises: [] };
  private readonly abandon = new AbortController();
  private readonly claimed = new Set<string>();
  private creating = 0;
  private isEnding = false;
  private ticker?: NodeJS.Timeout;

  constructor(
    private readonly lead: Doors,
    private readonly workers: Doors[],
    private readonly work: Work,
    private readonly random: Random,
  ) {
    setMaxListeners(0, this.abandon.signal);
  }

  start(): void {
    this.ticker = setInterval(() => void this.create().catch(this.note), TICK_MS);
    for (const worker of this.workers) void this.keepWorking(worker);
  }

  /** Creates nothing more, and gives the workers this long to claim what is left. */
  async finish(patienceMs: number): Promise<void> {
    clearInterval(this.ticker);
    this.isEnding = true;
    const isDone = () => this.creating === 0 && this.history.tasks.every((id) => this.claimed.has(id));
    for (const end = performance.now() + patienceMs; !isDone() && performance.now() < end;) await sleep(100);
    this.abandon.abort();
  }

  private async create(): Promise<void> {
    if (this.creating + this.history.tasks.length - this.claimed.size >= BACKLOG) return;
    const contract = { title: 'For whoever takes it', acceptance_criteria: ['It is deployed'], ...this.work.terms };
    const input = { ...contract, priority: this.random.pick([0, 0, 1, 2]) };
    this.creating++;
    const creation = this.lead.call(this.random.pick(WAITING_DOORS), 'create_task', input, this.abandon.signal);
    this.history.tasks.push((await creation.finally(() => this.creating--)).id);
  }

  private async keepWorking(worker: Doors): Promise<void> {
    while (!this.abandon.signal.aborted) await this.takeOne(worker).catch(this.note);
  }

  private async takeOne(worker: Doors): Promise<void> {
    const {
      random,
      abandon: { signal },
    } = this;
    const task = await worker.call(random.pick(WAITING_DOORS), 'take_task', { lease: LEASE_SECONDS, wait: 2 }, signal);
    if (!task) return;
    const task_id = task.id;
    const { position } = task.history.findLast(({ type }) => type === 'task.assigned')!;
    this.history.takings.push({ taskId: task_id, worker: task.assignee!, position });
    const deed = this.isEnding ? 'claim' : random.pick(DEEDS);
    const door = random.percent(5) ? 'durable' : random.pick(WAITING_DOORS);
    if (deed === 'walk away') return;
    if (deed === 'give back') return void (await worker.call(door, 'release_task', { task_id }, signal));
    if (deed === 'heartbeat') await worker.call(door, 'heartbeat', { task_id }, signal);
    await worker.call(door, 'claim_done', { task_id, summary: 'Done', commit: this.work.commitFor(true) }, signal);
    this.claimed.add(task_id);
  }

  /** A fault can outlast any lease, so a worker may well hear that its task has gone. */
  private readonly note = (error: unknown): void => {
    const isExpected = this.abandon.signal.aborted || (error instanceof Problem && error.code === 'E_RELEASED');
    if (!isExpected) this.history.surprises.push(String(error));
  };
}
