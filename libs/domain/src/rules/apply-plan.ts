import { limits } from '@countersign/contracts/limits';
import type { Output } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { refuseCycles } from '../cycles';
import { type Decision, invalid } from '../decision';
import { giveBirth, link, type NewTask } from './create-task';

export interface NewPlan {
  name: string;
  /** `digest` is of the entry as it was written, and tells a repeat from an edit. */
  tasks: (Omit<NewTask, 'id' | 'plan'> & { key: string; digest: string })[];
}

export function applyPlan(decision: Decision, { name, tasks }: NewPlan): Output<'apply_plan'> {
  if (tasks.reduce((sum, task) => sum + (task.depends_on?.length ?? 0), 0) > limits.edgesPerPlan) {
    throw new Problem(
      'E_TOO_LARGE',
      `A plan may hold at most ${limits.edgesPerPlan} dependencies. Leave out those that others imply.`,
    );
  }
  const ids = new Map<string, string>();
  tasks.forEach(({ key }, index) => {
    if (ids.has(key)) invalid(`/tasks/${index}/key`, `another task has the key ${key}`);
    ids.set(key, `${name}-${key}`);
  });
  const idOf = (reference: string): string => ids.get(reference) ?? reference;
  decision.expect([...ids.values()]);

  const born = tasks.flatMap(({ key, digest, depends_on, parent, supersedes, ...task }, index) =>
    atEntry(index, () => {
      const plan = { name, digest };
      const existing = decision.findTask(idOf(key));
      if (existing?.plan?.name === name && existing.plan.digest === digest) return [];
      if (existing)
        invalid('/key', `${existing.id} exists with other terms, and a contract never changes. Use a new key`);
      const edges = {
        ...(depends_on && { depends_on: depends_on.map(idOf) }),
        ...(parent && { parent: idOf(parent) }),
      };
      return {
        index,
        ...giveBirth(decision, { ...task, ...edges, supersedes: supersedes && idOf(supersedes), id: idOf(key), plan }),
      };
    }),
  );
  for (const { index, id, contract } of born) atEntry(index, () => link(decision, id, contract));
  const created = new Set(born.map(({ id }) => id));
  refuseCycles(decision, [...created]);
  return { tasks: [...ids].map(([key, id]) => ({ key, id, created: created.has(id) })) };
}

/** Points a refusal at the plan's entry that caused it. */
function atEntry<Result>(index: number, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const { pointer: field = '', detail = error.message } = error.details.errors?.[0] ?? {};
    const pointer = `/tasks/${index}${field}`;
    throw new Problem(error.code, `${pointer}: ${detail}`, { errors: [{ pointer, detail }] });
  }
}
