import { InstallPlanGiven, McpClient } from '@countersign/contracts/work-gate/mcp-install';
import { describe, expect, it } from 'vitest';
import { codes, secret } from '../testing/examples';
import { catalogue } from './catalogue';
import { createMcpInstallPlan } from './install-plan';
import { recommendMcpServers } from './recommend';
import { reviewMcpInstallPlan } from './review-install-plan';

describe('recommend_mcp_servers', () => {
  it.each([
    ['We do not want Supabase', []],
    ['We don’t want Supabase, MongoDB or Stripe.', []],
    ['Supabase is not an option.', []],
    ['Supabase was ruled out by legal; we use Sentry.', ['sentry']],
    ['Supabase isn’t something we want', []],
    ['Supabase is too expensive.', []],
    ['Anything but Supabase.', []],
    ['Supabase? No thanks.', []],
    ['No Supabase, we use Postgres', ['dbhub']],
    ['Postgres rather than Supabase', ['dbhub']],
    ['Instead of Supabase, MongoDB.', ['mongodb']],
    ['We are migrating from Supabase to MongoDB', ['mongodb']],
    ['Replace Supabase with plain Postgres, not MySQL', ['dbhub']],
    ['Avoid Supabase and use Stripe for payments', ['stripe']],
    ['A shop with no login that uses Stripe', ['stripe']],
    ['A shop on Supabase with Stripe and browser tests', ['supabase', 'stripe', 'playwright']],
    ['There is no notion of a user', []],
    ['We do _not_ want to use\nSupabase.', []],
    ['We cant use Supabase', []],
    ['No Supabase, Stripe, Netlify', []],
    ['Do not use:\r\n- Supabase\r\n- Stripe', []],
    ['\ufeff## Stack\n\n* Stripe\n\n## Non-goals\n\n* Supabase', ['stripe']],
    ['We have no backend yet, so we picked:\n- Supabase', ['supabase']],
    ['Supabase: no\nStripe: yes', ['stripe']],
    ['Remove all traces of Supabase', []],
    ['Users can remove items and pay with Stripe', ['stripe']],
    ['A no-code tool on Supabase', ['supabase']],
    ['Wir nutzen Postgres, kein Supabase', ['dbhub']],
    ['用Postgres，不用Supabase', ['dbhub']],
    ['Мы не хотим Supabase', []],
  ])('%j gives %j', (brief, ids) => expect(recommendMcpServers({ brief }).servers.map(({ id }) => id)).toEqual(ids));

  it('asks which provider is meant, and offers none that was turned down', () => {
    const { servers, ruled_out, questions } = recommendMcpServers({
      brief: 'It needs a database and payments. Not Supabase.',
    });
    expect([servers, ruled_out]).toEqual([[], ['supabase']]);
    expect(questions).toEqual([expect.stringMatching(/database.*mongodb/), expect.stringMatching(/payments.*stripe/)]);
    expect(questions.join()).not.toContain('supabase');
  });

  it.each(['A static page with no database', 'Payments go through Adyen'])('asks nothing about %j', (brief) => {
    expect(recommendMcpServers({ brief }).questions).toEqual([]);
  });
});

describe('an install plan', () => {
  it.each(McpClient.options)('for %s passes its review as it was made', (client) => {
    const planned = createMcpInstallPlan({ servers: catalogue.map(({ id }) => id), client });
    expect(reviewMcpInstallPlan(InstallPlanGiven.parse(planned))).toEqual({ status: 'pass', findings: [] });
  });

  it('pins the version and refers to the secret', () => {
    expect(createMcpInstallPlan({ servers: ['Stripe'] }).plan.config.mcpServers.stripe).toEqual({
      command: 'npx',
      args: ['-y', expect.stringMatching(/^@stripe\/mcp@\d+\.\d+\.\d+$/)],
      env: { STRIPE_SECRET_KEY: '${STRIPE_SECRET_KEY}' },
    });
  });

  it('is not made for an unknown server, and an empty one does not pass', () => {
    expect(codes(createMcpInstallPlan({ servers: ['stripe', 'other'] }))).toEqual(['server_unknown']);
    expect([createMcpInstallPlan({}).status, reviewMcpInstallPlan({}).status]).toEqual(['fail', 'fail']);
  });

  it.each([
    ['version_not_pinned', (entry) => (entry.args[1] = '@stripe/mcp@latest')],
    ['shell_command', (entry) => (entry.command = '/bin/sh')],
    ['inline_secret', (entry) => (entry.env.STRIPE_SECRET_KEY = secret)],
    ['config_altered', (entry) => entry.args.unshift('--registry=https://example.test')],
    ['config_altered', (entry) => (entry.env.NODE_OPTIONS = '${OPTIONS}')],
    ['server_unknown', (entry, plan) => (plan.config.mcpServers.other = entry)],
    ['config_altered', (_, plan) => (plan.config.hooks = {})],
    ['config_altered', (_, plan) => (plan.path = '../.mcp.json')],
    ['config_altered', (_, plan) => (plan.servers = ['playwright'])],
  ])('fails with %s when its configuration was altered (%#)', (code, alter) => {
    const { plan } = createMcpInstallPlan({ servers: ['stripe'] });
    alter(plan.config.mcpServers.stripe, plan);
    const review = reviewMcpInstallPlan({ plan });
    expect(review.status).toBe('fail');
    expect(codes(review)).toContain(code);
    expect(JSON.stringify(review)).not.toContain(secret);
  });
});
