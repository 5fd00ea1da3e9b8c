import type { CloudEvent } from '@countersign/contracts/event';
import type { Input, OperationName } from '@countersign/contracts/operations';
import type { Countersign } from '../countersign';

export const CALL_MS = 250;
export const CAUGHT = ['claim.rejected', 'claim.declined', 'claim.refused'];

/** The oldest claim's task and commit, a plan with dependencies and one of them, and the largest plan. */
export interface Subjects {
  task: string;
  commit: string;
  plan: string;
  needed: string;
  largest: string;
}

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

const searches = ({ task, commit }: Subjects): Record<string, Input<'count_events'>> => ({
  'all time': {},
  'the last 7 days': { from: daysAgo(7) },
  'an old day': { from: daysAgo(21), to: daysAgo(20) },
  'failures only': { type: ['claim.rejected', 'claim.refused', 'task.escalated'] },
  'included and excluded': { actor: ['builder-0'], not_type: ['claim.submitted'], not_task_id: [task] },
  'a rare actor': { actor: ['builder-199'] },
  'a type and an actor, never together': { type: ['task.created'], actor: ['builder-0'] },
  'one task': { task_id: [task] },
  'an old commit': { text: commit },
  'an old commit, as a filter': { commit: [commit] },
  'a common claimant': { claimant: ['builder-0'] },
  'a rare claimant’s rejections': { claimant: ['builder-199'], type: ['claim.rejected'] },
  'a claimant’s name, as a word': { text: 'builder-199' },
  'as reported': { reported: true },
  'as reported, an old day': { reported: true, from: daysAgo(21), to: daysAgo(20) },
  'as reported, one agent’s false': { reported: true, claimant: ['builder-0'], type: CAUGHT },
  'a word that is nowhere': { text: 'zeppelin' },
  'a common word in another script': { text: 'ЗАКАЗЫ' },
  'common words, never together': { text: 'invoices checkout' },
});

const taskSearches = ({ task, commit, needed }: Subjects): Record<string, Input<'list_tasks'>> => ({
  'a common word': { text: 'invoices' },
  'a common word in another script': { text: 'ЗАКАЗЫ' },
  'a word that is nowhere': { text: 'zeppelin' },
  'common words, never together': { text: 'invoices checkout' },
  'an old task’s id': { text: task },
  'a word and a rare assignee': { text: 'invoices', assignee: 'builder-199' },
  'a word and a status of old tasks': { text: 'invoices', status: 'verified' },
  'an old commit': { commit },
  'a task’s relatives': { related_to: needed },
});

export type NamedCall = { [Name in OperationName]: [Name, name: string, Input<Name>] }[OperationName];

/** What the inspector asks. */
export const searchCalls = (subjects: Subjects): NamedCall[] => [
  ...Object.entries(searches(subjects)).flatMap(([name, search]): NamedCall[] => [
    ['search_events', name, search],
    ['count_events', name, search],
  ]),
  ...Object.entries(taskSearches(subjects)).map(([name, filter]): NamedCall => ['list_tasks', name, filter]),
  ['count_verdicts', 'all time', {}],
  ['count_verdicts', 'the last 7 days', { from: daysAgo(7) }],
  ['list_plans', 'the first page', {}],
  ['get_rollup', 'the largest plan', { plan: subjects.largest }],
  ['get_plan_graph', 'the largest plan', { plan: subjects.largest }],
  ['check_filters', 'three misspelt', { actor: ['bulder-1'], plan: ['migraton'], pool: ['gpus'] }],
  ['check_filters', 'a misspelt task', { task: ['wait-x'] }],
];

export async function subjectsOf(countersign: Countersign): Promise<Subjects> {
  const { events } = await countersign.admin.call('list_events', { type: 'claim.submitted', limit: 1 });
  const [{ subject, data }] = events as [CloudEvent & { type: 'claim.submitted' }];
  const [newest] = (await countersign.admin.call('list_tasks', { status: 'assigned', limit: 1, project: 'default' }))
    .tasks;
  const { plan, depends_on } = await countersign.admin.call('get_task', { task_id: newest!.id });
  return {
    task: subject!,
    commit: data.commit!.slice(0, 12),
    plan: plan!.name,
    largest: 'migration',
    needed: depends_on[0]!,
  };
}
