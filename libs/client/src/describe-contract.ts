import type { Kind } from '@countersign/contracts/kind';
import { type ContractStep, expectationsOf } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import { describeKeptTests, describeProves, indent, numberCriteria } from './describe';
import { inWords } from './projects';

const DEMONSTRATED = 'a test or step must fail without your change to the code, and pass with it';
const NO_CODE = 'no product code may change, but for comments and types';

const MUST_SHOW: Record<Kind, string> = {
  fix: DEMONSTRATED,
  feature: DEMONSTRATED,
  refactor: 'the existing tests must run what you change, and still pass',
  tests: NO_CODE,
  docs: NO_CODE,
  chore: NO_CODE,
  any: `if code changes, ${DEMONSTRATED}, unless your first claim gives the kind refactor`,
};

function describeStep(step: ContractStep): string {
  if ('digest' in step) return `${step.name} (hidden)`;
  const expected = expectationsOf(step).map((text) => `expecting ${text}`);
  return `${step.name} (${step.type}${step.soft ? ', soft' : ''}): ${[step.command, ...expected, ...describeProves(step)].join(', ')}`;
}

const section = (heading: string, items: string[] = []): string[] =>
  items.length > 0 ? [[heading, ...items.map((item) => `- ${indent(item).trimStart()}`)].join('\n')] : [];

/** The commits that a maker must start from, which the verifier puts into the base. */
export const describeFoundations = ({ builds_on = [] }: Task): string[] =>
  builds_on.map(({ task_id, commit, landed, reverted }) => {
    const fate = reverted ? `, reverted by ${reverted}` : landed ? `, landed in ${landed}` : '';
    return `${commit} of ${task_id}${fate}`;
  });

/** All that an agent must know of a task to do it or to judge it. `naming` says how this agent ties tests to criteria. */
export function describeContract(task: Task, naming: string): string {
  const { repository, scope, acceptance_criteria: criteria } = task;
  const start = repository?.follow ? `the branch ${repository.follow}` : `commit ${repository?.base}`;
  return [
    `Task ${task.id}${inWords(task.project)}: ${task.title}`,
    ...(task.description ? [task.description] : []),
    ...(repository ? [`Repository: ${repository.name}, starting from ${start}.`] : []),
    ...section(
      'It builds on this verified work, which does not count as yours. First merge each commit whose change you lack:',
      describeFoundations(task),
    ),
    ...(repository && task.kind ? [`Its kind is ${task.kind}: ${MUST_SHOW[task.kind]}.`] : []),
    ['It is done when:', ...numberCriteria(criteria)].join('\n'),
    ...(repository && criteria.length > 1
      ? [`Show each criterion that a test can show with one of its own, which fails without your change. ${naming}`]
      : []),
    ...section('An independent verifier runs:', task.verification_steps.map(describeStep)),
    ...section('It also runs the reviewer’s counter-tests:', describeKeptTests(task)),
    ...section('Change only:', scope?.allow),
    ...section('Do not change:', scope?.forbid),
    ...section('A claim must attach evidence of these kinds:', task.evidence_required),
    ...section('It waits on:', task.waiting_on),
    ...(task.work_gate === 'required' ? ['The work gate’s eight reviews must be complete before a claim.'] : []),
  ].join('\n\n');
}
