import type { Client } from '@countersign/client/client';
import { waitsFor } from '@countersign/client/describe';
import { describeTests } from '@countersign/client/describe-progress';
import type { Task } from '@countersign/contracts/task';
import { StatusLine } from './prove/status-line';

const RESTART_SECONDS = 60;
const IDLE_SECONDS = 3600;

/** Says on standard error what the claim waits for. Without `seconds`, it stays for as long as a worker is at it. */
export async function awaitVerdict(client: Client, claimed: Task, seconds: number | undefined): Promise<Task> {
  const [claim, status] = [claimed.claims.length, new StatusLine({ piped: 'lines' })];
  let [task, since] = [claimed, performance.now()];
  try {
    for (;;) {
      const { progress, claims } = task;
      if (progress && seconds === undefined) since = performance.now();
      const left = (seconds ?? IDLE_SECONDS) - (performance.now() - since) / 1000;
      if (claims[claim - 1]?.status !== 'open' || claims[claim - 1]?.deferred || left <= 0) return task;
      const retry = claims[claim - 1]?.inconclusive;
      const waits = progress ? `Claim ${claim}: ${progress.doing}` : `Claim ${claim} waits for ${waitsFor(task)}`;
      status.show(retry ? `Could not check, and will try again: ${retry.reason}` : waits, describeTests(progress));
      const wait = Number(Math.min(1, left).toFixed(3));
      task = await client.call('get_task', { task_id: task.id, claim, wait }, { retrySeconds: RESTART_SECONDS });
    }
  } finally {
    status.close();
  }
}
