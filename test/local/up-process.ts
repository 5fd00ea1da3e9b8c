import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { httpClient } from '@countersign/client/http';
import { readConnection } from '@countersign/local/connection';
import { isRunning } from '@countersign/local/testing/processes';
import { expect, onTestFinished } from 'vitest';

export function procFile(pid: number, name: string) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** A process and all of its descendants. */
export function family(pid: number) {
  const all = readdirSync('/proc').map(Number).filter(Boolean);
  const parents = new Map(all.map((other) => [other, Number(/PPid:\s+(\d+)/.exec(procFile(other, 'status'))?.[1])]));
  const members = [pid];
  for (const member of members) members.push(...all.filter((other) => parents.get(other) === member));
  return members.map((member) => ({ pid: member, command: procFile(member, 'cmdline').replaceAll('\0', ' ') }));
}

/** A child has its parent's command line until it starts its own program. */
export function serversOn(data: string) {
  const isServer = (pid: number) => procFile(pid, 'cmdline').includes(`\0up\0--data\0${data}\0`);
  const parentOf = (pid: number) => Number(/PPid:\s+(\d+)/.exec(procFile(pid, 'status'))?.[1]);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => isServer(pid) && !isServer(parentOf(pid)));
}

export function killAll(processes: { pid: number }[]) {
  for (const { pid } of processes) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has already followed its parent.
    }
  }
}

export const expectEnded = (processes: { pid: number }[]) =>
  expect.poll(() => processes.filter(({ pid }) => isRunning(pid)), { timeout: 20_000 }).toEqual([]);

/** Runs a command that ends in `countersign up`, and resolves once that says it is running. */
export async function startUp(
  data: string,
  command = [process.execPath, 'dist/countersign.js', 'up'],
  env = process.env,
) {
  const child = spawn(command[0]!, [...command.slice(1), '--data', data, '--port', '0'], { env });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await exited;
  });
  let output = '';
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => (output += chunk).includes('Ctrl-C') && resolve(undefined));
    }
    child.once('close', () => reject(new Error(output)));
  });
  const connection = readConnection(data)!;
  const as = (token: string) => {
    const client = httpClient({ url: connection.url, token });
    onTestFinished(() => client.close());
    return client;
  };
  return { child, exited, connection, as, admin: as(connection.admin_token), output: () => output };
}
