import { expect, it, onTestFinished, vi } from 'vitest';
import { FollowedPullRequest } from './followed-pull-request';

const PULL = {
  number: 1,
  url: 'u',
  state: 'open',
  title: 'Fix',
  body: '',
  author: 'dana',
  branch: 'fix',
  target: 'main',
  commit: 'a'.repeat(40),
};

it('shows an unchanged check again soon, in case an older one arrived late, and then ever more rarely', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let minute = 0;
  const shownAt: number[] = [];
  const followed = new FollowedPullRequest(1, {
    tasks: { call: async () => ({ reference: 'none', approvers: [], obstacle: 'It has no step.' }) },
    remote: {
      pullRequest: async () => PULL,
      commits: async () => [],
      show: async () => (shownAt.push(minute), { since: '' }),
    },
    place: async () => ({ forge: { name: 'gitea' }, repository: 'shop', branch: 'main' }),
    isSpokenFor: () => false,
  } as never);

  for (; minute < 50; minute++) {
    await followed.look();
    await followed.look();
    vi.advanceTimersByTime(60_000);
  }

  expect(shownAt).toEqual([0, 1, 2, 4, 8, 16, 31, 46]);
});
