// A repository's floor: what holds for every task in it, and what only an admin can move.
import { FORGE, hasRole } from '@countersign/contracts/actor';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { Contract } from '@countersign/contracts/contract';
import { Problem } from '@countersign/contracts/problem';
import type { Repository, RepositoryRules } from '@countersign/contracts/repository';
import type { ContractStep } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import { type Decision, invalid } from './decision';
import type { Registry } from './registry';
import { besideRequired, isAmong } from './same-steps';
import { hardSteps } from './steps';

export const requiredSteps = ({ required_steps = [] }: Pick<Repository, 'required_steps'>): ContractStep[] =>
  required_steps.map((step) => ({ ...step, of_repository: true, required: true }));

/** The steps of a task whose contract has none. A default step that is also required runs once. */
export function stepsOf(repository: Pick<Repository, 'default_steps' | 'required_steps'>): ContractStep[] {
  const required = requiredSteps(repository);
  const others = repository.default_steps.filter((step) => !isAmong(required, step));
  return [...required, ...others.map((step) => ({ ...step, of_repository: true }))];
}

export function rulesOf({ actors }: Pick<Registry, 'actors'>, repository: Repository): RepositoryRules {
  const { required_steps, default_steps, protect = [], assigners = [], never_accept = [] } = repository;
  const admins = (): string[] => [...actors.values()].flatMap((actor) => (hasRole(actor, 'admin') ? actor.name : []));
  return {
    steps: required_steps?.length ? required_steps : default_steps,
    protect,
    assigners: assigners.length > 0 ? [...assigners, ...admins()] : undefined,
    never_accept,
  };
}

export function requireAboveFloor(
  { registry, caller }: Decision,
  repository: Repository,
  { accept_disclosures = [] }: Pick<Contract, 'accept_disclosures'>,
): void {
  const { assigners, never_accept } = rulesOf(registry, repository);
  if (assigners && !assigners.includes(caller.name))
    throw new Problem('E_FORBIDDEN', `${caller.name} is not among the assigners of ${repository.name}. Ask an admin.`);
  const index = accept_disclosures.findIndex((code) => never_accept.includes(code));
  if (index >= 0)
    invalid(`/accept_disclosures/${index}`, `${repository.name} lets no contract accept ${accept_disclosures[index]}`);
}

/** The floor may have moved since the task, or the one that it supersedes, was created. */
export function applyFloor(decision: Decision, task: Task): void {
  const repository = task.repository && decision.registry.repositories.get(task.repository.name);
  if (!repository) return;
  const required = requiredSteps(repository);
  const present = task.verification_steps.filter((step) => step.required);
  const others = besideRequired(task.verification_steps, required);
  // A step that is required no more stays if the task would have had it anyway, or would have nothing to run.
  const isBare = hardSteps({ verification_steps: [...required, ...others] }).length === 0;
  const kept = present.filter(
    (step) => !isAmong(required, step) && (isBare || isAmong(repository.default_steps, step)),
  );
  const taken = new Set([...kept, ...others].map(({ name }) => name));
  const freeName = (name: string): string => (taken.has(name) ? freeName(`${name} (required)`) : name);
  const steps = [...required.map((step) => ({ ...step, name: freeName(step.name) })), ...kept];
  const protect = (repository.protect ?? []).filter((glob) => !task.protect?.includes(glob));
  if (protect.length > 0 || canonicalJson(steps) !== canonicalJson(present))
    decision.emit('floor.applied', task.id, { steps, protect });
}

/** Why a verified task's verdict falls short of these rules, if it does. */
export function unmetRule(
  task: Task,
  { steps, protect, assigners, never_accept }: RepositoryRules,
): string | undefined {
  // A step can change the files that the next one finds, so none counts that comes after one of the contract's own.
  const own = task.verification_steps.findIndex((step) => !step.of_repository && !isAmong(steps, step));
  const leading = task.verification_steps.slice(0, own < 0 ? undefined : own);
  const skipped = steps.find((step) => !step.soft && !isAmong(leading, step));
  if (skipped) return `${task.id} did not run the repository’s step ${skipped.name} as it is now, before its own.`;

  const exposed = protect.find((glob) => !task.protect?.includes(glob));
  if (exposed) return `${task.id} was judged before the repository protected ${exposed}.`;
  // Whoever asks for a combination sets none of its terms, and neither does the forge of its tasks.
  if (assigners && !task.combines && task.assigner !== FORGE && !assigners.includes(task.assigner))
    return `${task.assigner}, who assigned ${task.id}, is not among the repository’s assigners.`;

  const acknowledged = task.claims.at(-1)?.approval?.acknowledged ?? [];
  const accepted = task.disclosures.find(
    ({ code }) =>
      never_accept.includes(code) &&
      task.accept_disclosures?.some((each) => each === code) &&
      !acknowledged.includes(code),
  );
  return accepted && `${task.id} accepted ${accepted.code} in advance, which the repository lets no contract do.`;
}
