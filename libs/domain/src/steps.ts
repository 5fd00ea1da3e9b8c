import type { Contract } from '@countersign/contracts/contract';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { type ContractStep, nameOfStep } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import { invalid } from './decision';
import type { Registry } from './registry';
import { isMaker } from './standing';

type Unsigned<Each> = Each extends unknown
  ? Omit<Each, 'name' | 'author' | 'of_repository' | 'required' | 'by_maker'> & { name?: string; proves?: number[] }
  : never;

/** A step as it is written, with a hidden one's content already set apart. */
export type NewStep = Unsigned<ContractStep>;

export const hardSteps = ({ verification_steps }: Pick<Task, 'verification_steps'>): ContractStep[] =>
  verification_steps.filter((step) => !step.soft);

/** A combination has the makers of all its tasks, and one task's maker may be another's assigner. */
export const isMakersStep = (task: Task, { author, by_maker }: ContractStep): boolean =>
  task.combines ? by_maker === true : isMaker(task, author);

export const lacksSteps = ({ policy }: Registry, task: Task): boolean =>
  hardSteps(task).length === 0 && (task.verify_by !== 'review' || policy.require_steps);

/** Whether a verdict has to wait for a verifier's run. Without steps or a commit to fetch, a run can only add a review. */
export const needsRun = (task: Task): boolean => hardSteps(task).length > 0 || task.repository !== undefined;

export const needsCommit = ({ repository, verification_steps }: Task): boolean =>
  repository !== undefined ||
  verification_steps.some((step) => 'command' in step && `${step.command}${step.expect}`.includes('{{commit}}'));

/** Whoever approves a maker's steps must be able to read them. */
export function refuseHiddenSteps(steps: NewStep[]): void {
  const index = steps.findIndex((step) => step.hidden);
  if (index >= 0) invalid(`/verification_steps/${index}/hidden`, 'a maker cannot hide a step');
}

/** Steps that were gathered over time or from several tasks may not fit the event that creates a task, and then follow it. */
export function inParts(contract: Contract, beside: object): { contract: Contract; later: ContractStep[] } {
  if (Buffer.byteLength(JSON.stringify([contract, beside])) < limits.eventBytes / 2) return { contract, later: [] };
  return { contract: { ...contract, verification_steps: [] }, later: contract.verification_steps };
}

export function requireRoomForSteps(steps: NewStep[]): void {
  if (steps.length > limits.steps) throw new Problem('E_TOO_LARGE', `A task may hold at most ${limits.steps} steps.`);
  // A run's steps travel to the worker in one message.
  const bytes = steps.reduce(
    (sum, step) => sum + ('digest' in step ? step.bytes : Buffer.byteLength(JSON.stringify(step))),
    0,
  );
  if (bytes > limits.stepsBytes)
    throw new Problem('E_TOO_LARGE', `A task’s steps, with their files, may hold at most ${limits.stepsBytes} bytes.`);
}

/** Gives new steps their author, and a name where they have none. Results refer to steps by name. */
export function signSteps(steps: NewStep[], author: string, existing: ContractStep[] = []): ContractStep[] {
  requireRoomForSteps([...existing, ...steps]);
  const names = new Set(existing.map((step) => step.name));
  return steps.map((step, index) => {
    let place = existing.length + index;
    while (step.name === undefined && names.has(nameOfStep(step, place))) place++;
    const name = nameOfStep(step, place);
    if (names.has(name)) invalid(`/verification_steps/${index}/name`, `another step is called ${name}`);
    names.add(name);
    const signed = { ...step, name, author };
    // What a hidden step proves is stored apart with the rest of it. It came this far only to be checked.
    if ('digest' in signed) delete signed.proves;
    return signed;
  });
}
