import { type ContractStep, expectationsOf } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import { indent } from './describe';

function describeStep(step: ContractStep): string {
  if ('digest' in step) return `${step.name} (hidden)`;
  const expected = expectationsOf(step).map((text) => `, expecting ${text}`);
  return `${step.name} (${step.type}${step.soft ? ', soft' : ''}): ${step.command}${expected.join('')}`;
}

const section = (heading: string, items: string[] = []): string[] =>
  items.length > 0 ? [[heading, ...items.map((item) => `- ${indent(item).trimStart()}`)].join('\n')] : [];

/** All that an agent must know of a task to do it or to judge it. */
export function describeContract(task: Task): string {
  const { repository, scope } = task;
  const start = repository?.follow ? `the branch ${repository.follow}` : `commit ${repository?.base}`;
  return [
    `Task ${task.id}: ${task.title}`,
    ...(task.description ? [task.description] : []),
    ...(repository ? [`Repository: ${repository.name}, starting from ${start}.`] : []),
    ...section('It is done when:', task.acceptance_criteria),
    ...section('An independent verifier runs:', task.verification_steps.map(describeStep)),
    ...section('Change only:', scope?.allow),
    ...section('Do not change:', scope?.forbid),
    ...section('A claim must attach evidence of these kinds:', task.evidence_required),
    ...section('It waits on:', task.waiting_on),
    ...(task.work_gate === 'required' ? ['The work gate’s eight reviews must be complete before a claim.'] : []),
  ].join('\n\n');
}
