import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import { natsClient } from '@countersign/client/nats';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { createTask, SECRET } from '../support/tasks';

const stack = useStack();
let builder: TestActor;
beforeAll(async () => void (builder = await stack.actor('builder', ['worker'])));

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const newTask = async () => (await createTask(stack.admin, { assignee: 'builder' })).id;

async function claimWith(bytes: Buffer) {
  const file = join(stack.folder, 'test.log');
  writeFileSync(file, bytes);
  const args = ['claim', await newTask(), '-m', 'Done', '--evidence', `test=${file}`];
  return cli(args, { url: stack.url, token: builder.token, cwd: stack.folder });
}

it('holds evidence in UTF-16, as PowerShell writes it, to the gates', async () => {
  expect(await claimWith(utf16(`✖ adds (1ms)\r\nusing ${SECRET}\r\n`))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/test:1 .*failed_test[^]*test:2 .*secret_found/),
  });
});

it('says why a file that is not text cannot be evidence', async () => {
  expect(await claimWith(Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('test.log is not text: it holds NUL bytes'),
  });
});

it.each<[string, () => Promise<Client>]>([
  ['HTTP', async () => stack.client(builder.token)],
  ['NATS', () => natsClient({ url: stack.nats.urls.orchestrator, token: builder.token })],
])('lets no UTF-16 that a client misread past the gates or into the record, over %s', async (door, connect) => {
  const [client, task_id] = await Promise.all([connect(), newTask()]);
  if (door === 'NATS') onTestFinished(() => client.close());
  const text = utf16(`not ok 1 adds\r\nusing ${SECRET}\r\n`).toString();
  await expect(
    client.call('claim_done', { task_id, summary: 'Done', evidence: [{ kind: 'test', text }] }),
  ).rejects.toMatchObject({ details: { findings: [{ rule: 'failed_test' }, { code: 'secret_found' }] } });
  await client.call('block_task', { task_id, reason: text });
  const record = JSON.stringify(await stack.admin.call('list_events', { limit: 1000 })).replaceAll('␀', '');
  expect(record).toContain('using [REDACTED]');
  expect(record).not.toContain(SECRET);
});
