import type { CloudEvent } from '@countersign/contracts/event';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { tokenId } from '@countersign/contracts/token';
import fc from 'fast-check';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { useStack } from '../support/stack';
import { AGENTS, loadHistory } from './history';

const stack = useStack({ env: { COUNTERSIGN_PUBLIC_URL: 'https://countersign.example.test/team/' } });
let other: string;
let log: CloudEvent[];

beforeAll(async () => {
  // Two replicas, so both may try to count the same block.
  [{ url: other }] = await Promise.all([stack.start('tasks'), loadHistory(stack.databaseUrl, 1300, 3)]);
  const title = 'Escape 100% of C:\\temp and (ÄRGER)';
  await stack.admin.call('create_task', { id: 'odd', title, acceptance_criteria: ['Done'] });
  log = (await stack.sql.query('SELECT event FROM countersign.events ORDER BY position DESC')).rows.map(({ event }) =>
    JSON.parse(event),
  );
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

/** What a search means, said the slow way. */
function expected({ from, to, text, ...filters }: EventSearch) {
  const allows = (value = '', only?: string[], not?: string[]) =>
    (!only?.length || only.includes(value)) && !not?.includes(value);
  const terms = text?.toLowerCase().match(/(?<=^").+(?="$)|[^\s"]+/g) ?? [];
  return log.filter(
    ({ time, type, actor, subject, data }) =>
      (!from || time >= from) &&
      (!to || time < to) &&
      allows(type, filters.type, filters.not_type) &&
      allows(actor, filters.actor, filters.not_actor) &&
      allows(subject, filters.task_id, filters.not_task_id) &&
      terms.every((term) =>
        JSON.stringify([actor, data, subject, type]).toLowerCase().includes(term.replaceAll('\\', '\\\\')),
      ),
  );
}

const sometimes = <Value>(value: fc.Arbitrary<Value>) =>
  fc.oneof({ weight: 2, arbitrary: fc.constant(undefined) }, value);
const hoursAgo = (min: number, max: number) =>
  sometimes(
    fc
      .integer({ min: min * 3600, max: max * 3600 })
      .map((seconds) => new Date(Date.now() - seconds * 1000).toISOString()),
  );
const [types, actors, tasks] = [
  ['task.created', 'claim.submitted', 'claim.rejected', 'token.issued'],
  ['lead', 'release-bot', 'verifier:default', 'service:tasks'],
  ['shop-1', 'shop-700', 'shop-1300', 'odd'],
].map((values) => sometimes(fc.subarray(values)));
const searches = fc.record({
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

describe.each(['as the index is being built', 'once it is built'])('%s', (when) => {
  const built = when.startsWith('once');
  const runs = { seed: Number(built), numRuns: 12 };

  beforeAll(async () => {
    const blocks = async () =>
      (await stack.sql.query('SELECT count(words)::int FROM countersign.event_blocks')).rows[0].count;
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
        const to = new Date(Date.parse(from) + spans * seconds * 1000).toISOString();
        const spanOf = (time: string) => Math.floor((Date.parse(time) - Date.parse(from)) / 1000 / seconds);
        // A slow machine may stop early, and the spans after the one that it stopped in are still whole.
        const whole = counted_from ? spanOf(counted_from) + 2 : 0;
        const left = structuredClone(counts);
        for (const { type, time } of expected({ ...search, from, to }))
          (left[type] ??= Array(spans).fill(0))[spanOf(time)]!--;
        expect(Object.values(left).flatMap((values) => values.slice(whole).filter(Boolean))).toEqual([]);
      }),
      runs,
    ));

  it('ranks claimants and times verdicts as the claims themselves do', async () => {
    const { claimants, seconds_to_verdict } = await stack.admin.call('count_verdicts', {});
    const { rows } = await stack.sql.query(`SELECT claimant AS name, count(*)::int AS claims,
      sum((status = 'rejected')::int)::int AS rejected, sum((number = 1)::int)::int AS first_claims,
      sum((number = 1 AND status = 'verified')::int)::int AS first_verified FROM countersign.claims
      GROUP BY 1 ORDER BY avg((status = 'verified')::int) FILTER (WHERE number = 1) DESC`);
    expect(claimants).toHaveLength(Object.keys(AGENTS).length);
    expect(claimants).toEqual(rows);
    const p90 =
      'SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY seconds_to_verdict) AS p90 FROM countersign_views.claims';
    expect(Math.abs(seconds_to_verdict!.p90 / (await stack.sql.query(p90)).rows[0].p90 - 1)).toBeLessThan(0.1);
  });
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
