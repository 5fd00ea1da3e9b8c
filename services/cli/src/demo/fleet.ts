import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import type { Step } from '@countersign/contracts/step';
import type { Shop } from './shop';

export type Hire = (actor: Input<'create_actor'>) => Promise<Client>;

/** Scripted agents, by how many in a hundred of their claims are true. */
const AGENTS = { 'api-agent': 90, 'web-agent': 75, 'infra-agent': 55, 'data-agent': 35 };
const VERBS = ['Roll out', 'Restart', 'Migrate', 'Scale up', 'Roll back'];
const SERVICES = [
  'the search index',
  'the price feed',
  'the image resizer',
  'the mailer',
  'the stock sync',
  'the gateway',
];
/** So that the first look at the inspector is not at an empty one. */
const HEAD_START_TASKS = 15;

const pick = (items: string[]): string => items[randomInt(items.length)] as string;
const chance = (percent: number): boolean => randomInt(100) < percent;

async function workOneTask(
  owner: Client,
  agent: Client,
  name: keyof typeof AGENTS,
  shop: Shop,
  pause: () => Promise<void>,
): Promise<void> {
  const service = pick(SERVICES);
  const path = `/services/${randomInt(2 ** 40)}`;
  const health: Step = { name: 'health', type: 'http', command: shop.url + path, expect: 'contains:ready' };
  const kind = chance(6) ? { verify_by: 'both' as const } : chance(6) ? { stage: 'publish' as const } : {};
  const contract = {
    title: `${pick(VERBS)} ${service}`,
    acceptance_criteria: [`The health check of ${service} answers`],
    verification_steps: [health],
  };
  let task = await owner.call('create_task', { ...contract, ...kind, assignee: name });
  task = await agent.call('start_task', { task_id: task.id });
  while (task.status === 'in_progress') {
    await pause();
    const claim = { task_id: task.id, summary: `Done: ${service} is healthy.`, wait: 1 };
    if (chance(8))
      await agent
        .call('claim_done', { ...claim, evidence: [{ kind: 'test', text: '2 failed, 41 passed' }] })
        .catch(() => {});
    if (chance(AGENTS[name])) shop.bringUp(path);
    task = await agent.call('claim_done', claim);
  }
}

/** Keeps four agents of varying honesty at work until the signal. Their verdicts come from the real verifier. */
export async function runFleet(owner: Client, hire: Hire, shop: Shop, signal: AbortSignal): Promise<void> {
  const agents = Object.keys(AGENTS) as (keyof typeof AGENTS)[];
  const working = agents.map(async (name, index) => {
    const agent = await hire({ name, roles: ['worker'], team: index < 2 ? 'product' : 'platform', manager: 'lead' });
    for (let done = 0; !signal.aborted; done++) {
      await workOneTask(owner, agent, name, shop, () =>
        sleep(done < HEAD_START_TASKS ? 0 : randomInt(2000, 10_000), undefined, { signal }),
      );
    }
  });
  await Promise.all(working).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
}
