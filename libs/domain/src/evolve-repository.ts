import type { DomainEvent } from '@countersign/contracts/event';
import { limits } from '@countersign/contracts/limits';
import type { Repository } from '@countersign/contracts/repository';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { eachAllowance, isSameAllowance } from './precedents';

export type RepositoryEvent = DomainEvent & { type: 'precedent.set' | 'flakiness.seen' | 'repository.forgot' };

/** A repository after one more event about what it has learned. */
export function evolveRepository(repository: Repository, event: RepositoryEvent): Repository {
  const { precedents, flaky_tests, known_failures, source } = repository;
  switch (event.type) {
    case 'precedent.set': {
      const { repository: _, ...allowance } = event.data;
      const precedent = { ...allowance, by: event.actor, task_id: event.subject as string };
      return { ...repository, precedents: [...(precedents ?? []), precedent] };
    }
    case 'flakiness.seen':
      return { ...repository, flaky_tests: latestThatFit([...(flaky_tests ?? []), ...event.data.tests]) };
    case 'repository.forgot': {
      const { data } = event;
      const gone = eachAllowance(data);
      return {
        ...repository,
        known_failures: known_failures?.filter((test) => !data.known_failures?.includes(test)),
        source: source?.filter((glob) => !data.source?.includes(glob)),
        precedents: precedents?.filter((precedent) => !gone.some((each) => isSameAllowance(each, precedent))),
        flaky_tests: flaky_tests?.filter((test) => !data.flaky_tests?.includes(test)),
      };
    }
  }
}

/** The list travels with every run in the repository, so the oldest tests give way. */
export function latestThatFit(tests: string[]): string[] {
  let room = limits.flakyTestsBytes;
  return tests.slice(tests.findLastIndex((test) => (room -= jsonBytes(test) + 1) < 0) + 1);
}
