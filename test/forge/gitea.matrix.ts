import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type RunningService, useStack } from '../support/stack';
import { type Gitea, type GiteaUser, startGitea } from './support/gitea';
import { eventually, type GiteaRepository, makeGiteaRepository } from './support/gitea-repository';
import { FALSE_FIX, FEWER_TESTS, FIX, SHOP, STEP } from './support/shop';

const SECRET = 'the-secret-of-the-webhook';
const stack = useStack({ services: ['reconciler', 'verifier'], env: { COUNTERSIGN_EVIDENCE_INTERVAL: '0.5' } });

let gitea: Gitea, forge: RunningService;
let dana: GiteaUser, lee: GiteaUser, agent: GiteaUser, stranger: GiteaUser;
/** Only `shop` has a webhook, and its forge never polls. The forge of `unheard` only polls. */
let shop: GiteaRepository, unheard: GiteaRepository;

beforeAll(async () => {
  gitea = await startGitea();
  const bot = await gitea.user('countersign', ['write:repository', 'write:issue', 'read:user']);
  [dana, lee, agent, stranger] = [
    await gitea.user('Dana'),
    await gitea.user('lee'),
    await gitea.user('agent'),
    await gitea.user('stranger'),
  ];
  await stack.admin.call('create_actor', { name: 'dana', roles: ['assigner'], forge_users: ['gitea:dana'] });
  await stack.admin.call('create_actor', { name: 'lee', roles: ['assigner'], forge_users: ['gitea:lee'] });
  await stack.admin.call('create_actor', { name: 'agent', roles: ['worker'], forge_users: ['gitea:agent'] });

  async function follow(name: string, every: string) {
    const repository = await makeGiteaRepository(stack.folder, lee, name, SHOP, [bot, dana, agent]);
    await stack.admin.call('register_repository', { name, url: repository.cloneUrl, required_steps: [STEP] });
    const settings = {
      name: 'gitea',
      type: 'gitea',
      url: gitea.url,
      token: bot.token,
      secret: SECRET,
      repositories: { [name]: repository.path },
    };
    return [
      repository,
      await stack.start('forge', { COUNTERSIGN_FORGES: JSON.stringify([settings]), COUNTERSIGN_FORGE_EVERY: every }),
    ] as const;
  }
  [[shop, forge], [unheard]] = await Promise.all([follow('shop', '1h'), follow('unheard', '0.5s')]);
  const config = { url: `${forge.url}/webhooks/gitea`, content_type: 'json', secret: SECRET };
  await lee.call('POST', `${shop.api}/hooks`, { type: 'gitea', active: true, events: ['pull_request'], config });
}, 600_000);

afterAll(() => gitea?.stop());

const taskOf = ({ description }: { description: string }) =>
  stack.admin.call('get_task', { task_id: /\[([^/]+)/.exec(description)![1]! });
const event = async (task_id: string, type: string) =>
  (await stack.admin.call('list_events', { task_id, type, wait: 30 } as never)).events[0]?.data;

/** Gitea's clock counts seconds, and an approval must come after the check that asks for it. */
async function approveAfter(
  repository: GiteaRepository,
  { created_at }: { created_at: string },
  ...review: Parameters<GiteaRepository['approve']>
) {
  await eventually(async () => expect(Date.now()).toBeGreaterThan(Date.parse(created_at) + 1000));
  await repository.approve(...review);
}

it.concurrent(
  'guards a protected branch, from a false claim to the revert of its fix',
  { timeout: 180_000 },
  async ({ expect }) => {
    const untrue = await shop.commit(FALSE_FIX);
    await shop.push(dana, untrue, 'totals');
    const number = await shop.open(dana, 'totals', 'Fix the total of many items');
    expect(await taskOf(await shop.shows(untrue, /^failure: Rejected: tests failed/))).toMatchObject({
      strikes: 1,
      makers: ['dana'],
    });
    expect(await shop.merge(dana, number)).toMatch(/required status checks/);
    expect(await shop.comments(number)).toEqual([
      expect.stringMatching(/strike 1 of 3[^]*`[^`]*many items @everyone`/),
    ]);

    const fix = await shop.commit(FIX, untrue);
    await shop.push(dana, fix, 'totals');
    const first = await taskOf(await shop.shows(fix, /^success: Verified: 2 tests passed/));

    const further = await shop.commit(FEWER_TESTS, fix);
    await shop.push(dana, further, 'totals');
    const hold = await shop.shows(further, /^pending: Held for tests_changed/);
    const second = await taskOf(hold);
    expect(second).toMatchObject({ supersedes: first.id, status: 'awaiting_approval' });
    expect(await shop.comments(number)).toEqual([expect.stringMatching(/Held for[^]*These can: `lee`\./)]);
    expect(await shop.merge(dana, number)).toMatch(/required status checks/);
    const { token } = await stack.admin.call('issue_token', { name: 'dana' });
    const asAuthor = stack
      .client(token!)
      .call('approve', { task_id: second.id, decision: 'approved', acknowledge: ['tests_changed'] });
    await expect(asAuthor).rejects.toMatchObject({ code: 'E_SELF_VERIFY' });

    await approveAfter(shop, hold, agent, number, further);
    await shop.approve(lee, number, further);
    await shop.shows(further, /^success: .*lee approved/);
    expect(await shop.merge(dana, number)).toBe('merged');
    const squash = await shop.tip();
    expect(await event(second.id, 'task.landed')).toEqual({ commit: squash, branch: 'main' });
    expect(await stack.admin.call('get_commit', { name: 'shop', sha: squash })).toMatchObject({
      verified: true,
      tasks: [second.id],
    });
    expect((await shop.statuses(untrue)).map(({ status }) => status)).not.toContain('success');

    await shop.git('checkout', '--quiet', '--detach', squash);
    await shop.git('revert', '--no-edit', squash);
    const revert = await shop.git('rev-parse', 'HEAD');
    await shop.push(lee, revert, 'revert');
    const undoing = await shop.open(lee, 'revert', 'Revert the total');
    await approveAfter(shop, await shop.shows(revert, /^pending: Held/), dana, undoing, revert);
    await shop.shows(revert, /^success/);
    expect(await shop.merge(lee, undoing)).toBe('merged');
    expect(await event(second.id, 'task.reverted')).toEqual({ commit: await shop.tip() });
    expect(await stack.admin.call('get_commit', { name: 'shop', sha: squash })).toMatchObject({ verified: false });
  },
);

it.concurrent(
  'finds, with no webhook, a task by its trailer, a stranger’s fork, and a closing',
  { timeout: 180_000 },
  async ({ expect }) => {
    const contract = {
      title: 'Totals',
      acceptance_criteria: ['Many items cost more'],
      repository: { name: 'unheard', base: unheard.base },
    };
    await stack.admin.call('create_task', { id: 'totals', assignee: 'agent', ...contract });
    const [fix, untrue] = [await unheard.commit(FIX), await unheard.commit(FALSE_FIX)];
    const naming = { body: 'Multiplies.\r\n\r\nCountersign-Task: totals\r\n' };

    await stranger.call('POST', `${unheard.api}/forks`, {});
    await unheard.push(stranger, untrue, 'theirs', 'stranger/unheard');
    const theirs = await unheard.open(stranger, 'stranger:theirs', 'WIP: Fix totals', naming);
    await unheard.shows(untrue, /^pending: It cannot be claimed/);
    expect(await unheard.comments(theirs)).toEqual([expect.stringContaining('only an actor can claim')]);
    await stranger.call('PATCH', `${unheard.api}/pulls/${theirs}`, { body: 'Multiplies.' });
    await approveAfter(unheard, await unheard.shows(untrue, /^pending: Waits for leave to run/), lee, theirs, untrue);
    const own = await taskOf(await unheard.shows(untrue, /^failure/));
    expect(own).toMatchObject({ strikes: 0, makers: ['gitea:stranger'] });
    await stranger.call('PATCH', `${unheard.api}/pulls/${theirs}`, { state: 'closed' });
    expect(await event(own.id, 'task.cancelled')).toEqual({ reason: 'The pull request was closed.' });

    await unheard.push(agent, fix, 'any-name');
    await unheard.open(agent, 'any-name', 'Multiply', naming);
    expect(await taskOf(await unheard.shows(fix, /^success/))).toMatchObject({
      id: 'totals',
      claims: [{ claimant: 'agent', commit: fix }],
    });
  },
);

const signed = (body: string, secret = SECRET) => createHmac('sha256', secret).update(body).digest('hex');
const NEWS = JSON.stringify({ repository: { full_name: 'lee/other' }, pull_request: { number: 1 } });

it.for([
  ['another secret', 'gitea', NEWS, signed(NEWS, 'another'), 401, 'X-Gitea-Signature'],
  ['no signature', 'gitea', NEWS, '', 401, 'X-Gitea-Signature'],
  ['a form', 'gitea', 'payload=1', signed('payload=1'), 400, 'not JSON'],
  ['no pull request', 'gitea', '{}', signed('{}'), 400, 'pull_request.number'],
  ['an unknown forge', 'other', NEWS, signed(NEWS), 404, 'no forge'],
  ['another repository', 'gitea', NEWS, signed(NEWS), 202, 'Ignored: lee/other'],
] as const)('says what is wrong with a webhook: %s', async ([, name, body, signature, status, detail]) => {
  const headers = { 'x-gitea-event': 'pull_request', 'x-gitea-signature': signature };
  const response = await fetch(`${forge.url}/webhooks/${name}`, { method: 'POST', headers, body });
  expect([response.status, await response.json()]).toMatchObject([status, { detail: expect.stringContaining(detail) }]);
});
