import { hashOf } from '@countersign/audit/chain';
import type { Input } from '@countersign/contracts/operations';

const TEAMS = 10;
const WORKERS = 200;

const named = (role: string, count: number) => Array.from({ length: count }, (_, number) => `${role}-${number}`);

/** Managers come before those they manage. */
export const ACTORS: Input<'create_actor'>[] = [
  { name: 'auditor', roles: ['verifier'] },
  ...named('planner', TEAMS).map((name) => ({ name, roles: ['assigner' as const], manager: 'lead' })),
  ...named('builder', WORKERS).map((name, number) => ({
    name,
    roles: ['worker' as const],
    team: `team-${number % TEAMS}`,
    manager: `planner-${number % TEAMS}`,
  })),
];

/** A small project beside the fleet's, which is `default`. */
export const LAB = 'lab';
export const LAB_ACTORS: Input<'create_actor'>[] = [
  { name: 'lab-lead', projects: { [LAB]: ['assigner'] } },
  { name: 'lab-builder', projects: { [LAB]: ['worker'] } },
];

const CHANGES = ['Add retries to', 'Paginate', 'Cache', 'Rate-limit', 'Validate input of'];
const AREAS = ['invoices', 'checkout', 'search', 'exports', 'webhooks', 'заказы'];

/** The same for an index from run to run, and unrelated to the next. */
export const commitOf = (index: number) => hashOf(String(index)).slice(0, 40);

/**
 * Who works on a task, for whom, and where. The first worker has a quarter of all tasks and the last one in a thousand.
 * The lead assigns half, and each planner the rest of their own team's. Only the first team uses the pool `gpu`.
 */
export function placeOf(index: number) {
  const dice = Buffer.from(commitOf(index), 'hex');
  const worker = Math.floor((dice.readUInt16BE(0) / 2 ** 16) ** 4 * WORKERS);
  return {
    title: `${CHANGES[dice[2]! % CHANGES.length]} ${AREAS[dice[3]! % AREAS.length]}`,
    assignee: `builder-${worker}`,
    assigner: dice[4]! < 128 ? 'lead' : `planner-${worker % TEAMS}`,
    pool: worker % TEAMS === 0 && dice[5]! < 128 ? 'gpu' : 'default',
  };
}
