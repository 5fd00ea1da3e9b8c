import type { Inbox } from '@countersign/contracts/inbox';
import { expect, it } from 'vitest';
import { answerOf } from './results';

it('names the escalation, the claim and the next page in what it tells an agent to call', () => {
  const task = { id: 't', title: 'Fix', status: 'claimed' };
  const notice = { kind: 'escalation', task, detail: '', rejections: [], escalation: 'escalation-1' };
  const waiting = { task, claim: 2, run: 3, acceptance_criteria: [], disclosures: [] };
  const inbox = {
    notices: [{ ...notice, actions: ['resume', 'reassign', 'cancel'] }],
    approvals: [{ ...waiting, task: { ...task, id: 'held' }, actions: ['approve'] }],
    reviews: [{ ...waiting, actions: ['verify', 'reject'] }],
    next_cursor: '1-0-0-9',
  } as unknown as Inbox;
  const { text } = answerOf('get_inbox', inbox).content[0] as { text: string };
  expect(text.match(/resolve_escalation .*notice_id "escalation-1"/g)).toHaveLength(3);
  expect(text.match(/(approve|verify) with .*claim 2(,| and) run 3/g)).toHaveLength(3);
  expect(text).toContain('cursor "1-0-0-9"');
});
