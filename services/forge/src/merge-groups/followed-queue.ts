import type { PullRequestStanding } from '@countersign/contracts/operations/forge';
import type { MergeGroup } from '../forges/forge';
import type { FollowedPullRequest, Surroundings } from '../pull-requests/followed-pull-request';
import { behindOtherPools, checkGroup, type Combined, tasksOf } from './check-group';

/** Keeps the checks of a merge queue's groups up to date. What it remembers only spares runs. */
export class FollowedQueue {
  /** The commits whose checks someone asked to run again. */
  readonly reruns = new Set<string>();
  private readonly asked = new Map<string, Combined>();

  constructor(
    private readonly around: Surroundings,
    private readonly follow: (number: number) => FollowedPullRequest,
  ) {}

  /** Answers the ids of the tasks that its checks show. */
  async look(): Promise<string[]> {
    const { remote, place } = this.around;
    const reruns = [...this.reruns];
    const groups = await remote.mergeGroups((await place()).branch);
    const standings = new Map<number, PullRequestStanding | undefined>();
    for (const number of new Set(groups.flatMap(({ members }) => members))) {
      const member = this.follow(number);
      const standing = await member.peek();
      if (member.pull?.state === 'open') standings.set(number, standing);
    }

    const ids: string[] = [];
    for (const group of groups) {
      // A member that has just merged would fail those behind it. They are read anew, on the branch that has it.
      if (!group.members.every((number) => standings.has(number))) throw new Error('The merge queue has just moved.');
      if (new Set(group.members.flatMap((number) => standings.get(number)?.task?.pool ?? [])).size > 1) {
        await remote.show(behindOtherPools(group.commit));
        continue;
      }
      const tasks = tasksOf(new Map(group.members.map((number) => [number, standings.get(number)])));
      const combined = typeof tasks === 'string' ? tasks : this.asFirstAsked(group, tasks);
      const { check, task } = await checkGroup(this.around, group.commit, combined, reruns.includes(group.commit));
      await remote.show(check);
      if (task) ids.push(task.id);
    }
    for (const commit of reruns) this.reruns.delete(commit);
    for (const commit of this.asked.keys())
      if (!groups.some((each) => each.commit === commit)) this.asked.delete(commit);
    return ids;
  }

  /** As those ahead merge, a group keeps its commit and loses members. Its run must not start over each time. */
  private asFirstAsked({ commit, base }: MergeGroup, tasks: string[]): Combined {
    const first = this.asked.get(commit);
    const combined = first && tasks.every((id) => first.tasks.includes(id)) ? first : { base, tasks };
    this.asked.set(commit, combined);
    return combined;
  }
}
