import type { Actor } from '@countersign/contracts/actor';
import type { DomainEvent, EventData, EventType } from '@countersign/contracts/event';
import type { Policy } from '@countersign/contracts/policy';
import type { Repository } from '@countersign/contracts/repository';
import { type Branches, evolveBranch, keyOfBranch } from './branches';
import { evolveRepository } from './evolve-repository';

/** Actors, live tokens, repositories and policy: what every command may need, and small enough to keep in memory. */
export interface Registry {
  actors: Map<string, Actor>;
  tokens: Map<string, EventData<'token.issued'>>;
  repositories: Map<string, Repository>;
  /** Those that are red, or have been. */
  branches: Branches;
  policy: Policy;
}

export const registryEventTypes: EventType[] = [
  'actor.saved',
  'token.issued',
  'token.revoked',
  'repository.saved',
  'repository.forgot',
  'precedent.set',
  'flakiness.seen',
  'branch.failed',
  'branch.mended',
  'policy.set',
];

export const emptyRegistry = (): Registry => ({
  actors: new Map(),
  tokens: new Map(),
  repositories: new Map(),
  branches: new Map(),
  policy: { gates: {}, team_rule: 'enforce', require_steps: false },
});

/** Takes many events at once, since each call copies the registry. */
export function evolveRegistry(before: Registry, events: DomainEvent[]): Registry {
  const [actors, tokens, repositories] = [new Map(before.actors), new Map(before.tokens), new Map(before.repositories)];
  const branches = new Map(before.branches);
  let { policy } = before;
  const changeTokens = (name: string | undefined, change: (ids: string[]) => string[]): void => {
    const actor = actors.get(name ?? '');
    if (actor) actors.set(actor.name, { ...actor, token_ids: change(actor.token_ids) });
  };
  for (const event of events) {
    const { type, data } = event;
    if (type === 'actor.saved') actors.set(data.name, { ...data, token_ids: actors.get(data.name)?.token_ids ?? [] });
    if (type === 'token.issued') {
      tokens.set(data.token_id, data);
      changeTokens(data.actor, (ids) => [...ids, data.token_id]);
    }
    if (type === 'token.revoked') {
      changeTokens(tokens.get(data.token_id)?.actor, (ids) => ids.filter((id) => id !== data.token_id));
      tokens.delete(data.token_id);
    }
    if (type === 'repository.saved') {
      const { precedents, flaky_tests } = repositories.get(data.name) ?? {};
      repositories.set(data.name, { ...data, precedents, flaky_tests });
      for (const [key, state] of branches)
        if (state.red?.repository === data.name) branches.set(key, { ...state, isResettled: true });
    }
    if (type === 'repository.forgot' || type === 'precedent.set' || type === 'flakiness.seen') {
      const repository = repositories.get(data.repository);
      if (repository) repositories.set(data.repository, evolveRepository(repository, event));
    }
    if (type === 'branch.failed' || type === 'branch.mended')
      branches.set(keyOfBranch(data), evolveBranch(branches.get(keyOfBranch(data)), event));
    if (type === 'policy.set') policy = data;
  }
  return { actors, tokens, repositories, branches, policy };
}
