import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { type Connection, connectionFile, readConnection } from './connection';
import { lockFolder } from './lock';
import { readPrivateJson, writePrivateJson } from './private-file';
import { PROGRAM } from './program';

/** How a person last started the server. An agent's hook starts it the same way, and never with its own environment. */
export interface Launch {
  node: string;
  /** When the program was built, so that a server which is older than its files can be told. */
  built: number;
  env: Record<string, string>;
}

/** The data folder's lock, which a server in the background inherits from whoever started it. */
export const INHERITED_LOCK = 3;

const STOP_SECONDS = 60;
const POLL_SECONDS = 0.1;

const launchFile = (data: string): string => join(data, 'launch.json');
const stoppedFile = (data: string): string => join(data, 'stopped');
const logFile = (data: string): string => join(data, 'logs', 'up.log');

export const launchWith = (env: Launch['env']): Launch => ({
  node: process.execPath,
  built: statSync(PROGRAM).mtimeMs,
  env,
});

export const readLaunch = (data: string): Launch | undefined => readPrivateJson<Launch>(launchFile(data));

/** Records that a person wants the server to run, and how. */
export function allowServer(data: string, launch: Launch): void {
  mkdirSync(join(data, 'logs'), { recursive: true, mode: 0o700 });
  writePrivateJson(launchFile(data), launch);
  rmSync(stoppedFile(data), { force: true });
}

/** Goes back to how the server was started before, since a setting that keeps it from starting must not be kept. */
export const restoreLaunch = (data: string, earlier: Launch | undefined): void =>
  earlier ? writePrivateJson(launchFile(data), earlier) : rmSync(launchFile(data), { force: true });

/** A running server sees this file and stops, and no hook starts it while the file is there. */
export const forbidServer = (data: string): void => writeFileSync(stoppedFile(data), '');

/** A server whose folder was deleted has nothing left to serve, and nothing else could stop it. */
export const isForbidden = (data: string): boolean => existsSync(stoppedFile(data)) || !existsSync(launchFile(data));

/** Whether a server holds the folder, also while it starts or stops, and still does after `seconds`. */
export async function isServed(data: string, seconds = 0): Promise<boolean> {
  if (!existsSync(data)) return false;
  const lock = await lockFolder(data, seconds);
  if (lock !== undefined) closeSync(lock);
  return lock === undefined;
}

/** Stops the server until a person starts it again, and answers whether one was running. */
export async function stopServer(data: string): Promise<boolean> {
  if (!existsSync(data)) return false;
  const wasRunning = await isServed(data);
  forbidServer(data);
  if (await isServed(data, STOP_SECONDS))
    throw new Error(`The server on ${data} has not stopped after ${STOP_SECONDS} s. End it where it was started.`);
  rmSync(connectionFile(data), { force: true });
  return wasRunning;
}

/** The second fork leaves the server no parent, so an agent that ends all of its descendants does not end it. */
async function launch(data: string, lock: number): Promise<void> {
  const { node, env } = readLaunch(data) as Launch;
  rmSync(connectionFile(data), { force: true });
  mkdirSync(join(data, 'logs'), { recursive: true, mode: 0o700 });
  const log = openSync(logFile(data), 'w', 0o600);
  const command = [existsSync(node) ? node : process.execPath, PROGRAM, 'up', '--data', data, '--detached'];
  const setsid = spawn('setsid', ['--fork', ...command], { cwd: '/', env, stdio: ['ignore', log, log, lock] });
  closeSync(log);
  await once(setsid, 'exit');
}

/**
 * Starts the server in the background unless one holds the folder, and answers whether it did. It does not wait for
 * the server. The lock passes straight to the new process, so of any number of callers just one starts it.
 */
export async function wakeServer(data: string): Promise<boolean> {
  const lock = await lockFolder(data, 0);
  if (lock === undefined) return false;
  try {
    if (isForbidden(data)) {
      const why = readLaunch(data) ? 'The local server was stopped on purpose' : 'The local server is not running';
      throw new Error(`${why}. Start it with \`countersign up --background\`.`);
    }
    await launch(data, lock);
    return true;
  } finally {
    closeSync(lock);
  }
}

/** After a crash the file is still there, until whoever has just taken the lock removes it. */
async function liveConnection(data: string): Promise<Connection | undefined> {
  const connection = readConnection(data);
  if (!connection) return undefined;
  const { hostname, port } = new URL(connection.url);
  const socket = connect(Number(port), hostname);
  return once(socket, 'connect')
    .then(
      () => connection,
      () => undefined,
    )
    .finally(() => socket.destroy());
}

/** Wakes the server, and waits until it is ready. */
export async function reachServer(data: string, seconds: number): Promise<Connection> {
  const deadline = Date.now() + seconds * 1000;
  const wasWoken = await wakeServer(data);
  for (;;) {
    const connection = await liveConnection(data);
    if (connection) return connection;
    if (Date.now() > deadline)
      throw new Error(`The local server is not ready after ${seconds} s. Its logs are in ${join(data, 'logs')}.`);
    if (await isServed(data, POLL_SECONDS)) continue;
    // Someone else's server has ended, or was on its way down.
    if (!wasWoken || isForbidden(data)) return reachServer(data, seconds);
    const said = readFileSync(logFile(data), 'utf8').trim().slice(-2000);
    throw new Error(
      `The local server did not start. \`countersign doctor\` may say why. From ${logFile(data)}:\n${said}`,
    );
  }
}
