import { createHmac } from 'node:crypto';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkSignature, readWebhook } from './webhooks';

interface Payload {
  action?: string;
  repository: { full_name: string };
  pull_request?: { number: number };
  check_run?: { app: { id: number } };
  check_suite?: { id: number; app: { id: number } };
}

const published: { name: string; examples: Payload[] }[] = createRequire(import.meta.url)('@octokit/webhooks-examples');
const examplesOf = (event: string, ...actions: string[]) =>
  published.find(({ name }) => name === event)!.examples.filter(({ action }) => actions.includes(action!));
const appOf = (payload: Payload) => (payload.check_run ?? payload.check_suite)?.app?.id ?? 1;
const read = (event: string, payload: unknown, app = 1) =>
  readWebhook(app, { 'x-github-event': event }, JSON.stringify(payload));

describe("GitHub's published examples", () => {
  it('are all read, and only these are news', () => {
    const news = published.flatMap(({ name, examples }) =>
      examples.filter((each) => read(name, each, appOf(each))).map(({ action }) => `${name}.${action}`),
    );
    expect([...new Set(news)].sort()).toEqual([
      ...['check_run.rerequested', 'check_suite.rerequested', 'merge_group.checks_requested'],
      ...['closed', 'converted_to_draft', 'opened', 'ready_for_review', 'reopened', 'synchronize'].map(
        (action) => `pull_request.${action}`,
      ),
      ...['pull_request_review.dismissed', 'pull_request_review.submitted'],
    ]);
  });

  it('name their pull request, or else their repository', () => {
    for (const event of ['pull_request', 'pull_request_review'])
      for (const each of examplesOf(event, 'opened', 'synchronize', 'closed', 'submitted', 'dismissed'))
        expect(read(event, each)).toEqual({ path: each.repository.full_name, pullRequest: each.pull_request!.number });
    for (const each of examplesOf('merge_group', 'checks_requested'))
      expect(read('merge_group', each)).toEqual({ path: each.repository.full_name });
  });

  it("ask to run again only this App's checks", () => {
    for (const event of ['check_run', 'check_suite']) {
      for (const each of examplesOf(event, 'rerequested')) {
        expect(read(event, each, appOf(each))).toEqual({
          path: each.repository.full_name,
          suite: each.check_suite?.id,
        });
        expect(read(event, each, appOf(each) + 1)).toBeUndefined();
      }
    }
  });
});

describe('a webhook', () => {
  const signed = (body: string, secret = 'sesame') => ({
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  });

  it('must be signed with the secret, over this very body', async () => {
    await expect(checkSignature('sesame', signed('{"a":"é"}'), '{"a":"é"}')).resolves.toBeUndefined();
    for (const headers of [{}, signed('{}', 'other'), signed('{ }'), { 'x-hub-signature-256': 'é'.repeat(71) }])
      for (const body of ['{}', ''])
        await expect(checkSignature('sesame', headers, body)).rejects.toMatchObject({ code: 'E_UNAUTHENTICATED' });
  });

  it('is refused with what it lacks', () => {
    const repository = { full_name: 'acme/shop' };
    expect(() => readWebhook(1, {}, '{}')).toThrow('X-GitHub-Event is missing');
    expect(() => readWebhook(1, { 'x-github-event': 'ping' }, 'payload=%7B')).toThrow('application/json');
    expect(() => read('pull_request', { action: 'opened', repository })).toThrow('/pull_request');
    expect(() => read('merge_group', { action: 'destroyed', repository: { full_name: 'a' } })).toThrow('full_name');
  });

  it('of any other shape is malformed', () => {
    const event = fc.constantFrom('check_run', 'check_suite');
    fc.assert(
      fc.property(event, fc.jsonValue(), (name, value) => {
        const payload = { action: 'rerequested', repository: { full_name: 'a/b' }, [name]: value };
        expect(() => read(name, payload)).toThrow(expect.objectContaining({ code: 'E_MALFORMED' }));
      }),
      { seed: 1, numRuns: 15 },
    );
  });
});
