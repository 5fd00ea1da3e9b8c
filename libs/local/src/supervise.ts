import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from './child';

export type Running = Pick<Child, 'pid' | 'exited' | 'stop'>;

export interface Supervised<T extends Running> {
  /** The latest process. */
  current(): T;
  stop(): Promise<void>;
}

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;

/** Keeps a process running. Only the first start can fail: later ones are reported and repeated, ever more slowly. */
export async function supervise<T extends Running>(
  name: string,
  start: () => Promise<T>,
  report: (message: string) => void,
): Promise<Supervised<T>> {
  const stopping = new AbortController();
  let running = await start();

  async function restartForever(): Promise<void> {
    let pause = FIRST_PAUSE_MS;
    let trouble: string | undefined;
    for (;;) {
      const since = Date.now();
      const ending = await running.exited;
      if (stopping.signal.aborted) return;
      report(trouble ?? `${name} ended (${ending}). Starting it again.`);
      pause = Date.now() - since > LONGEST_PAUSE_MS ? FIRST_PAUSE_MS : Math.min(pause * 2, LONGEST_PAUSE_MS);
      if (await sleep(pause, false, { signal: stopping.signal }).catch(() => true)) return;
      try {
        running = await start();
        trouble = undefined;
      } catch (error) {
        trouble = (error as Error).message;
      }
      if (stopping.signal.aborted) return running.stop();
    }
  }
  const restarting = restartForever();

  return {
    current: () => running,
    async stop() {
      stopping.abort();
      await running.stop();
      await restarting;
    },
  };
}
