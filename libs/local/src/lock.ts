import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';

/**
 * Takes the kernel's lock on a folder and returns the descriptor that holds it, or nothing if another holder outlasts `seconds`.
 * The lock ends with the last process that has the descriptor, so unlike a pid file it is never stale.
 */
export async function lockFolder(folder: string, seconds: number): Promise<number | undefined> {
  const descriptor = openSync(folder, 'r');
  const flock = spawn('flock', ['--wait', String(seconds), '3'], {
    stdio: ['ignore', 'ignore', 'inherit', descriptor],
  });
  const [code] = await once(flock, 'exit');
  if (code === 0) return descriptor;
  closeSync(descriptor);
  return undefined;
}

/** Long enough for the processes of a killed server to notice and end. */
const SERVER_EXIT_SECONDS = 15;

/** Gives `start` the lock's descriptor to pass to a server, which then holds the lock for as long as it lives. */
export async function withServerLock<T>(folder: string, start: (descriptor: number) => Promise<T>): Promise<T> {
  const descriptor = await lockFolder(folder, SERVER_EXIT_SECONDS);
  if (descriptor === undefined) throw new Error(`Another server is using ${folder}. Stop it, or use another folder.`);
  try {
    return await start(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
