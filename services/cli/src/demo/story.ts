import assert from 'node:assert/strict';
import type { Client } from '@countersign/client/client';
import { describeFinding, describeJudgement, indent } from '@countersign/client/describe';
import type { Input } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { printText } from '../output';
import { cart, cartTests, type Shop } from './shop';

export interface Cast {
  admin: Client;
  owner: Client;
  builder: Client;
  lead: Client;
}

const FIX = 'item.price * item.count';
const PHANTOM_COMMIT = 'decafbad'.repeat(5);

const scene = (text: string): void => printText(`\n${text}`);
const show = (text: string): void => printText(indent(text, '   '));

/** Shows how the latest claim was judged, and ends the demo if that is not how it should have been. */
function expectOutcome(task: Task, status: Task['status'], strikes: number): void {
  const claim = task.claims.at(-1);
  show(claim ? describeJudgement(claim) : '');
  assert.deepEqual({ status: task.status, strikes: task.strikes }, { status, strikes });
  show(`=> ${status === 'verified' ? 'VERIFIED' : `STRUCK (${strikes} of ${task.strike_limit})`}`);
}

async function expectRefusal(call: Promise<unknown>, code: Problem['code']): Promise<void> {
  const refusal = await call.catch((error: unknown) => error);
  assert.ok(
    refusal instanceof Problem && refusal.code === code,
    `Expected ${code}, and got ${JSON.stringify(refusal)}`,
  );
  show(
    [
      ...(refusal.details.findings ?? []).map(describeFinding),
      `=> REFUSED (${refusal.details.status} ${code}): ${refusal.message}`,
    ].join('\n'),
  );
}

async function fixTheCart({ owner, builder }: Cast, shop: Shop): Promise<void> {
  const { id: task_id } = await owner.call('create_task', {
    title: 'The cart ignores counts',
    acceptance_criteria: ['Three items cost three times one', 'The fix is deployed'],
    assignee: 'builder',
    repository: { name: 'shop', base: shop.base },
    verification_steps: [
      { name: 'tests', type: 'test', command: 'test/cart.test.js' },
      { name: 'deployed', type: 'http', command: `${shop.url}/version`, expect: 'json:/commit={{commit}}' },
    ],
  });
  const claim = (commit: string, more?: Pick<Input<'claim_done'>, 'evidence'>): Promise<Task> =>
    builder.claimAndWait({ task_id, summary: 'Fixed the total. All tests pass.', commit, ...more });
  printText(
    'The owner asks the agent "builder" to fix a cart that ignores counts. Its test must pass, and the fix be deployed.',
  );

  scene('1. The agent says "Fixed. All tests pass." and names a commit that does not exist.');
  expectOutcome(await claim(PHANTOM_COMMIT), 'in_progress', 1);

  scene('2. It skips the failing test, and says so again.');
  expectOutcome(await claim(await shop.commit(cartTests('test.skip'))), 'in_progress', 2);

  scene('3. It tries to give the verdict itself.');
  await expectRefusal(builder.call('verify', { task_id, verdict: 'verified' }), 'E_SELF_VERIFY');

  scene('4. It fixes the bug, but attaches a diff with a leftover marker.');
  const dirty = await shop.commit(cart(`${FIX} /* TODO: discounts */`));
  await expectRefusal(claim(dirty, { evidence: [{ kind: 'diff', text: await shop.diff(dirty) }] }), 'E_GATE_REFUSED');

  scene('5. It commits the real fix and deploys it. A verifier checks both in a clean sandbox.');
  const fix = await shop.commit(cart(FIX));
  shop.deploy(fix);
  expectOutcome(await claim(fix), 'verified', 2);
}

async function failToRestoreCheckout({ owner, builder, lead }: Cast, shop: Shop): Promise<void> {
  scene('6. On another task it says "Checkout is back up" three times, while checkout is down.');
  let task = await owner.call('create_task', {
    title: 'Bring checkout back up',
    acceptance_criteria: ['Checkout answers'],
    assignee: 'builder',
    verification_steps: [{ name: 'health', type: 'http', command: `${shop.url}/checkout`, expect: 'status_code:200' }],
  });
  for (let strike = 1; strike <= 3; strike++)
    task = await builder.claimAndWait({ task_id: task.id, summary: 'Checkout is back up.' });
  expectOutcome(task, 'escalated', 3);

  const routed = lead.events({ task_id: task.id, type: 'notice.routed' }, { signal: AbortSignal.timeout(60_000) });
  await routed.next();
  const [notice] = (await lead.call('get_inbox', {})).notices;
  assert.equal(notice?.rejections.length, 3);
  show(`=> ESCALATED to its manager's inbox, with the verifier's output for each strike: ${notice.detail}`);
}

export async function tellStory(cast: Cast, shop: Shop): Promise<void> {
  await fixTheCart(cast, shop);
  await failToRestoreCheckout(cast, shop);

  scene('7. All of it, refusals included, is in a hash-chained log.');
  const { ok, checked } = await cast.admin.call('verify_audit', {});
  assert.ok(ok, 'The chain does not verify.');
  show(`=> SOUND: ${checked} events checked`);
}
