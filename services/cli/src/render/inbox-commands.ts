import type { WordAction } from '@countersign/client/describe-inbox';
import { waysToStand } from '@countersign/client/ways-to-stand';
import type { Allowances } from '@countersign/contracts/repository';
import { shellLine } from '@countersign/repo/shell/quote';

const optionsFor = ({ known_failures = [], accept = [], source = [] }: Allowances): string[] => [
  ...known_failures.flatMap((test) => ['--known-failure', test]),
  ...accept.flatMap(({ code, paths }) => paths.flatMap((path) => ['--accept', `${code}=${path}`])),
  ...source.flatMap((path) => ['--source', path]),
];

/** Each command names the claim, the escalation or the status that was shown, so it is refused once that has moved on. */
export const commandFor: WordAction = (action, about) => {
  const { task, notice_id, escalation, proposal, claim, run, disclosures = [], may_stand } = about;
  const claimed = `${task?.id} --claim ${claim} --run ${run}`;
  const resolve = `resolve ${task?.id} ${action} --notice ${escalation}`;
  const codes = [...new Set(disclosures.map(({ code }) => code))].join(',');
  const words = {
    resume: `${resolve} --guidance TEXT`,
    reassign: `${resolve} --assignee NAME`,
    cancel: resolve,
    assign_task: `assign ${task?.id} NAME --status-since ${task?.status_since}`,
    cancel_task: `cancel ${task?.id} REASON --status-since ${task?.status_since}`,
    accept_proposal: `accept-proposal ${task?.id} ${proposal}`,
    decline_proposal: `decline-proposal ${task?.id} ${proposal} REASON`,
    acknowledge: `acknowledge ${notice_id}`,
    verify: `verify ${claimed} verified --notes TEXT`,
    approve: `approve ${claimed}${codes && ` --acknowledge ${codes}`}`,
    reject: `${task?.status === 'claimed' ? `verify ${claimed} rejected` : `approve ${claimed} --reject`} --notes TEXT`,
  }[action];
  const ways = action === 'approve' && may_stand ? waysToStand(disclosures) : [];
  return [
    `countersign ${words}`,
    ...ways.map(({ when, stand }) => `  or, ${when}:\n  countersign ${words} ${shellLine(optionsFor(stand))}`),
  ].join('\n');
};
