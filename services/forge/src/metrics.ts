import { Counter, Gauge } from 'prom-client';

export const webhooks = new Counter({
  name: 'countersign_forge_webhooks_total',
  help: 'Webhooks that this replica got, by forge and by error code, or "ok".',
  labelNames: ['forge', 'code'],
});

export const shownChecks = new Counter({
  name: 'countersign_forge_checks_total',
  help: 'Checks that this replica had a forge show, by their state.',
  labelNames: ['state'],
});

export const failingLooks = new Gauge({
  name: 'countersign_forge_failing',
  help: 'Pull requests, merge queues and lists of a repository whose latest look failed.',
  labelNames: ['repository'],
});
