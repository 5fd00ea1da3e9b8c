import type { Input } from '@countersign/contracts/operations';
import { Notice } from '@countersign/contracts/notice';
import type { RunResult } from '@countersign/contracts/run';
import { serviceClient } from '@countersign/client/nats';
import { subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { onTestFinished, vi } from 'vitest';
import type { Stack, TestActor } from '../support/stack';

export const eventually = <Value>(look: () => Value | Promise<Value>) =>
  vi.waitFor(look, { timeout: 30_000, interval: 25 });

export const httpStep = (name: string, more = {}) => ({
  type: 'http' as const,
  command: 'http://127.0.0.1:9/',
  name,
  ...more,
});

export async function assign(assigner: TestActor, assignee: TestActor, more: Partial<Input<'create_task'>> = {}) {
  const contract = { title: 'Mend the export', acceptance_criteria: ['The export has a header row'] };
  return (await assigner.call('create_task', { ...contract, assignee: assignee.name, ...more })).id;
}

export const claim = (worker: TestActor, task_id: string) =>
  worker.call('claim_done', { task_id, summary: 'All is well.' });

export async function strike(worker: TestActor, judge: TestActor, task_id: string, times = 3, notes = 'No header.') {
  for (let count = 0; count < times; count++) {
    await claim(worker, task_id);
    await judge.call('verify', { task_id, verdict: 'rejected', notes });
  }
}

/** Calls tasks as one of its own services does, for the length of a test. */
export async function asService(stack: Pick<Stack, 'nats'>, user: 'reconciler' | 'escalation' | 'verifier-default') {
  const connection = await connectNats(stack.nats.urls[user], { name: user });
  onTestFinished(() => connection.close());
  const client = serviceClient(connection, user === 'verifier-default' ? subjects.pool('default') : subjects[user]);
  const report = (task_id: string, claim: number, result: Partial<RunResult>) =>
    client.call('report_run', {
      ...{ task_id, claim, run: 1, worker: 'test', outcome: 'failed', steps: [], findings: [], disclosures: [] },
      ...result,
    });
  return Object.assign(client, { report });
}

/** The notices about a task or a pool, as the record has them. */
export async function noticesOf({ sql }: Pick<Stack, 'sql'>, subject: string) {
  const { rows } = await sql.query(
    'SELECT state FROM countersign.notices WHERE $1 IN (task_id, pool) ORDER BY position',
    [subject],
  );
  return rows.map(({ state }) => Notice.parse(JSON.parse(state)));
}
