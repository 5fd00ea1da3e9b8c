import type { DomainEvent, EventType } from '@countersign/contracts/event';
import type { Policy } from '@countersign/contracts/policy';
import { DEFAULT_PROJECT, type Pool } from '@countersign/contracts/project';
import type { Repository } from '@countersign/contracts/repository';
import { type Branches, evolveBranch, keyOfBranch } from './branches';
import { actorEventTypes, type Actors, evolveActors } from './evolve-actors';
import { evolveRepository } from './evolve-repository';

/** All but tasks and notices, across every project. Any command may need it, and it is small enough to keep in memory. */
export interface Installation extends Actors {
  projects: Map<string, { policy: Policy; sources?: string[] }>;
  repositories: Map<string, Repository>;
  pools: Map<string, Pool>;
  /** Those that are red, or have been. */
  branches: Branches;
}

export const installationEventTypes: EventType[] = [
  'project.created',
  'project.changed',
  'pool.saved',
  ...actorEventTypes,
  'repository.saved',
  'repository.forgot',
  'precedent.set',
  'flakiness.seen',
  'branch.failed',
  'branch.mended',
  'policy.set',
];

export const FIRST_POLICY: Policy = { gates: {}, team_rule: 'enforce', require_steps: false };

export const emptyInstallation = (): Installation => ({
  projects: new Map([[DEFAULT_PROJECT, { policy: FIRST_POLICY }]]),
  actors: new Map(),
  tokens: new Map(),
  endedTokens: new Map(),
  repositories: new Map(),
  pools: new Map([['default', { name: 'default', projects: [DEFAULT_PROJECT] }]]),
  branches: new Map(),
});

/** Takes many events at once, since each call copies the installation. */
export function evolveInstallation(before: Installation, events: DomainEvent[]): Installation {
  const [actors, tokens, repositories] = [new Map(before.actors), new Map(before.tokens), new Map(before.repositories)];
  const [projects, pools, branches] = [new Map(before.projects), new Map(before.pools), new Map(before.branches)];
  const endedTokens = new Map(before.endedTokens);
  for (const event of events) {
    const { type, project, data } = event;
    if (type === 'project.created' || type === 'project.changed')
      projects.set(data.name, { policy: FIRST_POLICY, ...projects.get(data.name), sources: data.sources });
    if (type === 'pool.saved') pools.set(data.name, data);
    evolveActors({ actors, tokens, endedTokens }, event);
    if (type === 'repository.saved') {
      const { precedents, flaky_tests } = repositories.get(data.name) ?? {};
      repositories.set(data.name, { ...data, project, precedents, flaky_tests });
      for (const [key, state] of branches)
        if (state.red?.repository === data.name) branches.set(key, { ...state, isResettled: true });
    }
    if (type === 'repository.forgot' || type === 'precedent.set' || type === 'flakiness.seen') {
      const repository = repositories.get(data.repository);
      if (repository) repositories.set(data.repository, evolveRepository(repository, event));
    }
    if (type === 'branch.failed' || type === 'branch.mended')
      branches.set(keyOfBranch(data), evolveBranch(branches.get(keyOfBranch(data)), event));
    if (type === 'policy.set') projects.set(project, { ...projects.get(project), policy: data });
  }
  return { projects, actors, tokens, endedTokens, repositories, pools, branches };
}
