import { z } from 'zod';
import { Actor, Grants } from '../actor';
import { limits } from '../limits';
import { ACTORS, type Operations } from '../operation';
import { Name, seconds, Slug, Text } from '../scalars';

const ofAdmin = { kind: 'command', scope: 'actors', roles: ['admin'] } as const;
const ofAnyone = { kind: 'command', scope: 'actors', roles: ACTORS } as const;

export const expires_in = seconds(limits.tokenSeconds).optional().describe('The token works for this many seconds.');
const task_id = Slug.optional().describe('Hold the token to this task. It then lasts a week by default.');

const terms = {
  expires_at: z.string().optional(),
  task_id: z.string().optional().describe('The only task that the token can read or act on.'),
};

/** The `data` of `token.issued`. */
export const IssuedToken = z.object({
  actor: z.string(),
  token_id: z.string(),
  token_digest: z.string(),
  public_key: z.string(),
  ...terms,
  grants: Grants.optional().describe('What the issuer’s token, for which this one was given, granted.'),
  good_for: z
    .array(z.string())
    .optional()
    .describe('A project’s admin issued it, and while it lives its actor joins no project but these.'),
  replaces: z.object({ token_id: z.string(), until: z.string() }).optional(),
});

export const ActorWithToken = Actor.extend({
  token_id: z.string(),
  token: z.string().optional().describe('Never stored, so a repeat under the same idempotency key lacks it.'),
  ...terms,
});

const ListedToken = z.object({
  token_id: z.string(),
  issued_at: z.string(),
  issued_by: z.string(),
  ...terms,
  replaced: z.object({ by: z.string(), until: z.string() }).optional(),
  last_used_at: z.string().optional().describe('A use on another replica shows within a minute.'),
});

export const tokenOperations = {
  issue_token: {
    ...ofAdmin,
    summary: 'Give an actor another token, which can expire and can be held to one task.',
    route: 'POST /v1/actors/{name}/tokens',
    status: 201,
    input: z.strictObject({ name: Name, expires_in, task_id }),
    output: ActorWithToken,
  },
  list_tokens: {
    ...ofAnyone,
    summary: 'List an actor’s tokens, with their last use: your own, or as an admin anyone’s.',
    kind: 'query',
    route: 'GET /v1/actors/{name}/tokens',
    input: z.strictObject({ name: Name }),
    output: z.object({ tokens: z.array(ListedToken) }),
  },
  rotate_token: {
    ...ofAnyone,
    summary: 'Replace the token of this call with a new one, which has the same task and expiry.',
    route: 'POST /v1/me/token-rotations',
    status: 201,
    input: z.strictObject({
      overlap: z
        .number()
        .min(0)
        .max(86_400)
        .optional()
        .describe('Seconds for which the old one still works, so that a lost answer can be made good. Default: 60.'),
    }),
    output: ActorWithToken,
  },
  exchange_token: {
    ...ofAnyone,
    summary: 'Trade the issuer’s JWT of this call for a short token, which can sign calls over NATS.',
    route: 'POST /v1/me/token-exchanges',
    status: 201,
    input: z.strictObject({
      expires_in: expires_in.describe('Fewer seconds than the issuer’s `token_lifetime`, which defaults to an hour.'),
      task_id: task_id.describe('Hold the token to this task.'),
    }),
    output: ActorWithToken,
  },
  revoke_token: {
    ...ofAnyone,
    summary: 'Revoke a token on every replica at once: your own, or as an admin anyone’s.',
    route: 'DELETE /v1/tokens/{token_id}',
    input: z.strictObject({ token_id: z.string().regex(/^[0-9a-f]{16}$/, 'must be a token’s id: 16 hex digits') }),
    output: Actor,
  },
  disable_actor: {
    ...ofAdmin,
    summary: 'Shut an actor out, on every replica at once: its tokens, sessions, event streams and waits.',
    route: 'POST /v1/actors/{name}/disable',
    input: z.strictObject({ name: Name, reason: Text.optional() }),
    output: Actor,
  },
  enable_actor: {
    ...ofAdmin,
    summary: 'Let a disabled actor in again, with the tokens that it had.',
    route: 'POST /v1/actors/{name}/enable',
    input: z.strictObject({ name: Name }),
    output: Actor,
  },
} as const satisfies Operations;
