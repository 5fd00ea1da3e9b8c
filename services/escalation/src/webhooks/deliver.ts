import type { Client } from '@countersign/client/client';
import { type Delivery, isAnswered, type Notice } from '@countersign/contracts/notice';
import { log } from '@countersign/runtime/log';
import { attempts } from '../metrics';
import type { Settings } from '../settings';
import { linkTo } from './message';
import type { Webhook } from './parse-webhooks';
import { post } from './post';

/** An attempt whose end is not on the record after this many timeouts was lost with its replica. */
const TIMEOUTS_UNTIL_LOST = 3;

function dueAt(last: Delivery | undefined, { env }: Settings): number {
  if (!last) return 0;
  const pause = {
    delivered: Infinity,
    sending: TIMEOUTS_UNTIL_LOST * env.COUNTERSIGN_WEBHOOK_TIMEOUT,
    failed: env.COUNTERSIGN_WEBHOOK_RETRIES[last.attempt - 1] ?? Infinity,
  }[last.status];
  return Date.parse(last.time) + pause * 1000;
}

/** Of the levels that this webhook has yet to tell, the one that is due first. */
function nextAttempt(
  notice: Notice,
  webhook: Webhook,
  settings: Settings,
): { level: number; attempt: number; due: number } | undefined {
  if (!webhook.projects.includes(notice.project)) return undefined;
  if (isAnswered(notice) || webhook.kinds?.includes(notice.kind) === false) return undefined;
  return notice.levels
    .flatMap(({ recipients }, level) => {
      if (webhook.recipients?.some((name) => recipients.includes(name)) === false) return [];
      const last = notice.deliveries.find((each) => each.webhook === webhook.name && each.level === level);
      return { level, attempt: (last?.attempt ?? 0) + 1, due: dueAt(last, settings) };
    })
    .filter(({ due }) => due < Infinity)
    .sort((a, b) => a.due - b.due)[0];
}

/** Makes the attempt that is due, unless another replica records it first. Answers when to look again. */
export async function deliver(
  tasks: Client,
  settings: Settings,
  webhook: Webhook,
  notice: Notice,
): Promise<number | undefined> {
  const next = nextAttempt(notice, webhook, settings);
  if (!next || next.due > Date.now()) return next?.due;

  const { level, attempt } = next;
  const delivery = { notice_id: notice.id, webhook: webhook.name, level, attempt };
  const dossier = await tasks.call('get_dossier', { notice_id: notice.id });
  const { acted } = await tasks.call('record_delivery', { ...delivery, status: 'sending' });
  if (acted) {
    const link = linkTo(settings.env.COUNTERSIGN_PUBLIC_URL, notice.id);
    const error = await post(webhook, { dossier, level, link }, settings.env.COUNTERSIGN_WEBHOOK_TIMEOUT);
    const status = error === undefined ? 'delivered' : 'failed';
    attempts.inc({ webhook: webhook.name, status });
    if (error !== undefined) log.warn({ ...delivery, error }, 'a delivery failed');
    // Giving up during an outage would make a delivered message look lost, and send it again.
    await tasks.call('record_delivery', { ...delivery, status, error }, { retrySeconds: Infinity, timeoutSeconds: 2 });
  }
  return Date.now();
}
