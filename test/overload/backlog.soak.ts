import { natsClient } from '@countersign/client/nats';
import { listen } from '@countersign/verifier/testing/server';
import { expect, it, onTestFinished } from 'vitest';
import { useStack } from '../support/stack';
import { createTask } from '../support/tasks';

const CLAIMS = 10_000;
const AT_ONCE = 250;
const stack = useStack({ services: ['reconciler', 'escalation'] });

const count = async (type: string): Promise<number> =>
  Number((await stack.sql.query('SELECT count(*) FROM countersign.events WHERE type = $1', [type])).rows[0].count);

it('10,000 claims wait on a stopped pool at no strike, and each is checked once when it returns', async () => {
  let checks = 0;
  const { url } = await listen((_, response) => response.end(String(++checks)));
  const { token, name } = await stack.actor('builder', ['worker']);
  const lead = await natsClient({ url: stack.nats.urls.orchestrator, token: stack.admin.token });
  const builder = await natsClient({ url: stack.nats.urls.orchestrator, token });
  onTestFinished(async () => void (await Promise.all([lead.close(), builder.close()])));

  const claimInTurn = async () => {
    for (let done = 0; done < CLAIMS / AT_ONCE; done++) {
      const { id } = await createTask(lead, { assignee: name, verification_steps: [{ type: 'http', command: url }] });
      await builder.call('claim_done', { task_id: id, summary: 'Done' });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, claimInTurn));
  expect([await count('claim.submitted'), checks]).toEqual([CLAIMS, 0]);

  const started = performance.now();
  await stack.start('verifier');
  await expect.poll(() => count('claim.verified'), { interval: 200, timeout: 300_000 }).toBe(CLAIMS);
  console.log(`${CLAIMS} claims drained in ${((performance.now() - started) / 1000).toFixed(1)} s`);
  expect([checks, await count('run.started'), await count('claim.rejected')]).toEqual([CLAIMS, 0, 0]);
});
