// Two teams on one installation, as their people meet it.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { httpClient } from '@countersign/client/http';
import type { Role } from '@countersign/contracts/actor';
import { gitBytes } from '@countersign/repo/git/git';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { makeShop, total } from '../agents/shop';
import { SECRET, startReceiver } from '../escalation/receiver';
import { assign, eventually, noticesOf, strike } from '../escalation/scenes';
import { launchBrowser, newTab } from '../inspector/browser';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, createTask } from '../support/tasks';

const receiver = await startReceiver();
afterAll(receiver.stop);
const hook = (name: string, projects?: string[]) => ({
  name,
  url: `${receiver.url}/${name}`,
  secret: SECRET,
  projects,
});
const stack = useStack({
  services: ['verifier', 'reconciler', 'escalation'],
  env: {
    COUNTERSIGN_WEBHOOKS: JSON.stringify([hook('unnamed'), hook('pay', ['pay']), hook('web', ['web'])]),
    COUNTERSIGN_CLIMB_AFTER: '100ms',
  },
});
/** `pia` and `sam` each run a project. `both` runs `pay` too, and looks on in `web`. */
let pia: TestActor, sam: TestActor, both: TestActor, bot: TestActor;

async function member(name: string, projects: Record<string, Role[]>, manager?: string): Promise<TestActor> {
  const { token } = await stack.admin.call('create_actor', { name, projects, manager });
  return Object.assign(stack.client(token!), { name, token: token! });
}

async function says({ token }: { token: string }, line: string, env = {}): Promise<string> {
  const { stdout, stderr } = await cli(line.split(' '), { url: stack.url, token, env });
  return stdout + stderr;
}

beforeAll(async () => {
  for (const name of ['pay', 'web']) await stack.admin.call('create_project', { name });
  await stack.admin.call('save_pool', { name: 'default', projects: ['default', 'pay', 'web'] });
  pia = await member('pia', { pay: ['admin'] });
  sam = await member('sam', { web: ['admin'] });
  both = await member('both', { pay: ['admin'], web: ['viewer'] });
  bot = await member('bot', { pay: ['worker'] }, 'sam');
  await createTask(pia, { id: 'refund', title: 'Round the refund' });
  await createTask(sam, { id: 'banner', title: 'Mend the banner' });
});

it('takes the project from the option, the variable or the caller, and names it in what it prints', async () => {
  const [all, flagged, set, policy, unknown] = await Promise.all([
    says(both, 'list'),
    says(both, 'list --project web', { COUNTERSIGN_PROJECT: 'pay' }),
    says(stack.admin, 'create Tidy -c Tidy --id tidy', { COUNTERSIGN_PROJECT: 'web' }),
    says(stack.admin, 'policy --project web --require-steps'),
    says(pia, 'list --project web'),
  ]);
  expect(all).toMatch(/^PROJECT +ID[^]*web +banner[^]*pay +refund/);
  expect(flagged).toMatch(/^(?![^]*refund)[^]*banner/);
  expect(set).toBe('Task tidy in web is pending.\n');
  expect(policy).toContain('require_steps: true');
  expect(await pia.call('get_policy', {})).toMatchObject({ require_steps: false });
  expect(unknown).toContain('There is no project web.');
});

it('puts roles in the project that is meant, and leaves those in others', async () => {
  expect(await says(pia, 'actor create intern --roles viewer')).toContain('The token of intern');
  await member('shared', { pay: ['worker'], web: ['worker'] });
  expect(await says(pia, 'actor update shared --roles verifier')).toMatch(/shared +pay:verifier +-/);
  expect(await says(stack.admin, 'actor update shared --roles assigner --project web')).toContain(
    'pay:verifier web:assigner',
  );
  expect(await says(sam, 'actor list')).not.toMatch(/intern|pia|pay/);
});

it('gives the typed client a default project, which a call can override', async () => {
  const client = httpClient({ url: stack.url, token: stack.admin.token, project: 'pay' });
  onTestFinished(() => client.close());
  const [usual, other] = [await createTask(client), await createTask(client, { project: 'web' })];
  expect([usual.project, other.project]).toEqual(['pay', 'web']);
  expect(await client.call('get_task', { task_id: other.id })).toMatchObject({ project: 'web' });
});

it('shows a member the MCP tools of their roles in any project', async () => {
  const mcp = new Client({ name: 'spec', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${bot.token}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit }));
  onTestFinished(() => mcp.close());
  const names = (await mcp.listTools()).tools.map(({ name }) => name);
  expect([names.includes('block_task'), names.includes('approve')]).toEqual([true, false]);
  const listed = await mcp.callTool({ name: 'list_tasks', arguments: { project: 'pay' } });
  expect(JSON.stringify(listed.content)).toContain('refund in pay');
});

it.each(['pia', 'both'])(
  'sets up a clone of %s outside the sources, whose turns are verified and attested',
  async (name) => {
    const [person, shop] = [name === 'pia' ? pia : both, await makeShop(stack)];
    const init = await shop.countersign(['init', '--agent', 'claude', '--no-try', '--setup', ''], person.token);
    expect(init.stdout + init.stderr).toMatch(
      new RegExp(`pay-my-shop-\\d in pay[^]*claude@${name}.pay[^]*the hook sends it all`),
    );
    await shop.start();
    shop.write({ 'total.js': total('a + b') });
    expect(JSON.stringify(await shop.stop())).toMatch(/verified/i);

    const [task] = (await person.call('list_tasks', { assignee: `claude@${name}.pay` })).tasks;
    const { payload } = await person.call('get_attestation', { task_id: task!.id });
    expect(JSON.parse(atob(payload)).predicate.countersign).toMatchObject({ project: 'pay' });
    expect(await shop.countersign(['init', '--remove'])).toMatchObject({ code: 0 });
    expect(await codeOf(person.call('whoami', {}))).toBe('ok');
  },
);

it('lets no project’s admin at another’s code through a URL, a trial or the name of its bundles', async () => {
  const shop = await makeShop(stack);
  await stack.admin.call('register_repository', { name: 'site', url: shop.root, project: 'web' });
  const copy = { name: 'copy', url: shop.root };
  expect(await codeOf(pia.call('register_repository', copy))).toBe('E_FORBIDDEN');
  expect(await codeOf(pia.call('start_trial', { repository: copy }))).toBe('E_FORBIDDEN');
  const trial = await sam.call('start_trial', { repository: copy, only_reach: true });
  const { result } = await sam.call('get_trial', { id: trial.id, wait: 30 });
  expect(await codeOf(pia.call('get_trial', { id: trial.id }))).toBe('E_NOT_FOUND');

  const bytes = await gitBytes(['bundle', 'create', '-', 'HEAD'], { cwd: shop.root });
  const [bundle, commits] = [
    { name: 'next', digest: createHash('sha256').update(bytes).digest('hex') },
    [result!.commit!],
  ];
  await sam.call('send_bundle_part', { ...bundle, part: 0, content: bytes.toString('base64') });
  await sam.call('finish_bundle', { ...bundle, commits });
  await pia.call('register_repository', { name: 'next', url: '/dev/null/pay/next' });
  expect(await pia.call('find_bundled', { name: 'next', commits })).toMatchObject({ held: [] });
  expect(await sam.call('find_bundled', { name: 'next', commits, project: 'web' })).toMatchObject({ held: commits });
});

it('escalates through the project’s people and then the plain admins, to the project’s webhook alone', async () => {
  const task = await assign(pia, bot);
  await strike(bot, pia, task);
  const levels = await eventually(async () => {
    const [notice] = await noticesOf(stack, task);
    expect(receiver.about(task, '/pay')).toHaveLength(4);
    return notice!.levels.map(({ recipients }) => recipients);
  });
  expect(levels).toEqual([['pia'], ['both'], ['admin'], []]);
  expect(receiver.about(task, '/pay')[0]!.verified().data).toMatchObject({ project: 'pay' });
  expect([...receiver.about(task, '/unnamed'), ...receiver.about(task, '/web')]).toEqual([]);
});

it('has every view work for a member of one project, and gives a member of two a switcher', async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const open = async (actor: TestActor) => {
    const tab = await newTab(browser, stack.url);
    tab.page.on('response', (answer) => answer.status() >= 400 && tab.complaints.push(answer.url()));
    await tab.page.goto((await actor.call('create_sign_in_link', {})).url);
    await tab.page.getByText('Sound', { exact: true }).waitFor();
    return tab;
  };
  await pia.call('apply_plan', {
    name: 'launch',
    tasks: [{ key: 'a', title: 'First step', acceptance_criteria: ['Done'] }],
  });
  const one = await open(pia);
  for (const [path, text] of Object.entries({
    events: 'events shown',
    tasks: 'Round the refund',
    'tasks/refund': 'Counts multiply',
    plans: 'launch',
    'plans/launch': 'First step',
    inbox: 'Mend the export',
  })) {
    await one.page.goto(`/#/${path}`);
    await one.page.getByText(text).first().waitFor();
    expect(await one.page.locator('body').innerText()).not.toMatch(/banner|All projects/);
  }

  const { page, complaints } = await open(both);
  await page.goto('/#/tasks');
  await page.getByRole('row', { name: 'Mend the banner' }).getByText('web', { exact: true }).waitFor();
  await page.getByLabel('Project').selectOption('pay');
  await page.getByText('Mend the banner').waitFor({ state: 'detached' });
  await page.getByText('Round the refund').waitFor();
  expect(await page.getByText('Mend the banner').count()).toBe(0);
  await page.goto('/#/tasks/banner');
  await page.getByTitle('Project').getByText('web').waitFor();
  expect([...one.complaints, ...complaints]).toEqual([]);
});

it('tells a member whether the record is sound, and not which task of another project differs', async () => {
  expect(await says(bot, 'audit verify')).toContain('The chain is sound');
  const file = join(stack.folder, 'export');
  expect(await says(bot, `audit export ${file}`)).toContain('E_FORBIDDEN');
  expect(existsSync(file)).toBe(false);

  await stack.sql.query(`UPDATE countersign.tasks SET state = replace(state, 'Mend', 'Drop') WHERE id = 'banner'`);
  expect(await says(stack.admin, 'audit verify')).toMatch(/BROKEN.*banner/);
  for (const command of ['verify', 'status'])
    expect(await says(bot, `audit ${command}`)).toMatch(/^(?![^]*banner)[^]*BROKEN/);
});
