import type { Client } from '@countersign/client/client';
import { NoticeKind } from '@countersign/contracts/notice';
import { Counter, Gauge } from 'prom-client';

const byKind = (name: string, help: string): Gauge =>
  new Gauge({ name: `countersign_escalation_${name}`, help, labelNames: ['kind'] });

const gauges = {
  open: byKind('open_notices', 'Notices whose cause is still there.'),
  unrouted: byKind('unrouted_notices', 'Unacknowledged notices that are not routed, or have nobody left to go to.'),
  undelivered: byKind('failed_deliveries', 'Unacknowledged notices whose latest attempt at some webhook failed.'),
};

export const attempts = new Counter({
  name: 'countersign_escalation_delivery_attempts_total',
  help: 'Attempts at a webhook by this replica, by how they ended: delivered or failed.',
  labelNames: ['webhook', 'status'],
});

/** The counts come from the record, so every replica shows the same. */
export async function refreshGauges(tasks: Client, signal: AbortSignal): Promise<void> {
  const { kinds } = await tasks.call('count_notices', {}, { signal });
  for (const kind of NoticeKind.options) {
    const counts = kinds.find((each) => each.kind === kind);
    for (const name of ['open', 'unrouted', 'undelivered'] as const) gauges[name].set({ kind }, counts?.[name] ?? 0);
  }
}
