import type { Input } from '@countersign/contracts/operations';
import type { Stack } from '../support/stack';

/** Tasks in each state that the inspector has something to say about, made through the API. It takes a verifier. */
export async function seedFleet(stack: Stack) {
  const lead = await stack.actor('lead', ['assigner', 'verifier']);
  const builder = await stack.actor('api-builder', ['worker'], { manager: 'lead', team: 'payments' });
  await stack.actor('web-builder', ['worker'], { manager: 'lead', team: 'storefront' });

  const create = (id: string, title: string, criterion: string, more: Partial<Input<'create_task'>> = {}) =>
    lead.call('create_task', { id, title, acceptance_criteria: [criterion], assignee: builder.name, ...more });
  const claim = (task_id: string, summary: string, wait = 60) => builder.call('claim_done', { task_id, summary, wait });
  const prints = (name: string, output: string, expect: string) =>
    ({ type: 'command', name, command: `echo '${output}'`, expect }) as const;

  async function escalated() {
    await create('refund-rounding', 'Round partial refunds to whole cents', 'A third of €10.00 is refunded as €3.33', {
      description: 'The ledger rejects refunds that carry fractions of a cent.',
      verification_steps: [
        prints('ledger-is-up', 'ledger: ok', 'contains:ok'),
        prints('refund-amount', '{"currency": "EUR", "amount": 3.3333}', 'json:/amount=3.33'),
      ],
    });
    await create('refund-emails', 'Send a receipt for each refund', 'The receipt shows the amount', {
      depends_on: ['refund-rounding'],
    });
    await claim('refund-rounding', 'Refunds are now rounded. All tests pass.');
    const evidence = [{ kind: 'test', text: 'FAILED tests/test_refunds.py::test_thirds\n1 failed, 41 passed' }];
    await builder
      .call('claim_done', { task_id: 'refund-rounding', summary: 'Fixed for good.', evidence })
      .catch((error) => {
        if (error.code !== 'E_GATE_REFUSED') throw error;
      });
    await claim('refund-rounding', 'Switched the amount to a decimal type.');
    await claim('refund-rounding', 'Verified by hand that the rounding is right.');
  }

  async function superseded() {
    const [title, criterion] = ['Serve the status page from the edge', 'The page answers from the cache'];
    await create('status-page', title, criterion, {
      on_rejection: 'close',
      verification_steps: [prints('cache-header', 'x-cache: MISS', 'contains:HIT')],
    });
    await claim('status-page', 'Deployed.');
    await create('status-page-2', title, criterion, {
      supersedes: 'status-page',
      verification_steps: [prints('cache-header', 'x-cache: HIT', 'contains:HIT')],
    });
    await claim('status-page-2', 'Set the cache headers and deployed again.');
  }

  async function waiting() {
    await create('pricing-demo', 'Publish the pricing demo', 'The demo shows the three plans', {
      stage: 'demo-publish',
      verification_steps: [{ ...prints('plans', '3 plans', 'contains:3 plans'), provenance: 'synthetic' }],
    });
    await claim('pricing-demo', 'The demo is ready to publish.');
    await create('runbook', 'Write the failover runbook', 'Someone on call can fail over with it alone');
    await claim('runbook', 'The runbook covers promotion, DNS and the way back.', 0);
    await stack.admin.call('save_pool', { name: 'gpu', projects: ['default'] });
    await create('gpu-smoke', 'Warm the ranking model at start', 'The first request is served from a warm model', {
      pool: 'gpu',
      verification_steps: [prints('warm', 'warm', 'contains:warm')],
    });
    await claim('gpu-smoke', 'The model is loaded before the port opens.', 0);
  }

  await Promise.all([escalated(), superseded(), waiting()]);
  return { lead, builder };
}
