import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wakeServer } from '@countersign/local/background';
import { run } from '@countersign/local/run';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { expectEnded, family, killAll, startUp } from './up-process';

// One folder for all, as a user has: each start also recovers from however the last one ended.
const data = mkdtempSync(join(tmpdir(), `countersign's "données" `));
afterAll(() => rmSync(data, { recursive: true, force: true }));

async function listen(handler?) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

const failingUp = (...args) => run(process.execPath, ['dist/countersign.js', 'up', ...args]);

it('serves, keeps the folder to itself, restarts what dies, and stops everything on Ctrl-C', async () => {
  const { child, exited, connection, admin, output } = await startUp(data);
  expect(output()).toMatch(new RegExp(`Inspector +${connection.url}/\\S+ +\\(works once\\)`));
  expect(output()).not.toContain(connection.admin_token);
  expect(family(child.pid!).filter(({ command }) => command.includes('serve forge'))).toEqual([]);
  expect(statSync(join(data, 'connection.json')).mode & 0o777).toBe(0o600);
  await expect(failingUp('--data', data)).rejects.toThrow(`already running at ${connection.url}`);

  const victims = family(child.pid!).filter(({ command }) => /serve tasks|postgres -D|nats-server/.test(command));
  expect(victims).toHaveLength(3);
  killAll(victims);
  expect(await admin.call('create_actor', { name: 'survivor', roles: ['viewer'] })).toMatchObject({ name: 'survivor' });
  expect(output()).toContain('tasks ended (SIGKILL)');

  const processes = family(child.pid!);
  child.kill('SIGINT');
  expect(await exited).toEqual([0, null]);
  await expectEnded(processes);
  expect(existsSync(join(data, 'connection.json'))).toBe(false);
  await expect(wakeServer(data)).rejects.toThrow('stopped on purpose');
});

it('loses no acknowledged command when everything is killed under load, and finishes the open claims', async () => {
  let answering = false;
  const port = await listen((_, response) => answering && response.end('fine'));
  const before = await startUp(data);
  const { token } = await before.admin.call('create_actor', { name: 'builder', roles: ['worker'] });
  const builder = before.as(token);
  const contract = {
    title: 'Bring the service up',
    acceptance_criteria: ['It answers'],
    assignee: 'builder',
    verification_steps: [{ type: 'http' as const, name: 'health', command: `http://127.0.0.1:${port}/` }],
  };
  const [created, claimed] = [[], []] as [string[], string[]];
  const processes = family(before.child.pid!);

  async function work() {
    for (;;) {
      const { id } = await before.admin.call('create_task', contract, { retrySeconds: 0 });
      created.push(id);
      await builder.call('claim_done', { task_id: id, summary: 'It is up' }, { retrySeconds: 0 });
      if (claimed.push(id) === 100) killAll(family(before.child.pid!));
    }
  }
  await Promise.allSettled(Array.from({ length: 16 }, work));
  expect(claimed.length).toBeGreaterThanOrEqual(100);
  await expectEnded(processes);

  answering = true;
  const after = await startUp(data);
  for (const task_id of created) expect(await after.admin.call('get_task', { task_id })).toMatchObject({ id: task_id });
  for (const id of claimed)
    expect(await after.admin.waitForVerdict(id, 1)).toMatchObject({ status: 'verified', strikes: 0 });

  await run(process.execPath, ['dist/countersign.js', 'down', '--data', data]);
  expect(await after.exited).toEqual([0, null]);
}, 120_000);

it('leaves nothing behind when it alone is killed, and says so when the sandbox does not work', async () => {
  const { child, output } = await startUp(data, undefined, { ...process.env, COUNTERSIGN_BWRAP: '/bin/false' });
  expect(output()).toContain('countersign doctor');

  const processes = family(child.pid!);
  child.kill('SIGKILL');
  await expectEnded(processes);
});

it('names a port that is taken or is no port', async () => {
  const port = await listen();
  await expect(failingUp('--data', data, '--port', String(port))).rejects.toThrow(`Port ${port} is taken`);
  await expect(failingUp('--port', '80a')).rejects.toThrow('from 0 to 65535');
});
