import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Allowances, Precedent } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { pathMatcher } from '@countersign/repo/paths/glob';
import type { Registry } from './registry';
import { isMaker } from './standing';

export type Allowance = Pick<Precedent, 'type' | 'code' | 'value'>;

export const eachAllowance = ({ known_failures = [], source = [], accept = [] }: Allowances): Allowance[] => [
  ...known_failures.map((value) => ({ type: 'known_failure' as const, value })),
  ...source.map((value) => ({ type: 'source' as const, value })),
  ...accept.flatMap(({ code, paths }) => paths.map((value) => ({ type: 'accept' as const, code, value }))),
];

export const isSameAllowance = (a: Allowance, b: Allowance): boolean =>
  a.type === b.type && a.code === b.code && a.value === b.value;

/** The tests or paths that approvals made stand for this task. What one of its own makers approved does not count. */
export function standingFor(
  { repositories }: Registry,
  task: Pick<Task, 'repository' | 'makers'>,
  type: Precedent['type'],
  code?: Disclosure['code'],
): string[] {
  const { precedents = [] } = repositories.get(task.repository?.name ?? '') ?? {};
  return precedents.flatMap((each) =>
    each.type === type && each.code === code && !isMaker(task, each.by) ? each.value : [],
  );
}

/** A disclosure that names no paths could be about any. */
export function isCoveredByPrecedent(registry: Registry, task: Task, { code, paths = [] }: Disclosure): boolean {
  return paths.length > 0 && paths.every(pathMatcher(standingFor(registry, task, 'accept', code)));
}
