import {
  describeJudgement,
  describeKeptTests,
  describeOutcome,
  describeProves,
  indent,
  numberCriteria,
} from '@countersign/client/describe';
import { describeFoundations } from '@countersign/client/describe-contract';
import { oneLine } from '@countersign/client/inert';
import { inWords } from '@countersign/client/projects';
import type { Claim } from '@countersign/contracts/claim';
import { unlessDefault } from '@countersign/contracts/default-project';
import { describeStatus, landingOf } from '@countersign/contracts/landing';
import type { Proposal } from '@countersign/contracts/proposal';
import type { ContractStep } from '@countersign/contracts/step';
import type { OutputCheck, Task, TaskSummary } from '@countersign/contracts/task';
import { tableOfProjects } from '../output';

export const section = (heading: string, lines: string[]): string[] =>
  lines.length > 0 ? [`${heading}\n${indent(lines.join('\n'))}`] : [];

export function stepLine(step: ContractStep): string {
  const what =
    'digest' in step
      ? 'hidden'
      : [
          step.type,
          step.command,
          ...[step.expect ?? []].flat().map((text) => `expect ${text}`),
          ...describeProves(step),
        ].join('  ');
  return oneLine(`${step.name}: ${what}${step.soft ? '  (soft)' : ''}`);
}

const checkLine = ({ name, passed, by, provenance = 'none', label }: OutputCheck): string =>
  `${passed ? '✓' : '✗'} ${oneLine(name)}, by ${by}, provenance ${provenance}${label ? `  ${label}` : ''}`;

const releaseLine = ({ time, assignee, cause, reason }: NonNullable<Task['releases']>[number]): string =>
  oneLine(`${time}, from ${assignee}: ${cause.replace('_', ' ')}${reason ? `, ${reason}` : ''}`);

const proposalLine = ({ number, title, by, status, task_id, reason }: Proposal): string =>
  oneLine(`${number}. ${title}, by ${by}: ${status}${task_id ? ` as ${task_id}` : ''}${reason ? `, ${reason}` : ''}`);

const claimHeading = ({ number, claimant, submitted_at, commit, kind, summary }: Claim): string =>
  `Claim ${number} by ${claimant}, ${submitted_at}${commit ? `, commit ${commit.slice(0, 12)}` : ''}${kind ? `, as ${kind}` : ''}: ${oneLine(summary)}`;

const earlierOutcome = (claim: Claim): string[] => [
  describeJudgement(claim) || claim.status,
  ...(claim.replaced
    ? [
        `Held${claim.verdict?.held_for?.map((code) => ` for ${code}`).join(' and') ?? ''}, then replaced by the next claim.`,
      ]
    : []),
];

function facts(task: Task): string[] {
  const { repository } = task;
  const all = {
    status: `${task.status}, ${task.strikes} of ${task.strike_limit} strikes`,
    project: unlessDefault(task.project),
    kind: task.kind,
    assigner: task.assigner,
    assignee: task.assignee,
    lease: task.lease?.expires_at && `${task.lease.seconds} s, until ${task.lease.expires_at}`,
    priority: task.priority?.toString(),
    labels: task.labels?.join(', '),
    'judged by': `${task.verify_by}, pool ${task.pool}, stage ${task.stage}`,
    repository:
      repository &&
      `${repository.name} ${repository.follow ? `following ${repository.follow}` : `from ${repository.base?.slice(0, 12)}`}`,
    landed: task.landed ? `${task.landed.commit.slice(0, 12)} on ${task.landed.branch}` : landingOf(task) && 'not yet',
    reverted: task.reverted?.commit.slice(0, 12),
    recheck: task.recheck && `every ${task.recheck} s`,
    deadline: task.deadline,
    blocker: task.blocker,
    // A task that has a claim gives these two with the claim's outcome.
    ...(task.claims.length === 0 && { guidance: task.guidance, reason: task.cancellation?.reason }),
    'waits on': task.waiting_on.join(', '),
    combines: task.combines?.join(', '),
    parent: task.parent,
    supersedes: task.supersedes,
    successor: task.superseded_by,
  };
  return Object.entries(all).flatMap(([label, value]) => (value ? `${label.padEnd(11)} ${oneLine(value)}` : []));
}

export function renderTask(task: Task): string {
  const latest = task.claims.at(-1);
  return [
    ...section(`${task.id}  ${oneLine(task.title)}`, facts(task)),
    ...section('Description', task.description ? [task.description] : []),
    ...section('Builds on', describeFoundations(task)),
    ...section('Acceptance criteria', numberCriteria(task.acceptance_criteria.map(oneLine))),
    ...section('Steps', task.verification_steps.map(stepLine)),
    ...section('Counter-tests', describeKeptTests(task)),
    ...section('Put back in the queue', (task.releases ?? []).map(releaseLine)),
    ...section('Proposed follow-ups', (task.proposals ?? []).map(proposalLine)),
    ...section('Recorded checks', (task.checks ?? []).map(checkLine)),
    ...section(
      'Waivers',
      (task.waivers ?? []).map(({ code, path, reason, by }) =>
        oneLine(`${code}${path ? ` in ${path}` : ''}, by ${by}: ${reason}`),
      ),
    ),
    ...task.claims.slice(0, -1).flatMap((claim) => section(claimHeading(claim), earlierOutcome(claim))),
    ...(latest ? section(claimHeading(latest), [describeOutcome(task)]) : []),
  ].join('\n\n');
}

/** After a command that changed a task. */
export const renderStatus = ({ id, project, status, assignee }: Task): string =>
  `Task ${id}${inWords(project)} is ${status.replace('_', ' ')}${assignee ? ` (${assignee})` : ''}.`;

export const renderTasks = (tasks: TaskSummary[]): string =>
  tableOfProjects(
    ['ID', 'STATUS', 'STRIKES', 'ASSIGNEE', 'TITLE'],
    tasks,
    (task) => [task.id, describeStatus(task), task.strikes, task.assignee, task.title],
    'No such tasks.',
  );
