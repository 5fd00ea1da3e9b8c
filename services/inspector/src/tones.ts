import type { EventType } from '@countersign/contracts/event';

export type Tone = 'good' | 'bad' | 'warn' | 'urgent' | 'busy' | 'plain';

/** One colour for one meaning, whether it names an event, a task's status, a step or a criterion. */
const MEANINGS: Record<Exclude<Tone, 'plain'>, string[]> = {
  good: ['verified', 'landed', 'passed', 'pass', 'met', 'approved'],
  bad: ['rejected', 'failed', 'fail', 'unmet', 'regression', 'reverted', 'pool_down', 'red_branch'],
  warn: [
    'blocked',
    'awaiting_approval',
    'approval',
    'inconclusive',
    'unverifiable',
    'deadline',
    'evidence',
    'warn',
    'contested',
  ],
  urgent: ['escalated', 'escalation'],
  busy: ['claimed', 'open', 'review'],
};

export const EVENT_GROUPS: { label: string; tone: Exclude<Tone, 'plain'>; types: EventType[] }[] = [
  { label: 'Verified', tone: 'good', types: ['claim.verified', 'claim.approved'] },
  { label: 'Rejected', tone: 'bad', types: ['claim.rejected', 'claim.declined'] },
  { label: 'Refused', tone: 'warn', types: ['claim.refused', 'command.refused'] },
  { label: 'Escalated', tone: 'urgent', types: ['task.escalated'] },
  { label: 'Submitted', tone: 'busy', types: ['claim.submitted'] },
];

export const FAILURE_TYPES: EventType[] = [
  'claim.rejected',
  'claim.declined',
  'claim.refused',
  'command.refused',
  'run.inconclusive',
  'branch.failed',
  'task.escalated',
  'task.regressed',
  'task.reverted',
];

const tones = new Map<string, Tone>([
  ...Object.entries(MEANINGS).flatMap(([tone, words]) => words.map((word) => [word, tone as Tone] as const)),
  ...EVENT_GROUPS.flatMap(({ tone, types }) => types.map((type) => [type, tone] as const)),
]);

export const toneOf = (word: string): Tone => tones.get(word) ?? 'plain';
