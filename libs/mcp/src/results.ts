import { describeFinding, describeOutcome } from '@countersign/client/describe';
import { describeContract } from '@countersign/client/describe-contract';
import { describeInbox, type WordAction } from '@countersign/client/describe-inbox';
import { inWords } from '@countersign/client/projects';
import { describeSendBack, isSentBack } from '@countersign/client/send-back';
import { openEscalation } from '@countersign/contracts/open-notices';
import { describeStatus } from '@countersign/contracts/landing';
import type { Output } from '@countersign/contracts/operations';
import type { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { LONGEST_WAIT_SECONDS } from './tools';

const WITH_CONTRACT = ['create_task', 'get_task', 'take_task', 'accept_task', 'accept_proposal', 'add_steps'];

const NO_TASK = `No task is ready for you. To wait for one, call take_task again with wait ${LONGEST_WAIT_SECONDS}.`;

const AS_FIELD =
  'Give claim_done criteria, such as [{"number": 1, "tests": ["name of the test"]}, {"number": 2, "unmet": "why"}].';

const result = (text: string, value: object): CallToolResult => ({
  content: [{ type: 'text', text }],
  structuredContent: { ...value },
});

const isTask = (value: object): value is Task => 'acceptance_criteria' in value && 'claims' in value;

function outcomeOf(task: Task): string {
  if (isSentBack(task))
    return `${describeOutcome(task)}\nFor its maker: ${describeSendBack(task, 'commit, and call claim_done again', AS_FIELD)}`;
  if (task.status !== 'claimed' || task.claims.at(-1)?.deferred) return describeOutcome(task);
  const input = JSON.stringify({ task_id: task.id, wait: LONGEST_WAIT_SECONDS });
  return `${describeOutcome(task)}\nFor the verdict, call get_task with ${input}. Do not claim again.`;
}

/** What a tool did that the task's status does not say. */
const NOTES: Record<string, ((task: Task) => string) | undefined> = {
  take_task: ({ lease }) => `Your lease ends at ${lease?.expires_at}, unless you claim or call heartbeat before then.`,
  propose_task: ({ proposals }) => `Your follow-up is proposal ${proposals?.length}, and waits for the assigner.`,
  decline_proposal: () => 'The proposal is declined.',
};

function describeList({ tasks, next_cursor }: Output<'list_tasks'>): string {
  const lines = tasks.map(
    (task) =>
      `${task.id}${inWords(task.project)}  ${describeStatus(task)}  ${task.assignee ?? 'unassigned'}  ${JSON.stringify(task.title)}`,
  );
  if (next_cursor !== undefined) lines.push(`There are more: call again with cursor ${next_cursor}.`);
  return lines.join('\n') || 'No task matches.';
}

const callFor: WordAction = (action, { task, notice_id, escalation, proposal, claim, run, may_stand }) =>
  ({
    resume: `resolve_escalation with action "resume", notice_id "${escalation}" and guidance`,
    reassign: `resolve_escalation with action "reassign", notice_id "${escalation}" and assignee`,
    cancel: `resolve_escalation with action "cancel" and notice_id "${escalation}"`,
    // No tool does either.
    assign_task: '',
    cancel_task: '',
    accept_proposal: `accept_proposal with proposal ${proposal}`,
    decline_proposal: `decline_proposal with proposal ${proposal} and a reason`,
    acknowledge: `acknowledge_notice with notice_id ${JSON.stringify(notice_id)}`,
    verify: `verify with verdict "verified", claim ${claim} and run ${run}`,
    approve: `approve with decision "approved", claim ${claim}, run ${run} and each code in acknowledge${may_stand ? '; give stand only if it should count for later claims too' : ''}`,
    reject: `${task?.status === 'claimed' ? 'verify with verdict' : 'approve with decision'} "rejected", claim ${claim}, run ${run} and notes`,
  })[action];

const describeInboxPage = (inbox: Output<'get_inbox'>): string =>
  describeInbox(inbox, callFor) +
  (inbox.next_cursor ? `\n\nThere are more: call again with cursor "${inbox.next_cursor}".` : '');

/** Some clients show a model only the text, and others only the structured content, so each says what to do next. */
export function answerOf(tool: string, value: object | null): CallToolResult {
  if (value === null) return result(NO_TASK, { outcome: NO_TASK });
  if (tool === 'list_tasks') return result(describeList(value as Output<'list_tasks'>), value);
  if (tool === 'get_inbox') return result(describeInboxPage(value as Output<'get_inbox'>), value);
  if (tool === 'get_artifact') return result((value as Output<'get_artifact'>).text, value);
  if (!isTask(value)) return result(JSON.stringify(value), value);

  const outcome = [outcomeOf(value), NOTES[tool]?.(value)].filter(Boolean).join('\n');
  const claim = value.claims.at(-1);
  const parts = WITH_CONTRACT.includes(tool) ? [describeContract(value, AS_FIELD)] : [];
  if (tool === 'get_task' && claim) {
    const at = claim.commit ? ` at commit ${claim.commit}` : '';
    parts.push(`Claim ${claim.number} by ${claim.claimant}${at}, in their words: ${JSON.stringify(claim.summary)}`);
    if (value.status === 'claimed' || value.status === 'awaiting_approval')
      parts.push(`A decision on it names claim ${claim.number} and run ${claim.run}.`);
  }
  if (tool === 'get_task' && value.status === 'escalated')
    parts.push(`A resolution names notice_id "${openEscalation(value)}".`);
  const logs = (claim?.result?.steps ?? [])
    .filter(({ status, hidden, log_digest }) => status === 'failed' && !hidden && log_digest)
    .map(({ name, log_digest }) => `The full log of ${name}: get_artifact with digest ${log_digest}`);
  return result([...parts, outcome, ...logs].join('\n\n'), { outcome, ...value });
}

export function refusalOf({ details }: Problem): CallToolResult {
  const findings = (details.findings ?? []).filter(({ blocking }) => blocking).map(describeFinding);
  return { ...result([`${details.code}: ${details.detail}`, ...findings].join('\n'), details), isError: true };
}
