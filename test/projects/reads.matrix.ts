import { createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Role } from '@countersign/contracts/actor';
import type { Input, OperationName } from '@countersign/contracts/operations';
import type { Problem } from '@countersign/contracts/problem';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { assign, claim, strike } from '../escalation/scenes';
import { loadHistory } from '../inspector/history';
import { cli } from '../support/cli';
import { query } from '../support/servers';
import { type TestActor, useStack } from '../support/stack';

type Call = { [Name in OperationName]: [Name, Input<Name>] }[OperationName];
type Team = Record<'boss' | 'lead' | 'builder', TestActor>;

/** Database roles span the server that all specs share, so the name of this project is new each time. */
const LAB = `Lab-${randomBytes(4).toString('hex')}`;
const COMMIT = 'c0ffee'.padEnd(40, '0');

const stack = useStack();
let lab: Team;
let shop: Team;

async function member(name: string, projects: Record<string, Role[]>, manager?: string): Promise<TestActor> {
  const { token } = await stack.admin.call('create_actor', { name, projects, manager });
  return Object.assign(stack.client(token!), { name, token: token! });
}

async function teamOf(project: string, prefix: string): Promise<Team> {
  await stack.admin.call('create_project', { name: project, sources: [stack.folder] });
  return {
    boss: await member(`${prefix}-boss`, { [project]: ['admin'] }),
    lead: await member(`${prefix}-lead`, { [project]: ['assigner'] }, `${prefix}-boss`),
    builder: await member(`${prefix}-builder`, { [project]: ['worker'] }),
  };
}

/** A plan, a parent, an escalation, a refusal and a claim that waits for a review. */
async function work({ boss, lead, builder }: Team, prefix: string): Promise<void> {
  await boss.call('register_repository', { name: `${prefix}-repo`, url: join(stack.folder, prefix) });
  const entry = { title: 'Cache invoices', acceptance_criteria: ['Cached'], assignee: builder.name };
  await lead.call('apply_plan', { name: 'launch', tasks: [{ ...entry, key: prefix }] });
  await lead.call('apply_plan', { name: `${prefix}-plan`, tasks: [{ ...entry, key: 'one' }] });
  await assign(lead, builder, { id: `${prefix}-epic` });
  await strike(builder, lead, await assign(lead, builder, { id: `${prefix}-stuck`, parent: `${prefix}-epic` }));
  const task_id = await assign(lead, builder, { id: `${prefix}-review` });
  const refused = builder.call('claim_done', { task_id, summary: 'Left the validation as a TODO.' });
  await expect(refused).rejects.toMatchObject({ code: 'E_GATE_REFUSED' });
  await builder.call('claim_done', { task_id, summary: 'Cached the invoices.', commit: COMMIT });
}

const answerTo = (actor: TestActor, [name, input]: Call) =>
  actor.call(name, input).catch(({ code, message }: Problem) => ({ code, message }));

const range = { from: '2020-01-01T00:00:00Z', to: '2100-01-01T00:00:00Z' };
const READS: Call[] = [
  ['list_tasks', {}],
  ['list_tasks', { text: 'invoices' }],
  ['list_tasks', { commit: COMMIT }],
  ['list_tasks', { parent: 'shop-epic' }],
  ['list_tasks', { related_to: 'shop-stuck' }],
  ['get_rollup', { parent: 'shop-epic' }],
  ['get_rollup', { plan: 'launch' }],
  ['get_rollup', { plan: 'shop-plan' }],
  ['list_plans', {}],
  ['get_plan_graph', { plan: 'launch' }],
  ['list_events', { limit: 1000 }],
  ['list_events', { task_id: 'shop-stuck' }],
  ['search_events', { limit: 1000 }],
  ['search_events', { text: 'invoices' }],
  ['search_events', { commit: [COMMIT] }],
  ['search_events', { claimant: ['shop-builder', 'release-bot'] }],
  ['count_events', range],
  ['count_events', { ...range, reported: true }],
  ['count_events', { ...range, text: 'invoices' }],
  ['count_events', { ...range, not_task_id: ['shop-stuck'] }],
  ['count_verdicts', {}],
  ['get_report', {}],
  ['get_inbox', { all: true }],
  ['get_inbox', { task_id: 'shop-stuck' }],
  ['list_failed_deliveries', {}],
  [
    'check_filters',
    { task: ['shop-stuck', 'shop-stuk'], plan: ['shop-plan', 'shop-plam'], repository: ['shop-repo', 'shop-rep'] },
  ],
  ['check_filters', { actor: ['shop-lead', 'shop-leed'] }],
  ['check_commit', { name: 'lab-repo', sha: COMMIT, base: COMMIT, tasks: ['nowhere', 'shop-review'] }],
  ['check_commit', { name: 'lab-repo', sha: COMMIT, base: COMMIT, tasks: ['shop-review'] }],
  ['get_tree', { name: 'shop-repo', tree: COMMIT }],
  ['audit_work_gate_completeness', { task_id: 'shop-review' }],
];

/** Without what says how far the shared log goes, or what time it is. */
async function readAll(actor: TestActor): Promise<unknown[]> {
  const answers = [];
  for (const call of READS) {
    const { head, position, since, until, ...rest } = (await answerTo(actor, call)) as Record<string, unknown>;
    answers.push([call, rest]);
  }
  return answers;
}

let alone: unknown[];

beforeAll(async () => {
  lab = await teamOf(LAB, 'lab');
  await work(lab, 'lab');
  alone = await readAll(lab.boss);
  shop = await teamOf('shop', 'shop');
  await work(shop, 'shop');
});

it('answers a member the same, whatever another project has done', async () => {
  expect(JSON.stringify(alone)).toMatch(/lab-stuck.*lab-review/);
  expect(await readAll(lab.boss)).toEqual(alone);
});

it('does so too once the log is counted and indexed', async () => {
  await loadHistory(stack.databaseUrl, 300, 1, () => 'shop');
  const indexed =
    'SELECT FROM countersign.event_blocks WHERE project = $1 AND words || titles || claimed_from::text IS NOT NULL';
  await vi.waitUntil(async () => (await stack.sql.query(indexed, [LAB])).rowCount, 50_000);
  expect(await readAll(lab.boss)).toEqual(alone);
});

it('narrows a plain admin’s reads to what a project’s own admin gets', async () => {
  const narrowed = READS.filter(([name]) => /^(list|count|search|get_(report|rollup|plan))/.test(name));
  for (const [name, input] of narrowed) {
    const [own, { since, until, ...asAdmin }] = (await Promise.all([
      answerTo(lab.boss, [name, input] as Call),
      answerTo(stack.admin, [name, { ...input, project: LAB }] as Call),
    ])) as object[] as [object, Record<string, unknown>];
    expect(own, name).toEqual({ ...own, ...asAdmin });
  }
  expect(await stack.admin.call('get_rollup', { plan: 'launch' })).toMatchObject({ total: 2 });
  await expect(lab.boss.call('get_report', { project: 'shop' })).rejects.toThrow('There is no project shop.');
});

it('knows another project’s notice no more than a missing one', async () => {
  const [{ id }] = (await shop.boss.call('get_inbox', { all: true })).notices as [{ id: string }];
  expect(await answerTo(lab.boss, ['get_inbox', { notice_id: id }])).toEqual({
    code: 'E_NOT_FOUND',
    message: `There is no notice ${id}.`,
  });
});

it('streams only the member’s own events', async () => {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const headers = { authorization: `Bearer ${lab.builder.token}` };
  const { body } = await fetch(`${stack.url}/v1/events/stream`, { headers, signal: stop.signal });
  await assign(shop.lead, shop.builder, { id: 'shop-late' });
  await assign(lab.lead, lab.builder, { id: 'lab-late' });
  let heard = '';
  for await (const text of body!.pipeThrough(new TextDecoderStream())) if ((heard += text).includes('lab-late')) break;
  expect(heard).toContain('lab-stuck');
  expect(heard).not.toContain('shop-');
});

describe('an inbox that spans projects', () => {
  const inboxOf = async (actor: TestActor, input: Input<'get_inbox'> = {}) => {
    const { notices, reviews } = await actor.call('get_inbox', { all: true, ...input });
    return [notices.map(({ task_id }) => task_id), reviews.map(({ task }) => task.id)];
  };

  it.each<[Role, Role, string[], string[]]>([
    ['admin', 'viewer', ['lab-stuck'], ['lab-review']],
    ['viewer', 'verifier', [], ['shop-review']],
    ['verifier', 'admin', ['shop-stuck'], ['lab-review', 'shop-review']],
    ['viewer', 'worker', [], []],
  ])('gives who is %s in one and %s in the other what each role may act on', async (inLab, inShop, ...wanted) => {
    const both = await member(`${inLab}-${inShop}`, { [LAB]: [inLab], shop: [inShop] });
    expect(await inboxOf(both)).toEqual(wanted);
    expect(await inboxOf(both, { project: 'shop' })).toEqual(
      wanted.map((ids) => ids.filter((id) => id.startsWith('shop'))),
    );
    expect((await inboxOf(both, { task_id: 'shop-stuck' }))[0]).toEqual(inShop === 'admin' ? ['shop-stuck'] : []);
  });

  it('holds each claim to its own project’s policy', async () => {
    const projects: Record<string, Role[]> = { [LAB]: ['worker', 'verifier'], shop: ['worker', 'verifier'] };
    const [maker, mate] = [await member('maker', projects), await member('mate', projects)];
    for (const { name } of [maker, mate]) await stack.admin.call('update_actor', { name, team: 'night' });
    await shop.boss.call('set_policy', { team_rule: 'observe' });
    for (const [id, { lead }] of Object.entries({ 'lab-night': lab, 'shop-night': shop }))
      await claim(maker, await assign(lead, maker, { id, stage: 'publish' }));
    expect((await inboxOf(mate))[1]).toEqual(['lab-review', 'shop-review', 'shop-night']);
  });
});

it('keeps apart the bundles that two projects send under a name that is not registered', async () => {
  const content = Buffer.from(`# v2 git bundle\n${COMMIT} HEAD\n\nPACK\0\0\0\x02\0\0\0\x01`, 'latin1');
  const bundle = { name: 'new', digest: createHash('sha256').update(content).digest('hex') };
  await shop.boss.call('send_bundle_part', { ...bundle, part: 0, content: content.toString('base64') });
  await expect(lab.boss.call('finish_bundle', { ...bundle, commits: [COMMIT] })).rejects.toThrow(
    'not that of the parts',
  );
  await shop.boss.call('finish_bundle', { ...bundle, commits: [COMMIT] });
  const held = async (actor: TestActor, project?: string) =>
    (await actor.call('find_bundled', { project, name: 'new', commits: [COMMIT] })).held;
  expect(await lab.boss.call('remove_bundles', { name: 'new' })).toEqual({ removed: 0 });
  expect([await held(lab.boss), await held(shop.boss), await held(stack.admin, 'shop')]).toEqual([
    [],
    [COMMIT],
    [COMMIT],
  ]);
  await lab.boss.call('register_repository', { name: 'new', url: join(stack.folder, 'new') });
  expect(await held(lab.lead)).toEqual([]);
});

it('shows a trial only in its project', async () => {
  await stack.admin.call('save_pool', { name: 'default', projects: ['default', 'shop'] });
  const { id } = await shop.boss.call('start_trial', {
    repository: { name: 'tried', url: join(stack.folder, 'tried') },
  });
  await stack.sql.query(`UPDATE countersign.trials SET ending = '{"reason":"Ended."}'`);
  expect(await shop.boss.call('get_trial', { id })).toMatchObject({ reason: 'Ended.' });
  await expect(lab.boss.call('get_trial', { id })).rejects.toThrow(`There is no trial ${id}`);
});

describe('Grafana’s role for one project', () => {
  const makeRole = (project: string) =>
    cli(['deploy', 'grafana-role', project], { env: { DATABASE_URL: stack.databaseUrl } });
  let url: string;
  let role: string;

  async function logIn(): Promise<string> {
    const [, username, password] = /User: +(\S+)\nPassword: (\S+)/.exec((await makeRole(LAB)).stdout)!;
    role = username!;
    return Object.assign(new URL(stack.databaseUrl), { username, password }).href;
  }

  beforeAll(async () => void (url = await logIn()));

  it('reads all of that project’s rows of each view, and no other', async () => {
    const views = await query(url, `SELECT viewname FROM pg_views WHERE schemaname = 'countersign_views'`);
    expect(views.length).toBeGreaterThan(0);
    for (const { viewname } of views) {
      const all = `SELECT found::text FROM countersign_views.${viewname} AS found`;
      const own = await query(stack.databaseUrl, `${all} WHERE project = '${LAB}' ORDER BY 1`);
      expect(await query(url, `${all} ORDER BY 1`)).toEqual(own);
      if (viewname !== 'filed_claims') expect(own, viewname).not.toEqual([]);
    }
  });

  it('reads no table, and no row of another project in an error', async () => {
    for (const name of ['tasks', 'own_claims'])
      await expect(query(url, `TABLE countersign.${name}`)).rejects.toThrow('permission denied');
    const failsOnShop = `SELECT FROM countersign_views.tasks WHERE (CASE WHEN id LIKE 'shop%' THEN id END)::int = 1`;
    expect(await query(url, failsOnShop)).toEqual([]);
  });

  it('holds whoever inherits from it, and leaves any other reader of the views all projects', async () => {
    const projectsOf = async (privileges: string) => {
      const client = await stack.sql.connect();
      try {
        await client.query(`BEGIN; CREATE ROLE heir; ${privileges}; SET LOCAL ROLE heir`);
        const { rows } = await client.query('SELECT DISTINCT project FROM countersign_views.tasks ORDER BY 1');
        return rows.map(({ project }) => project);
      } finally {
        await client.query('ROLLBACK').finally(() => client.release());
      }
    };
    expect(await projectsOf(`GRANT "${role}" TO heir`)).toEqual([LAB]);
    expect(
      await projectsOf(
        'GRANT USAGE ON SCHEMA countersign_views TO heir; GRANT SELECT ON countersign_views.tasks TO heir',
      ),
    ).toEqual([LAB, 'shop']);
  });

  it('gets a new password when it is made again, and back a privilege from `migrate`', async () => {
    const [old, renewed] = [url, await logIn()];
    await expect(query(old, 'SELECT')).rejects.toThrow('password authentication failed');
    await stack.sql.query(`REVOKE SELECT ON countersign_views.tasks FROM "${role}"`);
    await cli(['migrate'], { env: { DATABASE_URL: stack.databaseUrl } });
    expect(await query(renewed, 'SELECT id FROM countersign_views.tasks')).toContainEqual({ id: 'lab-stuck' });
  });

  it('is refused for a project that does not exist, or whose name Postgres would cut short', async () => {
    const long = 'x'.repeat(44);
    await stack.admin.call('create_project', { name: long });
    expect(await makeRole('shpo')).toMatchObject({ code: 1, stderr: 'error: There is no project shpo.\n' });
    expect(await makeRole(long)).toMatchObject({ code: 1, stderr: expect.stringContaining('room for 43 characters') });
  });
});
