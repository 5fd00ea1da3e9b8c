import { expect, it } from 'vitest';
import { useStack } from '../support/stack';
import { makeShop, total } from './shop';

const stack = useStack({ services: ['verifier'] });

it('follows Cursor’s documented protocol, also where it runs Claude’s hooks too', { timeout: 300_000 }, async () => {
  const shop = await makeShop(stack);
  for (const agent of ['claude', 'cursor']) await shop.init('--test', 'node --test', '--setup', '', '--agent', agent);
  const common = { cwd: undefined, session_id: undefined, conversation_id: 'one', workspace_roots: [shop.root] };
  async function fire(moment: 'start' | 'stop', fields: object) {
    const claudes = await shop.fire(moment, { ...common, ...fields });
    return { ...(await shop.fire(moment, { ...common, ...fields }, 'cursor')), claudes };
  }
  const stop = (loop_count: number, status = 'completed') => fire('stop', { status, loop_count });

  expect((await fire('start', { prompt: 'Fix the total' })).additional_context).toContain('Not done yet');
  shop.write({ 'total.js': total('a') });
  expect((await stop(0, 'aborted')).followup_message).toBeUndefined();
  expect(await shop.tasks()).toEqual([]);

  await fire('start', { prompt: 'Go on' });
  shop.write({ 'total.js': total('a * b') });
  const rejection = (await stop(0)).followup_message;
  expect(rejection).toMatch(/6 == 5[^]*strike 1 of 3/);
  await fire('start', { prompt: rejection });
  const unverified = (await stop(1)).followup_message;
  expect(unverified).toMatch(/word for word[^]*UNVERIFIED.*changed nothing/);
  await fire('start', { prompt: unverified });
  expect(await stop(2)).toEqual({ continue: true, claudes: {} });
  expect(await shop.task()).toMatchObject({ title: 'Fix the total', strikes: 1, makers: ['cursor@lead'] });
});
