import { median } from '../../services/cli/src/prove/statistics';
import type { System } from './system';
import { cpuMicroseconds, type Processes } from './usage';

export const IN_FLIGHT = 256;

type Callers = Pick<System, 'assigner' | 'worker'>;

export const healthTask = (checkUrl: string) => ({
  title: 'Bring the health endpoint back',
  acceptance_criteria: ['The endpoint answers with status 200'],
  assignee: 'builder',
  verification_steps: [{ type: 'http' as const, name: 'health', command: checkUrl, expect: 'status_code:200' }],
});

/** Two calls: create, and a claim that waits for its verdict. Answers the milliseconds from claim to verdict. */
export async function lifecycle({ assigner, worker }: Callers, checkUrl: string): Promise<number> {
  const { id } = await assigner.call('create_task', healthTask(checkUrl));
  const claimedAt = performance.now();
  const { status } = await worker.call('claim_done', { task_id: id, summary: 'Restarted the gateway.', wait: 30 });
  if (status !== 'verified') throw new Error(`Task ${id} is ${status}, and should be verified.`);
  return performance.now() - claimedAt;
}

export interface Load {
  warmUp: number;
  seconds: number;
  inFlight: number;
}

export interface Throughput {
  perSecond: number;
  /** For each lifecycle, by process. */
  cpuMicroseconds: Record<string, number>;
  /** With those of the warm-up and the drain. */
  lifecycles: number;
}

/**
 * Keeps `inFlight` lifecycles going, and counts those that end in a window. The warm-up runs into the window without a
 * pause, so it opens with as much background work owed as it closes with. Each edge lies on the end of a lifecycle,
 * so that a system which answers in batches is counted in whole batches.
 */
export async function throughput(run: () => Promise<unknown>, processes: Processes, load: Load): Promise<Throughput> {
  const edges: { time: number; lifecycles: number; cpu: Record<string, number> }[] = [];
  let nextEdge = performance.now() + load.warmUp * 1000;
  let lifecycles = 0;
  async function caller() {
    while (edges.length < 2) {
      await run();
      lifecycles++;
      const time = performance.now();
      if (time < nextEdge) continue;
      edges.push({ time, lifecycles, cpu: cpuMicroseconds(processes) });
      nextEdge = time + load.seconds * 1000;
    }
  }
  await Promise.all(Array.from({ length: load.inFlight }, caller));
  const [first, last] = [edges[0]!, edges[1]!];
  const counted = last.lifecycles - first.lifecycles;
  return {
    perSecond: (counted * 1000) / (last.time - first.time),
    cpuMicroseconds: Object.fromEntries(
      Object.keys(processes).map((name) => [name, (last.cpu[name]! - first.cpu[name]!) / counted]),
    ),
    lifecycles,
  };
}

/** One lifecycle at a time. */
export async function latency(run: () => Promise<number>, seconds: number) {
  const taken: number[] = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end;) taken.push(await run());
  return { p50: median(taken), lifecycles: taken.length };
}
