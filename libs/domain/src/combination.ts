// A combination: a task that runs the steps of verified tasks, its members, on one commit that has all their changes.
import type { Contract } from '@countersign/contracts/contract';
import type { Foundation } from '@countersign/contracts/foundation';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { Repository } from '@countersign/contracts/repository';
import type { Combination, Dispatch, VerifiedWork } from '@countersign/contracts/run';
import type { ContractStep } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import { acceptedInAdvance } from './disclosures';
import { requiredSteps, rulesOf, stepsOf, unmetRule } from './floor';
import { foundationsOf, type ReadTask, successorsOf } from './foundations';
import type { Registry } from './registry';
import { isAmong } from './same-steps';
import { hardSteps, isMakersStep, requireRoomForSteps } from './steps';
import { whyNotStanding } from './vouching';

function whyNoMember(registry: Registry, repository: Repository, task: Task): string | undefined {
  const { id, combines, claims } = task;
  if (combines) return `${id} is a combination itself. Name its tasks.`;
  if (task.repository?.name !== repository.name) return `${id} is not a task of ${repository.name}.`;
  const fault = whyNotStanding(task) ?? unmetRule(task, rulesOf(registry, repository));
  if (fault) return fault;
  if (claims.at(-1)?.bundle) return `The commit of ${id} came in a bundle, and not from the repository’s URL.`;
  return claims.at(-1)?.result?.base ? undefined : `No verifier fetched the commit of ${id}.`;
}

export function refuseMember(fault: string): never {
  throw new Problem('E_INVALID_STATE', `${fault} Only work that counts as verified for the repository is combined.`);
}

export function requireCombinable(registry: Registry, repository: Repository, members: Task[]): void {
  const fault = members.map((task) => whyNoMember(registry, repository, task)).find(Boolean);
  if (fault) refuseMember(fault);
  const [first] = members;
  const apart = members.find(({ pool }) => pool !== first?.pool);
  if (!first || !apart) return;
  throw new Problem(
    'E_INVALID_STATE',
    `${first.id} runs on the pool ${first.pool} and ${apart.id} on ${apart.pool}, and a step runs only on its own task’s pool. Queue them one after the other, and check each commit on the one before it.`,
  );
}

/** A step's `proves` counts the criteria of its own task. */
function takenFrom(member: Task, step: ContractStep): ContractStep {
  const { required, proves, ...rest } = step as ContractStep & { proves?: number[] };
  return { ...rest, ...(isMakersStep(member, step) && { by_maker: true }) };
}

/** The floor's steps lead, and makers' come last, since a step can change the files that the next one finds. */
function stepsOfAll(repository: Repository, members: Task[]): ContractStep[] {
  const floor = repository.required_steps?.length ? requiredSteps(repository) : stepsOf(repository);
  const steps = hardSteps({ verification_steps: floor });
  const rank = ({ step }: { step: ContractStep }): number => (step.by_maker ? 2 : step.of_repository ? 0 : 1);
  const theirs = members
    .flatMap((member) =>
      hardSteps(member).flatMap((step) => (isAmong(floor, step) ? [] : { member, step: takenFrom(member, step) })),
    )
    .sort((a, b) => rank(a) - rank(b));
  const free = (name: string, id: string): string =>
    steps.some((step) => step.name === name) ? free(`${name} (${id})`, id) : name;
  for (const { member, step } of theirs) {
    if (!isAmong(steps, step)) steps.push({ ...step, name: free(step.name, member.id) });
  }
  requireRoomForSteps(steps);
  return steps;
}

export function contractOfCombination(repository: Repository, members: Task[], sha: string, base: string): Contract {
  const ids = members.map(({ id }) => id).join(', ');
  const protect = new Set([repository, ...members].flatMap(({ protect = [] }) => protect));
  return {
    title: `Commit ${sha.slice(0, 12)} combines ${ids}`.slice(0, limits.titleLength),
    acceptance_criteria: ['The commit is its base with these tasks’ verified changes, and their steps pass on it.'],
    repository: { name: repository.name, base },
    verification_steps: stepsOfAll(repository, members),
    ...(protect.size > 0 && { protect: [...protect] }),
    verify_by: 'steps',
    on_rejection: 'close',
    stage: 'internal',
    produces_code: false,
    pool: members[0]?.pool ?? 'default',
    depends_on: [],
  };
}

function workOf({ id: task_id, claims, landed }: Task, after: string[]): VerifiedWork {
  const { commit = '', result: { base = '', stacked, tree } = {} } = claims.at(-1) ?? {};
  return { task_id, commit, base, stacked, tree, after, landed: landed?.commit };
}

/** What a member builds on, each followed by the successors that may stand in for it. */
async function linesBeneath(member: Task, read: ReadTask): Promise<Combination['needs']> {
  const lines: Combination['needs'] = [];
  for (const work of await foundationsOf(member, read)) lines.push([work, ...(await successorsOf(work, read))]);
  return lines;
}

function acceptedOf(registry: Registry, members: Task[]): Combination['accepted'] {
  const [offered = [], ...others] = members.map((member) => acceptedInAdvance(registry, member));
  return [
    ...offered.filter((code) => others.every((codes) => codes.includes(code))).map((code) => ({ code })),
    ...members.flatMap(({ disclosures }) => disclosures.map(({ code, paths, tests }) => ({ code, paths, tests }))),
  ];
}

/** What a worker is told of the members. */
export async function termsOfCombination(
  registry: Registry,
  ids: string[],
  read: ReadTask,
): Promise<Pick<Dispatch, 'combination' | 'wrong_tests'>> {
  const members = await Promise.all(ids.map(read));
  const claims = members.flatMap(({ claims }) => claims.slice(-1));
  const lines = await Promise.all(members.map((member) => linesBeneath(member, read)));
  const membersIn = (line: Foundation[]): string[] => ids.filter((id) => line.some(({ task_id }) => task_id === id));
  const works = members.map((member, at) => workOf(member, lines[at]?.flatMap(membersIn) ?? []));
  const needs = lines.flat().filter((line) => line[0].needed && membersIn(line).length === 0);
  // A test that passed when a member rewrote it may have come to fail on the branch since.
  const rewritten = members.flatMap(({ id, disclosures }) =>
    disclosures
      .flatMap(({ code, tests = [] }) => (code === 'tests_changed' ? tests : []))
      .map((test) => ({ test, reason: `Its change was accepted for ${id}.` })),
  );
  return {
    combination: {
      members: works,
      needs: [...new Map(needs.map((line) => [line[0].task_id, line])).values()],
      accepted: acceptedOf(registry, members),
      mended: claims.flatMap(({ result }) => [...(result?.mended ?? []), ...(result?.shown?.witnesses ?? [])]),
    },
    wrong_tests: [...claims.flatMap(({ wrong_tests = [] }) => wrong_tests), ...rewritten],
  };
}
