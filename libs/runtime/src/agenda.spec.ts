import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Agenda } from './agenda';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it('takes an urgent notice before a backlog, and runs again one that was added while it ran', async () => {
  const started: string[] = [];
  const agenda = new Agenda(
    1,
    async (id) => void started.push(id),
    (id) => id === 'urgent',
  );
  for (const id of ['first', 'second', 'second', 'urgent', 'first']) agenda.add(id);
  await vi.runAllTimersAsync();
  expect(started).toEqual(['first', 'urgent', 'second', 'first']);
});

it('looks again when the job says, and after a failure, until it is stopped', async () => {
  const job = vi.fn(async () => Date.now() + 60_000).mockRejectedValueOnce(new Error('tasks is away'));
  const agenda = new Agenda(1, job, () => false);
  agenda.add('notice');
  await vi.advanceTimersByTimeAsync(60_000);
  expect(job).toHaveBeenCalledTimes(2);
  await vi.advanceTimersByTimeAsync(10_000);
  await agenda.stop();
  await vi.runAllTimersAsync();
  expect(job).toHaveBeenCalledTimes(3);
});
