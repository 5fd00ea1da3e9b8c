import { hasRole } from '@countersign/contracts/actor';
import type { Contract } from '@countersign/contracts/contract';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { checkProves } from '../criteria';
import { refuseCycles } from '../cycles';
import { type Decision, invalid } from '../decision';
import { addChild, addDependency, latest, moveEdges } from '../edges';
import { requireAboveFloor, requiredSteps, stepsOf } from '../floor';
import { BEFORE_CLAIM, refuseToDisqualify, requireOverseer, requireWorker } from '../guards';
import { DEFAULT_POOL, poolFor, requireRunnable, usualPool } from '../pools';
import { isMaker, oversees } from '../standing';
import { hardSteps, type NewStep, refuseHiddenSteps, signSteps } from '../steps';
import { emitCreated, requireMakerMayGoOn, requireStillTheirs, succeed, supersedable } from '../succession';

export type NewTask = Omit<Parsed<'create_task'>, 'verification_steps' | 'project'> & {
  verification_steps?: NewStep[];
  plan?: Task['plan'];
  /** Who wrote the terms, if the caller only accepts them. They may come to do the work, so they count as a maker. */
  proposer?: string;
};
type Terms = Omit<NewTask, 'id' | 'assignee' | 'supersedes' | 'plan' | 'proposer'>;

export function createTask(decision: Decision, input: NewTask): Task {
  const { id, contract } = giveBirth(decision, input);
  link(decision, id, contract);
  refuseCycles(decision, [id]);
  return decision.task(id);
}

/** Creates a task without its edges, so that the tasks of a plan can refer to each other in any order. */
export function giveBirth(decision: Decision, input: NewTask): { id: string; contract: Contract } {
  const { id: chosen, assignee, supersedes, plan, proposer, ...terms } = input;
  const { caller } = decision;
  if (chosen !== undefined && decision.isTaken(chosen))
    throw new Problem('E_ALREADY_EXISTS', `The id ${chosen} is taken. Choose another, or leave it out.`);
  const id = chosen ?? decision.newTaskId();
  if (assignee !== undefined) requireWorker(decision, assignee);
  const before = supersedes === undefined ? undefined : supersedable(decision, supersedes);

  if (before && isMaker(before, caller.name)) {
    requireStillTheirs(decision, before);
    requireMakerMayGoOn(before, terms);
    requireRunnable(decision.registry, before);
    if (assignee !== undefined) refuseToDisqualify(decision, before, assignee);
    return { id, contract: succeed(decision, id, before, { assignee, plan }) };
  }
  if (before) requireOverseer(decision, before, 'supersede it');
  if (!hasRole(caller, 'assigner')) {
    throw new Problem(
      'E_FORBIDDEN',
      `${caller.name} lacks the assigner role, and can only supersede a task of their own.`,
    );
  }
  if (before?.parent !== undefined && (terms.parent ?? before.parent) !== before.parent) {
    invalid('/parent', `a successor stays under ${before.parent}`);
  }
  const repository = decision.registry.repositories.get(terms.repository?.name ?? '');
  if (repository) requireAboveFloor(decision, repository, terms);
  const written = { author: proposer ?? caller.name, byMaker: assignee === caller.name || proposer !== undefined };
  const contract = contractFrom(decision, { ...terms, parent: terms.parent ?? before?.parent }, written);
  emitCreated(decision, id, contract, { assigner: caller.name, proposer, assignee, plan }, before);
  return { id, contract };
}

/** Adds a new task's edges, and takes over those of the task that it supersedes. */
export function link(decision: Decision, id: string, { depends_on, parent }: Contract): void {
  decision.expect(depends_on);
  for (const target of depends_on) addDependency(decision, id, latest(decision, target, '/depends_on'));
  const { supersedes } = decision.task(id);
  const before = supersedes === undefined ? undefined : decision.task(supersedes);
  if (before) moveEdges(decision, before, id);
  if (parent !== undefined && before?.parent === undefined)
    addChild(decision, adoptive(decision, parent).id, decision.task(id));
}

function requireMakersTerms({ accept_disclosures, close_on_artifact, verification_steps = [] }: Terms): void {
  if (accept_disclosures?.length || close_on_artifact) {
    throw new Problem(
      'E_CONTRACT_LOCKED',
      'On a task of your own, or one that you propose, you can neither accept disclosures nor close on an artifact.',
    );
  }
  refuseHiddenSteps(verification_steps);
}

export function contractFrom(
  decision: Decision,
  terms: Terms,
  { author, byMaker }: { author: string; byMaker: boolean },
): Contract {
  const { registry } = decision;
  if (byMaker) requireMakersTerms(terms);
  const name = terms.repository?.name;
  const repository = name === undefined ? undefined : registry.repositories.get(name);
  if (name !== undefined && !repository)
    invalid('/repository/name', `there is no repository ${name}; an admin registers it`);
  const given = terms.verification_steps ?? [];
  checkProves(given, terms.acceptance_criteria);
  // The repository's default steps give way only to hard steps from someone who will not do the work.
  const replacesDefaults = !byMaker && given.some((step) => !step.soft);
  const inherited = repository ? (replacesDefaults ? requiredSteps : stepsOf)(repository) : [];
  const verification_steps = [...inherited, ...signSteps(given, author, inherited)];
  const hasHardStep = hardSteps({ verification_steps }).length > 0;
  if (terms.close_on_artifact && !terms.artifact) invalid('/artifact', 'is required with close_on_artifact');
  if (terms.review_optional && terms.verify_by !== 'both') invalid('/review_optional', 'needs verify_by: both');
  if (terms.recheck && !hasHardStep) invalid('/recheck', 'needs a hard step to run again');
  for (const field of ['scope', 'protect'] as const) {
    if (terms[field] && !repository) invalid(`/${field}`, 'needs a repository');
  }
  const needsPool = hasHardStep || repository !== undefined || (terms.pool ?? DEFAULT_POOL) !== DEFAULT_POOL;
  return {
    ...terms,
    ...(repository?.protect?.length && { protect: [...new Set([...(terms.protect ?? []), ...repository.protect])] }),
    verification_steps,
    verify_by: terms.verify_by ?? (hasHardStep ? 'steps' : 'review'),
    on_rejection: terms.on_rejection ?? 'retry',
    stage: terms.stage ?? 'internal',
    produces_code: terms.produces_code ?? true,
    pool: needsPool ? poolFor(registry, terms.pool) : (terms.pool ?? usualPool(registry)),
    depends_on: [...new Set(terms.depends_on)],
  };
}

function adoptive(decision: Decision, id: string): Task {
  const parent = latest(decision, id, '/parent');
  if (![...BEFORE_CLAIM, 'escalated'].includes(parent.status))
    invalid('/parent', `${parent.id} is ${parent.status} already`);
  if (isMaker(parent, decision.caller.name) || oversees(decision.registry, parent, decision.caller)) return parent;
  throw new Problem('E_FORBIDDEN', `Only those who assigned, manage or work on ${parent.id} can give it a child.`);
}
