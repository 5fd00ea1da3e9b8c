import type { Action, Dossier, Inbox, Rejection, WaitingClaim } from '@countersign/contracts/inbox';
import type { NoticeKind } from '@countersign/contracts/notice';
import type { Proposal } from '@countersign/contracts/proposal';
import { describeClaimedCriteria, describeWrongTests, indent, numberCriteria } from './describe';
import { inWords } from './projects';

// Plain text for people and agents alike. It quotes agents' words, so make it inert before it reaches a terminal.

const HEADLINES: Record<NoticeKind, string> = {
  escalation: 'Escalated',
  evidence: 'Evidence found',
  regression: 'Regression',
  deadline: 'Deadline missed',
  blocked: 'Still blocked',
  review: 'Nobody has reviewed',
  approval: 'Nobody has approved',
  pool_down: 'Pool down',
  red_branch: 'Red branch',
  proposal: 'Follow-up proposed',
};

const named = ({ id, title }: { id: string; title: string }): string => `${id}, ${title.replace(/\s+/g, ' ')}`;

export const headline = ({ kind, project, task, pool, repository, branch }: Dossier): string =>
  `${HEADLINES[kind]}${inWords(project)}: ${task ? named(task) : (pool ?? `${branch} of ${repository}`)}`;

const by = ({ claimant, commit }: Pick<Rejection, 'claimant' | 'commit'>): string =>
  `by ${claimant}${commit ? ` at ${commit.slice(0, 12)}` : ''}`;

export const rejectionHeading = (rejection: Rejection): string =>
  rejection.strike
    ? `Strike ${rejection.strike}: claim ${rejection.claim} on ${rejection.task_id}, ${by(rejection)}`
    : `No strike: claim ${rejection.claim} on ${rejection.task_id}, filed by the reconciler`;

const STEERING = ['assign_task', 'cancel_task'] as const;
const ANSWERS = ['accept_proposal', 'decline_proposal'] as const;

/** Words an action for its reader: a command line, say, or a tool's name. */
export type WordAction = (
  action: Action | (typeof STEERING | typeof ANSWERS)[number],
  about: { task: Dossier['task']; notice_id?: string; escalation?: string; proposal?: number } & Partial<
    Pick<WaitingClaim, 'claim' | 'run' | 'disclosures' | 'may_stand'>
  >,
) => string;

const block = (heading: string, lines: (string | false | undefined)[]): string =>
  `${heading}\n${indent(lines.filter(Boolean).join('\n'))}`;

/** Every term is shown as it was written, since accepting makes it the reader's own. */
function describeTerms({ title, acceptance_criteria, ...others }: NonNullable<Proposal['contract']>): string[] {
  const lines = Object.entries(others).flatMap(([field, value]) =>
    (field === 'verification_steps' ? (value as unknown[]) : [value]).map(
      (each) => `${field}: ${JSON.stringify(each)}`,
    ),
  );
  return [block('Criteria', numberCriteria(acceptance_criteria)), ...(lines.length > 0 ? [block('Terms', lines)] : [])];
}

function describeNotice(notice: Inbox['notices'][number], word: WordAction): string {
  const { id, task, waiting, escalation, guidance, acknowledged, closed_at, refusal, proposal } = notice;
  return block(headline(notice), [
    `Cause: ${indent(notice.detail).trimStart()}`,
    ...(proposal?.contract ? describeTerms(proposal.contract) : []),
    closed_at ? `Closed at ${closed_at}.` : `To do: ${notice.advice}`,
    ...[
      ...(notice.may_steer ? STEERING : []),
      ...(proposal?.status === 'open' ? ANSWERS : []),
      ...notice.actions.filter((action) => !waiting?.actions.includes(action)),
    ].map((action) => indent(word(action, { task, notice_id: id, escalation, proposal: proposal?.number }))),
    acknowledged && `${acknowledged.by} acknowledged it at ${acknowledged.time}.`,
    waiting && `Claim ${waiting.claim} is shown below, with the ways to decide it.`,
    guidance && block('The guidance when it was last resumed', [guidance]),
    refusal && block('The last refusal', [refusal]),
    ...notice.rejections.map((rejection) => block(rejectionHeading(rejection), [rejection.output])),
  ]);
}

const describeClaim = (what: string, waiting: WaitingClaim, word: WordAction, change?: string): string =>
  block(`${what}${inWords(waiting.task.project)}: ${named(waiting.task)}`, [
    ...waiting.disclosures.map(({ code, detail }) => block(`Disclosed, ${code}`, [detail])),
    change,
    block('Criteria', numberCriteria(waiting.acceptance_criteria)),
    waiting.output && block('Checked so far', [waiting.output]),
    block(`Claim ${waiting.claim} ${by(waiting)}, in their own words`, [
      waiting.summary,
      ...describeWrongTests(waiting.wrong_tests),
      ...describeClaimedCriteria(waiting.criteria),
    ]),
    block(
      'To do',
      waiting.actions.map((action) => word(action, waiting)),
    ),
  ]);

/** Every claim that waits, once: those of the two lists, and any that only a notice carries. */
export function waitingClaims({ notices, approvals, reviews }: Inbox): WaitingClaim[] {
  const all = [...approvals, ...reviews, ...notices.flatMap(({ waiting }) => waiting ?? [])];
  return all.filter(({ task }, index) => all.findIndex((first) => first.task.id === task.id) === index);
}

/** `changes` holds what to show of each claim's change. */
export function describeInbox(inbox: Inbox, word: WordAction = String, changes?: Map<WaitingClaim, string>): string {
  const items = [
    ...inbox.notices.map((notice) => describeNotice(notice, word)),
    ...waitingClaims(inbox).map((waiting) =>
      describeClaim(
        waiting.actions.includes('approve') ? 'To approve' : 'To review',
        waiting,
        word,
        changes?.get(waiting),
      ),
    ),
  ];
  return items.join('\n\n') || 'Nothing waits for you.';
}
