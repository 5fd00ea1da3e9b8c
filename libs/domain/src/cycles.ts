import { Problem } from '@countersign/contracts/problem';
import type { Decision } from './decision';

/** Rule 10. A depth-first walk with a stack of its own, since a chain can be thousands of tasks long. */
export function refuseCycles(decision: Decision, newIds: string[]): void {
  const isNew = new Set(newIds);
  const tasks = decision.tasks(newIds);
  // A cycle can pass through older tasks only when one of them has come to wait on a new one.
  const throughOlder = tasks.some(
    ({ parent, supersedes }) => supersedes !== undefined || (parent !== undefined && !isNew.has(parent)),
  );
  const nextOf = (id: string): string[] =>
    decision.task(id).waiting_on.filter((next) => throughOlder || isNew.has(next));

  const clear = new Set<string>();
  const path = new Map<string, string[]>();
  const stack = newIds.filter((_, index) => tasks[index]?.parent !== undefined || tasks[index]?.dependents.length);
  for (let id = stack.at(-1); id !== undefined; id = stack.at(-1)) {
    const left = path.get(id) ?? (clear.has(id) ? [] : nextOf(id));
    if (!path.has(id)) decision.expect(left);
    path.set(id, left);
    const next = left.pop();
    if (next === undefined) {
      path.delete(id);
      clear.add(id);
      stack.pop();
    } else if (path.has(next)) {
      const ids = [...path.keys()];
      throw new Problem(
        'E_DEPENDENCY_CYCLE',
        `Each would wait on the next: ${[...ids.slice(ids.indexOf(next)), next].join(' → ')}.`,
      );
    } else stack.push(next);
  }
}
