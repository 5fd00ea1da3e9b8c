import { httpClient } from '@countersign/client/http';
import type { Role } from '@countersign/contracts/actor';
import { tokenId } from '@countersign/contracts/token';
import { strangerOf } from './inputs';
import type { Stack } from '../support/stack';
import { CONTRACT } from '../support/tasks';

/** It is in every name and text of the project that must stay unseen. */
export const MARK = 'payroll';

async function memberOf(stack: Stack, project: string, name: string, roles: Role[]) {
  const membership = project === 'default' && !roles.includes('admin') ? { roles } : { projects: { [project]: roles } };
  const { token } = await stack.admin.call('create_actor', { name, ...membership });
  return Object.assign(httpClient({ url: stack.url, token: token!, retrySeconds: 0 }), { name, token: token! });
}

/** Gives a project one of everything that a project can own, and answers with the names of those things. */
export async function furnish(stack: Stack, project: string, word: string) {
  const [boss, maker, judge] = await Promise.all([
    memberOf(stack, project, `${word}-boss`, ['admin']),
    memberOf(stack, project, `${word}-maker`, ['worker']),
    memberOf(stack, project, `${word}-judge`, ['verifier']),
  ]);
  const [repository, pool, plan] = [`${word}-repository`, `${word}-pool`, `${word}-plan`];
  const commit = Buffer.from(word.padEnd(20, '.')).toString('hex');
  const url = `https://git.invalid/${word}.git`;
  await stack.admin.call('save_pool', { name: pool, projects: [project] });
  await stack.admin.call('register_repository', { project, name: repository, url });
  await boss.call('set_policy', { gates: { warnings_found: 'observe' } });

  const terms = { title: `Raise the ${word}`, acceptance_criteria: [`The ${word} is paid`], pool };
  const create = (key: string, more = {}) =>
    boss.call('create_task', { ...terms, id: `${word}-${key}`, assignee: maker.name, ...more });
  const claim = (key: string, more = {}) =>
    maker.call('claim_done', { task_id: `${word}-${key}`, summary: `Paid the ${word}.`, ...more });
  await boss.call('apply_plan', {
    name: plan,
    tasks: [
      { ...terms, key: 'first' },
      { ...terms, key: 'second', depends_on: ['first'] },
    ],
  });
  await create('open');
  await create('child', { parent: `${word}-open` });
  await create('running', { repository: { name: repository, base: 'b'.repeat(40) } });
  await claim('running', { commit });
  await create('review');
  const { claims } = await claim('review', { evidence: [{ kind: 'log', text: `The ${word} adds up.` }] });
  await create('verified');
  await claim('verified');
  await judge.call('verify', { task_id: `${word}-verified`, verdict: 'verified' });
  await create('escalated');
  for (let strike = 0; strike < 3; strike++) {
    await claim('escalated');
    await judge.call('verify', { task_id: `${word}-escalated`, verdict: 'rejected', notes: `No ${word}.` });
  }
  const { open_notices } = await boss.call('get_task', { task_id: `${word}-escalated` });
  const trial = await stack.admin.call('start_trial', { project, pool, repository: { name: repository, url } });
  await boss.call('create_task', { ...CONTRACT, id: `${word}-cancelled` });
  await boss.call('cancel_task', { task_id: `${word}-cancelled`, reason: `No more ${word}.` });

  const named = [...['open', 'verified', 'cancelled'].map((key) => `${word}-${key}`), repository, pool, plan, url];
  const names = [word, ...named, maker.name, ...(project === 'default' ? [] : [project])];
  const ids = [commit, claims[0]!.evidence![0]!.digest, open_notices![0]!, trial.id, tokenId(maker.token)];
  return {
    boss,
    repository,
    task: `${word}-open`,
    /** Each with a like name that nothing has. */
    things: [...names, ...ids].map((name) => ({ name, stranger: strangerOf(name, word) })),
  };
}
