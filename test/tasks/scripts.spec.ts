import { expect, it } from 'vitest';
import { useStack } from '../support/stack';
import { CONTRACT, createTask } from '../support/tasks';

const stack = useStack();

const command = 'make\n[ -d out ] && rm -r out\nmake test';
const steps = [
  { type: 'command' as const, command: '! grep -q secret log\nmake && make test\nls' },
  { type: 'test' as const, command, hidden: true },
];

it('refuses an ambiguous guard wherever a script is written, and points at it', async () => {
  const owner = await stack.actor('owner', ['admin', 'assigner']);
  const { id: task_id } = await createTask(owner, { verification_steps: steps.slice(0, 1) });
  const repository = { name: 'shop', url: '/srv/shop' };
  const calls = {
    '/verification_steps/1/command': () => createTask(owner, { verification_steps: steps }),
    '/verification_steps/0/command': () => owner.call('add_steps', { task_id, verification_steps: steps.slice(1) }),
    '/tasks/0/verification_steps/1/command': () =>
      owner.call('apply_plan', { name: 'plan', tasks: [{ key: 'a', ...CONTRACT, verification_steps: steps }] }),
    '/default_steps/1/command': () => owner.call('register_repository', { ...repository, default_steps: steps }),
    '/setup': () => owner.call('register_repository', { ...repository, setup: command }),
  };
  for (const [pointer, call] of Object.entries(calls)) {
    await expect(call()).rejects.toMatchObject({
      details: { code: 'E_VALIDATION', errors: [{ pointer, detail: expect.stringMatching(/^line 2 /) }] },
    });
  }
});
