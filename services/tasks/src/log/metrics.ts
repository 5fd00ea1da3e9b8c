import type { SealedEvent } from '@countersign/audit/chain';
import { Counter, exponentialBuckets, Gauge, Histogram } from 'prom-client';

const events = new Counter({
  name: 'countersign_events_total',
  help: 'Events that this replica appended.',
  labelNames: ['type'],
});
const position = new Gauge({ name: 'countersign_log_position', help: 'The last position that this replica appended.' });
const size = new Histogram({
  name: 'countersign_batch_commands',
  help: 'Commands in a batch.',
  buckets: exponentialBuckets(1, 4, 6),
});
const duration = new Histogram({
  name: 'countersign_commit_duration_seconds',
  help: 'Time to decide and store a batch.',
  buckets: exponentialBuckets(0.001, 3, 9),
});

export const logMetrics = {
  conflicts: new Counter({
    name: 'countersign_commit_conflicts_total',
    help: 'Batches decided again because the head had moved.',
  }),

  committed(sealed: SealedEvent[], commands: number, ms: number): void {
    const counts = new Map<string, number>();
    for (const { event } of sealed) counts.set(event.type, (counts.get(event.type) ?? 0) + 1);
    for (const [type, count] of counts) events.inc({ type }, count);
    position.set(sealed.at(-1)?.event.position ?? 0);
    size.observe(commands);
    duration.observe(ms / 1000);
  },
};
