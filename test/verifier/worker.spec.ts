import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { step } from '@countersign/verifier/testing/context';
import { processesWith } from '@countersign/sandbox/testing/processes';
import { listen } from '@countersign/verifier/testing/server';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { startNats, type TestNats } from '../support/servers';
import { openPool } from './pool';

let nats: TestNats;
beforeAll(async () => void (nats = await startNats({ pools: ['busy', 'grouped', 'killed', 'paused', 'bare'] })));
afterAll(() => nats.stop());

const until = (check: () => unknown) => vi.waitUntil(check, 30_000);

/** A step that hangs, and the means to find its process. */
function hanging() {
  const mark = randomUUID();
  // Only the running program has this name. bubblewrap has the command's text from before its sandbox exists.
  return {
    step: step(`name=${mark}; exec -a "$name-runs" sleep 600`),
    isRunning: () => processesWith(`${mark}-runs`).length > 0,
  };
}

const leftovers = (data: string) =>
  readdirSync(join(data, 'workers'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    /scratch\/\w+-/.test(path),
  );

it('checks HTTP claims while its sandboxes are busy, and on SIGTERM reports the rest as inconclusive', async () => {
  const pool = await openPool(nats, 'busy');
  const worker = await pool.startWorker({ COUNTERSIGN_CONCURRENCY: '1', COUNTERSIGN_DRAIN_SECONDS: '0.1' });
  const { url } = await listen((_request, response) => response.end());
  const loud = await pool.check(
    ...Array.from({ length: 17 }, (_, n) => step('seq 15000; false', { name: `loud ${n}` })),
  );
  expect([loud.outcome, loud.steps.length]).toEqual(['failed', 17]);

  const slow = hanging();
  const slowReport = pool.check(slow.step);
  await until(slow.isRunning);
  await pool.publish('stray', 'not a dispatch');
  const quick = await Promise.all(Array.from({ length: 50 }, () => pool.check(step(url, { type: 'http' }))));
  expect(quick.map(({ outcome }) => outcome)).toEqual(Array(50).fill('passed'));
  const metrics = await worker.get('/metrics');
  expect(await metrics.text()).toContain('countersign_verifier_runs_total{pool="busy",outcome="passed"} 50');

  process.kill(worker.pid, 'SIGTERM');
  expect(await slowReport).toMatchObject({ outcome: 'inconclusive', reason: expect.stringContaining('shut down') });
  expect(await worker.exited).toBe(0);
  expect([slow.isRunning(), leftovers(pool.data), await pool.unacknowledged()]).toEqual([false, [], 0]);
});

it('lets no slow claim hold back those that came with it, or keep their slots', async () => {
  const pool = await openPool(nats, 'grouped');
  await pool.startWorker({ COUNTERSIGN_HTTP_CONCURRENCY: '2' });
  const release = new EventEmitter();
  const released = once(release, 'now');
  const { url } = await listen(async (request, response) =>
    response.end(request.url === '/slow' ? (await released)[0] : ''),
  );
  const get = (path: string) => [step(new URL(path, url).href, { type: 'http' })];
  const [slow, ...quick] = pool.checkTogether([get('/slow'), get('/'), get('/')]);
  expect(await Promise.all(quick)).toMatchObject([{ outcome: 'passed' }, { outcome: 'passed' }]);
  expect(await pool.check(...get('/'))).toMatchObject({ outcome: 'passed' });
  await until(async () => (await pool.unacknowledged('http')) === 1);
  release.emit('now', '');
  expect(await slow).toMatchObject({ outcome: 'passed' });
  await until(async () => (await pool.unacknowledged('http')) === 0);
});

it('leaves no process when it is killed, and its successor clears up and does not run the claim again', async () => {
  const pool = await openPool(nats, 'killed', { leaseMs: 1500 });
  const first = await pool.startWorker();
  const slow = hanging();
  const report = pool.check(slow.step);
  await until(slow.isRunning);
  process.kill(first.pid, 'SIGKILL');
  await until(() => !slow.isRunning());
  expect(leftovers(pool.data)).not.toEqual([]);

  await pool.startWorker();
  expect(await report).toMatchObject({ outcome: 'inconclusive', reason: expect.stringContaining('stopped answering') });
  expect(leftovers(pool.data)).toEqual([]);
});

it('does not blame the claim for a timeout while it was itself paused', async () => {
  const pool = await openPool(nats, 'paused');
  const worker = await pool.startWorker();
  let asked = false;
  const { url } = await listen(() => (asked = process.kill(worker.pid, 'SIGSTOP')));
  const report = pool.check(step(url, { type: 'http', timeout: 1 }));
  await until(() => asked);
  await sleep(1200);
  process.kill(worker.pid, 'SIGCONT');
  expect(await report).toMatchObject({ outcome: 'inconclusive', reason: expect.stringContaining('stood still') });
});

it('is not ready without a sandbox, and acknowledges a claim only once its report is answered', async () => {
  const pool = await openPool(nats, 'bare');
  const worker = await pool.startWorker({ COUNTERSIGN_BWRAP: join(pool.data, 'absent') });
  expect((await worker.get('/readyz')).status).toBe(503);
  let beforeAnswer;
  pool.tasks.beforeAnswer = async () => void (beforeAnswer = await pool.unacknowledged());
  expect(await pool.check(step('true'))).toMatchObject({
    outcome: 'inconclusive',
    reason: expect.stringContaining('bubblewrap'),
  });
  expect(beforeAnswer).toBe(1);
  await until(async () => (await pool.unacknowledged()) === 0);
});
