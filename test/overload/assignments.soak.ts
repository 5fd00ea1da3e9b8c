import { it, onTestFinished } from 'vitest';
import { expectCrowdToShare } from '../assignments/crowd';
import { startStack } from '../support/stack';

it.each([1, 2])('200 workers take 10,000 tasks from %i replicas, none twice and with no refusal', async (replicas) => {
  const stack = await startStack();
  onTestFinished(stack.stop);
  const urls = replicas === 1 ? [stack.url] : [stack.url, (await stack.start('tasks')).url];
  await expectCrowdToShare(stack, { name: 'crowd', workers: 200, tasks: 10_000, urls });
});
