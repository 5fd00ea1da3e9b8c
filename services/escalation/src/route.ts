import type { Client } from '@countersign/client/client';
import { isAnswered } from '@countersign/contracts/notice';
import type { Output } from '@countersign/contracts/operations';
import { log } from '@countersign/runtime/log';

/** Sends a notice to its next level when that is due. A level without recipients is the last. Answers when to look again. */
export async function route(
  tasks: Client,
  climbAfterSeconds: number,
  { notice, next_recipients: recipients }: Output<'get_notice'>,
): Promise<number | undefined> {
  const last = notice.levels.at(-1);
  if (isAnswered(notice) || last?.recipients.length === 0) return undefined;
  // No work waits on a proposal, so it stays with whoever heard of it first.
  if (last && notice.kind === 'proposal') return undefined;
  const due = last ? Date.parse(last.time) + climbAfterSeconds * 1000 : 0;
  if (due > Date.now()) return due;

  const { acted } = await tasks.call('route_notice', { notice_id: notice.id, level: notice.levels.length, recipients });
  if (acted && recipients.length === 0)
    log.error({ notice: notice.id, task: notice.task_id }, 'nobody is left to hear of a notice');
  return Date.now();
}
