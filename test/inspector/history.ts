import { hashOf, type SealedEvent, seal } from '@countersign/audit/chain';
import type { DomainEvent } from '@countersign/contracts/event';
import type { Task } from '@countersign/contracts/task';
import { evolve } from '@countersign/domain/evolve';
import { append } from '@countersign/tasks/store/append';
import { Connections } from '@countersign/tasks/store/database';
import { readHead } from '@countersign/tasks/store/events';

/** Each agent, with the share of its claims that are false. */
export const AGENTS = {
  'api-builder': 0.05,
  'docs-writer': 0.1,
  'schema-migrator': 0.14,
  'web-builder': 0.19,
  'test-fixer': 0.27,
  'infra-builder': 0.34,
  'release-bot': 0.48,
};

const CHANGES = ['Add retries to', 'Paginate', 'Fix the time zone in', 'Cache', 'Rate-limit', 'Validate input of'];
const AREAS = ['invoices', 'checkout', 'search', 'exports', 'webhooks', 'sign-up', 'Größen', 'заказы'];
const TASKS_PER_STATEMENT = 500;

/** The same from run to run. */
const chance = (index: number, salt: string) => parseInt(hashOf(`${index} ${salt}`).slice(0, 8), 16) / 2 ** 32;
const pick = <Item>(items: Item[], index: number, salt: string) =>
  items[Math.floor(chance(index, salt) * items.length)]!;

type Draft = [type: DomainEvent['type'], actor: string, data: object, afterMs?: number];

function lifeOf(index: number): Draft[] {
  const [agent, falseShare] = pick(Object.entries(AGENTS), index, 'agent');
  const title = `${pick(CHANGES, index, 'change')} ${pick(AREAS, index, 'area')}`;
  const by = 'verifier:default';
  const contract = {
    title,
    acceptance_criteria: ['The endpoint answers with the new behaviour'],
    verification_steps: [{ type: 'http', command: 'https://shop.example.test/health', name: 'health', author: 'lead' }],
    ...{ verify_by: 'steps', on_rejection: 'retry', stage: 'internal', produces_code: true, pool: 'default' },
    depends_on: [],
  };
  const created = { contract, assigner: 'lead', assignee: agent, makers: [agent], strikes: 0, strike_limit: 3 };
  const life: Draft[] = [['task.created', 'lead', created]];
  if (chance(index, 'refused') < falseShare / 4) {
    const finding = { code: 'debt_marker_found', rule: 'marker', path: 'src/retry.ts', line: 12, blocking: true };
    life.push(['claim.refused', agent, { findings: [{ ...finding, message: 'A marker.', remedy: 'Finish it.' }] }]);
  }
  for (let claim = 1, passed = false; !passed; claim++) {
    passed = claim === 3 || chance(index, `claim ${claim}`) >= falseShare;
    const outcome = passed ? 'passed' : 'failed';
    const step = { name: 'health', status: outcome, ...(!passed && { expected: 'status 200', actual: 'status 503' }) };
    const result = { outcome, worker: 'worker-1', steps: [step], findings: [], disclosures: [] };
    const commit = hashOf(`${index} ${claim}`).slice(0, 40);
    life.push(
      ['claim.submitted', agent, { claim, claimant: agent, summary: `Done: ${title}.`, commit }],
      ['run.finished', by, { claim, run: 1, result }, Math.round(400 * 150 ** (chance(index, 'took') ** 2))],
      passed
        ? ['claim.verified', by, { claim, by, disclosures: [] }]
        : ['claim.rejected', by, { claim, by, strike: true, notes: 'health: expected status 200, got status 503' }],
    );
  }
  return life;
}

/** A fleet's past, up to now, written by SQL with a sound chain and projections. It takes a migrated database. */
export async function loadHistory(
  databaseUrl: string,
  count: number,
  days: number,
  projectOf: (index: number) => string = () => 'default',
) {
  const database = new Connections(databaseUrl, 1, 600_000);
  let head = await readHead(database);
  const start = Date.now() - days * 86_400_000 - 300_000;
  for (let first = 0; first < count; first += TASKS_PER_STATEMENT) {
    const [before, events, tasks] = [head, [] as SealedEvent[], [] as Task[]];
    for (let index = first; index < Math.min(count, first + TASKS_PER_STATEMENT); index++) {
      // Busier by day than by night.
      const day = (index / count) * days;
      let time = start + (day + Math.sin(day * 2 * Math.PI) / 9) * 86_400_000;
      let task: Task | undefined;
      for (const [type, actor, data, afterMs = 0] of lifeOf(index)) {
        const at = { time: new Date((time += afterMs)).toISOString(), position: head.position + 1 };
        const event = {
          type,
          project: projectOf(index),
          actor,
          data,
          subject: `shop-${index + 1}`,
          ...at,
        } as DomainEvent;
        events.push(seal(event, head.hash));
        head = { position: event.position, hash: events.at(-1)!.hash };
        task = evolve(task, event);
      }
      tasks.push(task!);
    }
    const stored = await append(database, before, {
      events,
      tasks: tasks.map((task) => ({ task, state: JSON.stringify(task) })),
      claims: tasks.flatMap((task) => task.claims.map((claim) => ({ task, claim }))),
      notices: [],
      keys: [],
    });
    if (stored === undefined) throw new Error('Something else wrote to the log during the load.');
  }
  await database.pool.end();
}
