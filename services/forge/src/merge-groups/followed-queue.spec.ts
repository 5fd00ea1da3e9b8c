import { expect, it, vi } from 'vitest';
import type { Check, MergeGroup } from '../forges/forge';
import type { FollowedPullRequest, Surroundings } from '../pull-requests/followed-pull-request';
import { FollowedQueue } from './followed-queue';

/** A queue of two verified pull requests, whose groups' runs never end. */
function given() {
  const groups: MergeGroup[] = [
    { commit: 'a', base: 'tip', members: [1] },
    { commit: 'b', base: 'tip', members: [1, 2] },
  ];
  const pulls = [1, 2].map((number) => ({
    state: 'open',
    task: { id: `task-${number}`, status: 'verified', claims: [{}] },
  }));
  const shown: string[] = [];
  const call = vi.fn(async () => ({ id: 'both', claims: [{ number: 1, status: 'open' }], disclosures: [] }));
  const show = async ({ commit, state }: Check) => shown.push(`${commit} ${state}`);
  const around = {
    tasks: { call },
    remote: { mergeGroups: async () => groups, show },
    place: async () => ({ repository: 'shop' }),
  };
  const follow = (number: number) => ({
    pull: pulls[number - 1],
    peek: async () => ({ claim: 1, task: pulls[number - 1]!.task }),
  });
  const queue = new FollowedQueue(around as unknown as Surroundings, follow as unknown as () => FollowedPullRequest);
  return { queue, groups, pulls, shown, call };
}

it('asks the same of a group once the one ahead has merged, and anew for a task that it did not have', async () => {
  const { queue, groups, pulls, call } = given();
  const asked = (base: string, ...tasks: string[]) => [
    'check_commit',
    { name: 'shop', sha: 'b', base, tasks, again: false },
  ];
  await queue.look();
  groups.splice(0, 2, { commit: 'b', base: 'a', members: [2] });
  await queue.look();
  expect(call.mock.lastCall).toEqual(asked('tip', 'task-1', 'task-2'));
  pulls[1]!.task.id = 'task-3';
  await queue.look();
  expect(call.mock.lastCall).toEqual(asked('a', 'task-3'));
});

it('fails no group for a member that merges while the queue is read', async () => {
  const { queue, pulls, shown } = given();
  pulls[0]!.state = 'merged';
  await expect(queue.look()).rejects.toThrow('just moved');
  expect(shown).toEqual([]);
});

it('fails only the groups that hold a member which is not verified', async () => {
  const { queue, pulls, shown } = given();
  pulls[1]!.task.status = 'cancelled';
  await queue.look();
  expect(shown).toEqual(['a running', 'b failed']);
});

it('has a group wait until the entries of another pool have merged', async () => {
  const { queue, groups, pulls, shown, call } = given();
  pulls.forEach(({ task }, index) => Object.assign(task, { pool: `pool-${index}` }));
  await queue.look();
  expect([shown, call.mock.calls.length]).toEqual([['a running', 'b running'], 1]);
  groups.splice(0, 2, { commit: 'b', base: 'a', members: [2] });
  await queue.look();
  expect(call.mock.lastCall).toMatchObject(['check_commit', { sha: 'b', tasks: ['task-2'] }]);
});
