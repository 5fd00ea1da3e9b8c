import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import type { TestActor } from '../support/stack';

const SHIPPING = `const RATES = { standard: 490, express: 1290 };

/** What it costs to send an order, in cents. */
export function shippingFor(order) {
  if (order.total >= 5000) return 0;
  return RATES[order.speed];
}
`;

const NEW_SHIPPING = `const RATES = { standard: 490, express: 1290 };

/** What it costs to send an order, in cents. */
export function shippingFor(order) {
  const isFree = order.total >= 5000 && order.speed === 'standard';
  if (isFree) return 0;
  if (order.grams > 20_000) {
    return RATES[order.speed] * 2;
  }
  return RATES[order.speed];
}
`;

const shippingTests = (express: number, more = '') => `import assert from 'node:assert/strict';
import test from 'node:test';
import { shippingFor } from '../src/shipping.js';

test('a small order pays the rate', () => {
  assert.equal(shippingFor({ total: 1200, speed: 'standard' }), 490);
});

test('a large order is sent free', () => {
  assert.equal(shippingFor({ total: 8000, speed: 'standard' }), 0);
});

test('a large order by express', () => {
  const order = { total: 8000, speed: 'express' };
  assert.equal(shippingFor(order), ${express});
});
${more}`;

const AT_THE_THRESHOLD = `
test('express is paid for at the threshold', () => {
  assert.equal(shippingFor({ total: 5000, speed: 'express' }), 1290);
});
`;

/**
 * A real repository, and claims on it that a verifier checks. Its `COUNTERSIGN_GAP_SECONDS` must allow finer mutants.
 * `suffix` ends the repository's name and the tasks' ids, so that one log can hold several shops.
 */
export async function openShop(
  stack: { folder: string; admin: Client },
  lead: Client,
  builder: TestActor,
  suffix = '',
) {
  const name = `shop${suffix}`;
  const url = join(stack.folder, 'shop');
  await mkdir(url);
  const repository = await makeRepository(url, {
    'package.json': '{ "type": "module" }\n',
    'src/shipping.js': SHIPPING,
    'test/shipping.test.js': shippingTests(0),
  });
  await stack.admin.call('register_repository', { name, url });

  async function claim(id: string, files: Files, more: Partial<Input<'claim_done'>> = {}) {
    const task_id = id + suffix;
    await builder.call('claim_done', { task_id, summary: 'Done.', commit: await repository.commit(files), ...more });
    for (;;) {
      const { position } = await lead.call('list_events', { task_id });
      const task = await lead.call('get_task', { task_id });
      if (task.claims.at(-1)!.result) return task;
      await lead.call('list_events', { task_id, after: position, wait: 30 });
    }
  }
  const create = (id: string, title: string, more: Partial<Input<'create_task'>>) =>
    lead.call('create_task', {
      id: id + suffix,
      title,
      acceptance_criteria: [title],
      assignee: builder.name,
      repository: { name, base: repository.base },
      ...more,
    });

  /** It rewrites a test, and has a branch that no test takes and a condition that none checks. */
  async function held() {
    await create('express-shipping', 'Charge for express shipping on large orders', {
      acceptance_criteria: ['Express is never free', 'A parcel over 20 kg costs double'],
      verification_steps: [{ type: 'test', name: 'tests', command: 'node --test' }],
    });
    return claim(
      'express-shipping',
      { 'src/shipping.js': NEW_SHIPPING, 'test/shipping.test.js': shippingTests(1290, AT_THE_THRESHOLD) },
      {
        summary: 'Only standard shipping is free now, and heavy parcels cost double.',
        criteria: [{ number: 1, tests: ['express is paid for at the threshold'] }],
      },
    );
  }

  /** It adds 5,000 lines, and waits for a reviewer. */
  async function large() {
    await create('postcodes', 'List the postcodes that we deliver to', {});
    const rows = Array.from({ length: 5000 }, (_, at) => `${10_001 + at},Depot ${at % 40},standard and express\n`);
    return claim('postcodes', { 'data/postcodes.csv': rows.join('') });
  }

  return { create, claim, held, large };
}
