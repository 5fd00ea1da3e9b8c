import { equal } from 'node:assert/strict';
import { join } from 'node:path';
import { freePort } from '@countersign/local/ports';
import { readPrivateJson } from '@countersign/local/private-file';
import { findBubblewrap } from '@countersign/local/programs';
import { startService, whyNotReady } from '@countersign/local/service';
import { type Countersign, startCountersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import type { Scope } from '../../scope';
import type { Measure } from '../measure';

const SLOTS = { COUNTERSIGN_CONCURRENCY: '2' };
const CLAIMS = 32;
const STEP = { type: 'command', name: 'wait', command: 'sleep 1' } as const;

async function addWorker(scope: Scope, { local }: Countersign): Promise<void> {
  const nats = readPrivateJson<{ port: number; passwords: Record<string, string> }>(
    join(local.data, 'nats/state.json'),
  )!;
  const [folder, port] = [scope.folder(), await freePort()];
  const env = {
    ...process.env,
    ...SLOTS,
    NATS_URL: `nats://verifier-default:${nats.passwords['verifier-default']}@127.0.0.1:${nats.port}`,
    COUNTERSIGN_DATA: folder,
    COUNTERSIGN_BWRAP: await findBubblewrap(),
  };
  const worker = await startService({ name: 'verifier', port, env, log: join(folder, 'log') });
  scope.defer(worker.stop);
  await worker.until(async () => (await whyNotReady(port)) === undefined);
}

/** Claims them all at once, and answers the time until the last verdict. */
async function drain({ assigner, worker }: Countersign, claims: number): Promise<number> {
  const contract = {
    title: 'Wait',
    acceptance_criteria: ['It waited'],
    assignee: 'builder',
    verification_steps: [STEP],
  };
  const tasks = await Promise.all(Array.from({ length: claims }, () => assigner.call('create_task', contract)));
  const claim = async ({ id }: { id: string }) =>
    equal((await worker.call('claim_done', { task_id: id, summary: 'Waited.', wait: 300 })).status, 'verified');
  return milliseconds(() => Promise.all(tasks.map(claim)));
}

export const workers: Measure = async function* ({ scope }) {
  const countersign = await startCountersign(scope, { env: SLOTS });
  await drain(countersign, 2);
  const one = await drain(countersign, CLAIMS);
  for (let added = 0; added < 3; added++) await addWorker(scope, countersign);
  await drain(countersign, 8);
  const four = await drain(countersign, CLAIMS);
  const note = `${CLAIMS} one-second commands, two slots a worker: ${show(four)} against ${show(one)} ms`;
  yield { what: 'four workers against one', value: one / four, unit: 'times', atLeast: 3.8, note };
};
