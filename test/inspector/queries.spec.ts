import { hashOf } from '@countersign/audit/chain';
import type { CloudEvent } from '@countersign/contracts/event';
import { caught, saidDone, sumOfClaimants } from '@countersign/contracts/figures';
import type { Input } from '@countersign/contracts/operations';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { tokenId } from '@countersign/contracts/token';
import { mayHoldAll, signatureOf } from '@countersign/tasks/store/search/title-signature';
import fc from 'fast-check';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { eventGist } from '../../services/inspector/src/events/event-gist';
import { useStack } from '../support/stack';
import { AGENTS, loadHistory } from './history';

const stack = useStack({ env: { COUNTERSIGN_PUBLIC_URL: 'https://countersign.example.test/team/' } });
let other: string;
let log: CloudEvent[];
/** By task, oldest first. */
const claims = new Map<string | undefined, (CloudEvent & { type: 'claim.submitted' })[]>();

/** `lab` has a few events in every block, and `docs` only some in the first. */
const projectOf = (index: number) => (index % 9 === 0 ? 'lab' : index < 40 && index % 2 === 1 ? 'docs' : 'default');

beforeAll(async () => {
  for (const name of ['lab', 'docs']) await stack.admin.call('create_project', { name });
  // Two replicas, so both may try to count the same block.
  [{ url: other }] = await Promise.all([stack.start('tasks'), loadHistory(stack.databaseUrl, 1300, 3, projectOf)]);
  const title = 'Escape 100% of C:\\temp and (ÄRGER)';
  await stack.admin.call('create_task', { id: 'odd', title, acceptance_criteria: ['Done'] });
  await stack.actor('release-bot', ['worker']);
  log = (await stack.sql.query('SELECT event FROM countersign.events ORDER BY position DESC')).rows.map(({ event }) =>
    JSON.parse(event),
  );
  for (const event of log.toReversed())
    if (event.type === 'claim.submitted') claims.set(event.subject, [...(claims.get(event.subject) ?? []), event]);
});

async function searchAll(search: EventSearch, limit = 1000) {
  const found: string[] = [];
  let cursor: number | undefined;
  do {
    const page = await stack.admin.call('search_events', { ...search, limit, cursor });
    found.push(...page.events.map(({ sequence }) => sequence));
    cursor = page.next_cursor;
  } while (cursor !== undefined);
  return found;
}

/** The history's refusals name no commit, as in 0.1.0, and each comes before its task's first claim. */
function about(event: CloudEvent) {
  const refused = event.type === 'claim.refused';
  const number = refused ? 1 : 'claim' in event.data ? (event.data.claim as number) : 0;
  const claim = claims.get(event.subject)?.[number - 1];
  const reportedAt = event.type.startsWith('claim.') ? (refused ? event : claim!).time : undefined;
  return { claimant: claim?.data.claimant, commit: claim?.data.commit?.slice(0, 8), reportedAt };
}

/** What a search means, said the slow way. Each event has the time that the search goes by. */
function expected({ from, to, text, reported, ...filters }: EventSearch) {
  const allows = (value = '', only?: string[], not?: string[]) =>
    (!only?.length || only.includes(value)) && !not?.includes(value);
  const terms = text?.toLowerCase().match(/(?<=^").+(?="$)|[^\s"]+/g) ?? [];
  return log.flatMap((event) => {
    const [{ type, actor, subject, data, sequence }, { claimant, commit, reportedAt }] = [event, about(event)];
    const time = reported ? reportedAt : event.time;
    const matches =
      time &&
      (!from || time >= from) &&
      (!to || time < to) &&
      (!filters.project || filters.project === (event.project ?? 'default')) &&
      allows(type, filters.type, filters.not_type) &&
      allows(actor, filters.actor, filters.not_actor) &&
      allows(subject, filters.task_id, filters.not_task_id) &&
      allows(claimant, filters.claimant, filters.not_claimant) &&
      allows(commit, filters.commit, filters.not_commit) &&
      terms.every(
        (term) =>
          [claimant, commit].includes(term) ||
          JSON.stringify([actor, data, subject, type]).toLowerCase().includes(term.replaceAll('\\', '\\\\')),
      );
    return matches ? { sequence, type, time } : [];
  });
}

/** The start of the commit of a task's first claim in the history. */
const commitOf = (index: number) => hashOf(`${index} 1`).slice(0, 8);

const sometimes = <Value>(value: fc.Arbitrary<Value>) =>
  fc.oneof({ weight: 2, arbitrary: fc.constant(undefined) }, value);
const hoursAgo = (min: number, max: number) =>
  sometimes(
    fc
      .integer({ min: min * 3600, max: max * 3600 })
      .map((seconds) => new Date((Math.floor(Date.now() / 1000) - seconds) * 1000).toISOString()),
  );
const [types, actors, tasks] = [
  ['task.created', 'claim.submitted', 'claim.rejected', 'token.issued'],
  ['lead', 'release-bot', 'verifier:default', 'service:tasks'],
  ['shop-1', 'shop-700', 'shop-1300', 'odd'],
].map((values) => sometimes(fc.subarray(values)));
const anySearch = fc.record({
  ...{
    from: hoursAgo(30, 80),
    to: hoursAgo(0, 29),
    type: types!,
    not_type: types!,
    actor: actors!,
    not_actor: actors!,
  },
  ...{
    task_id: tasks!,
    not_task_id: tasks!,
    text: sometimes(fc.constantFrom('INVOICES', 'cache search', 'shop-12', 'ЗаказЫ')),
  },
});

const [claimants, commits] = [['release-bot', 'api-builder', 'nobody'], [0, 699, 1299].map(commitOf)].map((values) =>
  sometimes(fc.subarray(values)),
);
const claimSearch = fc.record({
  ...{ from: hoursAgo(30, 80), to: hoursAgo(0, 29), type: types!, reported: fc.boolean() },
  ...{ claimant: claimants!, not_claimant: claimants!, commit: commits!, not_commit: commits! },
  text: sometimes(fc.constantFrom('Release-Bot', commitOf(699))),
});
const searches: fc.Arbitrary<EventSearch> = fc
  .tuple(fc.oneof(anySearch, claimSearch), fc.constantFrom(undefined, undefined, 'default', 'lab', 'docs'))
  .map(([search, project]) => ({ ...search, project }));

describe.each(['as the index is being built', 'once it is built'])('%s', (when) => {
  const built = when.startsWith('once');
  const [from, to] = [50.123, 7.789].map((hours) =>
    new Date(Math.floor(Date.now() / 1000 - hours * 3600) * 1000).toISOString(),
  );
  const examples = [
    { from, to },
    { from, to, reported: true },
    { from, to, reported: true, claimant: ['test-fixer'], type: ['claim.refused', 'claim.rejected'] },
    { claimant: ['release-bot'], type: ['claim.rejected'] },
    { text: 'release-bot', not_type: ['task.created'] },
    { text: commitOf(699) },
    { project: 'docs' },
    { project: 'lab', reported: true },
    { project: 'lab', text: 'invoices', claimant: ['release-bot', 'api-builder'] },
    { project: 'lab', commit: [commitOf(0), commitOf(699)] },
  ].map((search): [EventSearch] => [search]);
  const runs = { seed: Number(built), numRuns: 16, examples };

  beforeAll(async () => {
    const blocks = async () =>
      (
        await stack.sql.query(
          'SELECT coalesce(sum(size), 0)::int / 1000 AS count FROM countersign.event_blocks WHERE words || titles IS NOT NULL HAVING sum(size) % 1000 = 0',
        )
      ).rows[0]?.count;
    if (built) await vi.waitUntil(async () => (await blocks()) === Math.floor(log.length / 1000), 60_000);
  });

  it('finds exactly the events that match, newest first', () =>
    fc.assert(
      fc.asyncProperty(searches, async (search) => {
        expect(await searchAll(search)).toEqual(expected(search).map(({ sequence }) => sequence));
      }),
      runs,
    ));

  it('counts each of them in its span', () =>
    fc.assert(
      fc.asyncProperty(searches, async (search) => {
        const { from, seconds, spans, counts, counted_from } = await stack.admin.call('count_events', search);
        const spanOf = (time: string) => Math.floor((Date.parse(time) - Date.parse(from)) / 1000 / seconds);
        // A slow machine may stop early, and the spans after the one that it stopped in are still whole.
        const whole = counted_from ? spanOf(counted_from) + 2 : 0;
        const left = structuredClone(counts);
        for (const { type, time } of expected(search)) (left[type] ??= Array(spans).fill(0))[spanOf(time)]!--;
        expect(Object.values(left).flatMap((values) => values.slice(whole).filter(Boolean))).toEqual([]);
      }),
      runs,
    ));

  it.each([undefined, 'default'])(
    'counts and times the claims of a time range as the claims themselves do, in %s',
    async (project) => {
      const { claimants, time_to_verdict } = await stack.admin.call('count_verdicts', { from, to, project });
      const made =
        'FROM countersign_views.claims WHERE submitted_at >= $1 AND submitted_at < $2 AND project = coalesce($3, project)';
      const { rows } = await stack.sql.query(
        `SELECT claimant AS name, count(*)::int AS claims, sum((status = 'rejected')::int)::int AS rejected, 0 AS unsettled,
        (SELECT count(*)::int FROM countersign.events
          WHERE type = 'claim.refused' AND actor = claimant AND time >= $1 AND time < $2 AND project = coalesce($3, project)) AS refused,
        sum((number = 1)::int)::int AS first_claims, sum((number = 1 AND status = 'verified')::int)::int AS first_verified
      ${made} GROUP BY 1 ORDER BY avg((status = 'verified')::int) FILTER (WHERE number = 1) DESC`,
        [from, to, project],
      );
      expect(claimants).toHaveLength(Object.keys(AGENTS).length);
      expect(claimants).toEqual(rows);
      const p90 = `SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY seconds_to_verdict) AS p90 ${made}`;
      const exact: number = (await stack.sql.query(p90, [from, to, project])).rows[0].p90;
      expect(time_to_verdict).toMatchObject([{ judge: 'pool', p90: Number(exact.toPrecision(2)) }]);
    },
  );

  it('gives the report the same figures, with the least reliable agent first', async () => {
    const { since, claims, false_completions, time_to_verdict } = await stack.admin.call('get_report', { days: 1.7 });
    const counted = await stack.admin.call('count_verdicts', { from: since });
    const all = sumOfClaimants(counted.claimants);
    expect([claims, false_completions.total, time_to_verdict]).toEqual([
      saidDone(all),
      caught(all),
      counted.time_to_verdict,
    ]);
    expect(claims).toBe(expected({ from: since, type: ['claim.submitted', 'claim.refused'] }).length);
    expect(false_completions.by_agent[0]!.name).toBe('release-bot');
  });

  it.each<[Input<'list_tasks'>, RegExp]>([
    [{ text: 'ЗАКАЗЫ cache' }, /Cache заказы/],
    [{ text: '"retries to" größen' }, /Add retries to Größen/],
    [{ text: 'invoices', assignee: 'release-bot', status: 'verified' }, /invoices release-bot/],
    [{ text: 'SHOP-12' }, /^shop-12/],
    [{ text: 'invoices', project: 'lab' }, /invoices .* lab$/],
    [{ text: 'invoices', project: 'default' }, /invoices .* default$/],
    [{ text: '100% ärger c:\\temp' }, /^odd/],
    [{ text: commitOf(4) }, /^shop-5 /],
    [{ commit: commitOf(4).toUpperCase() }, /^shop-5 /],
  ])('lists the tasks of %j, page after page', async (filter, wanted) => {
    const found: string[] = [];
    let cursor: number | undefined;
    do {
      const page = await stack.admin.call('list_tasks', { ...filter, cursor, limit: 20 });
      found.push(...page.tasks.map(({ id }) => id));
      cursor = page.next_cursor;
    } while (cursor !== undefined);
    const tasks = log.flatMap(({ type, subject, data, project = 'default' }) =>
      type === 'task.created' && wanted.test(`${subject} ${data.contract.title} ${data.assignee} ${project}`)
        ? subject!
        : [],
    );
    expect(tasks).not.toEqual([]);
    expect(found).toEqual(tasks);
  });
});

it.each<[string[], boolean]>([
  [['INVOICES', 'cache'], true],
  [['ЗАКАЗЫ', 'paginate'], true],
  [['GRÖẞEN'], true],
  [['ΟΔΟΣ'], true],
  [['ok'], true],
  [['invoices', 'checkout'], false],
  [['заказы', 'checkout'], false],
  [['zeppelin'], false],
])('tells from a block’s signature whether one title can hold %j', async (terms, wanted) => {
  const titles = ['cache invoices', 'paginate заказы', 'größen', 'οδοσήμανση', ...Array(9).fill('cache checkout')];
  const { rows } = await stack.sql.query(
    `SELECT ${mayHoldAll(terms)} AS may FROM (SELECT $1::bit varying AS title_signature) AS block`,
    [signatureOf(titles.toReversed().join('\n'))],
  );
  expect(rows).toEqual([{ may: wanted }]);
});

it('finds a commit’s claim, run, verdict and the refusal before it, and says whose they are', async () => {
  const { subject } = log.findLast(({ type }) => type === 'claim.refused')!;
  const { commit, claimant } = claims.get(subject)![0]!.data;
  const { events, claimants } = await stack.admin.call('search_events', { text: commit });
  expect(events.map(({ type }) => type).join()).toMatch(
    /^claim.(verified|rejected),run.finished,claim.submitted,claim.refused$/,
  );
  expect(Object.values(claimants)).toEqual(Array(4).fill(claimant));
});

it('finds an event by all that its row shows', async () => {
  for (const event of new Map(log.map((each) => [each.type, each])).values()) {
    const { type, subject = '', actor, sequence } = event;
    const text = [type, subject, actor, ...eventGist(event)].join(' ');
    const { events } = await stack.admin.call('search_events', { text, cursor: Number(sequence), limit: 1 });
    expect(events, text).toEqual([event]);
  }
});

it('says which filters name nothing, and what was meant', async () => {
  const { unknown } = await stack.admin.call('check_filters', {
    type: ['claim.rejected', 'claim.rejectd', 'refuse', 'zeppelin'],
    actor: ['release-bot', 'Release-Bot', 'verifier:default'],
    task: ['odd', 'oddd'],
    pool: ['default', 'gpu'],
    commit: [commitOf(0), 'main'],
  });
  expect(unknown.map(({ value, nearest }) => [value, nearest])).toEqual([
    ['claim.rejectd', 'claim.rejected'],
    ['refuse', 'claim.refused'],
    ['zeppelin', undefined],
    ['Release-Bot', 'release-bot'],
    ['oddd', 'odd'],
    ['gpu', undefined],
    ['main', undefined],
  ]);
});

it.each(['100%', 'c:\\temp', '(ärger)', '"of C:\\temp and (Ä"', '"Paginate Größen"', 'shop-777'])(
  'takes %s as text',
  async (text) => {
    const wanted = expected({ text }).map(({ sequence }) => sequence);
    expect(wanted).not.toEqual([]);
    expect(await searchAll({ text }, 7)).toEqual(wanted);
  },
);

it('answers any search text', () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: fc.oneof(fc.constantFrom(...'\\[]^$?"\'é\n'), fc.string({ unit: 'binary', maxLength: 1 })) }),
      async (text) => {
        const { events } = await stack.admin.call('search_events', { text: `${text}é`, task_id: ['odd'] });
        expect(events).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 40 },
  ));

it('refuses a range that ends before it starts', async () => {
  await expect(stack.admin.call('count_events', { from: '2999-01-01T00:00:00Z' })).rejects.toThrow('must be before');
});

describe('signing in', () => {
  const trade = async (proof: object, url = stack.url) => {
    const response = await fetch(`${url}/session`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(proof),
    });
    return (await response.json()) as { secret: string; code?: string };
  };
  const linkOf = async (actor = stack.admin) => (await actor.call('create_sign_in_link', {})).url.split('link=')[1]!;
  const whoami = (secret: string, url?: string) => stack.client(secret, url).call('whoami', {});
  const refused = { code: 'E_UNAUTHENTICATED' };

  it('builds the link on the public URL', async () => {
    expect((await stack.admin.call('create_sign_in_link', {})).url).toMatch(
      /^https:\/\/countersign\.example\.test\/team\/#\/sign-in\?link=/,
    );
  });

  it('takes a link once, on whichever replica, as the actor who asked and until their token is revoked', async () => {
    const manager = await stack.actor('manager', ['viewer']);
    const link = await linkOf(manager);
    await expect(whoami(link)).rejects.toMatchObject(refused);
    const answers = await Promise.all([stack.url, other, stack.url, other].map((url) => trade({ link }, url)));
    const [session, ...more] = answers.flatMap(({ secret }) => secret ?? []);
    expect(more).toEqual([]);
    expect(await whoami(session!, other)).toMatchObject({ name: 'manager', roles: ['viewer'] });

    const unused = await linkOf(manager);
    const stored = JSON.stringify((await stack.sql.query('TABLE countersign.sessions')).rows);
    for (const secret of [unused, session!, manager.token])
      expect(stored + stack.logs()).not.toContain(secret.slice(4));

    await stack.admin.call('revoke_token', { token_id: tokenId(manager.token) });
    await expect(whoami(session!, other)).rejects.toMatchObject(refused);
    expect(await trade({ link: unused }, other)).toMatchObject(refused);
  });

  it('ends a session on sign-out, and links and sessions when they expire', async () => {
    const [first, second] = [await trade({ token: stack.admin.token }), await trade({ token: stack.admin.token })];
    await fetch(`${stack.url}/session`, { method: 'DELETE', headers: { authorization: `Bearer ${first.secret}` } });
    await expect(whoami(first.secret)).rejects.toMatchObject(refused);
    expect(await whoami(second.secret)).toMatchObject({ name: 'admin' });

    const link = await linkOf();
    await stack.sql.query('UPDATE countersign.sessions SET expires_at = now()');
    expect(await trade({ link })).toMatchObject(refused);
    await expect(whoami(second.secret)).rejects.toMatchObject(refused);
  });
});
