import { Role } from '@countersign/contracts/actor';
import { limits } from '@countersign/contracts/limits';
import { seconds, Slug } from '@countersign/contracts/scalars';
import { HttpUrl, parseJsonSetting, takesOnly } from '@countersign/runtime/json-setting';
import { z } from 'zod';

export const ISSUERS = 'COUNTERSIGN_ISSUERS';

const EXAMPLE =
  '[{"name": "corp", "url": "…", "client_id": "…", "grants": [{"when": {"groups": "staff"}, "roles": ["viewer"]}]}]';

/** Whoever can change an issuer's keys on their way can be anyone. */
export const isSafeToFetch = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export const withoutLastSlash = (url: string): string => url.replace(/\/$/, '');

const SafeUrl = HttpUrl.refine(
  (url) => !URL.canParse(url) || isSafeToFetch(new URL(url)),
  'must be an https URL, unless it is on this machine',
);

const Value = z.union([z.string().min(1), z.number(), z.boolean()]).transform(String);
const Values = z
  .union([Value, z.array(Value).min(1)], 'must be a value, or a list of which one must match')
  .transform((given) => [given].flat());
const Conditions = z.record(z.string().min(1), Values).default({});
export type Conditions = z.infer<typeof Conditions>;

const Roles = z.array(Role);
const Grant = z
  .strictObject(
    { when: Conditions, roles: Roles.default([]), projects: z.record(Slug, Roles.min(1)).default({}) },
    takesOnly('when, roles and projects'),
  )
  .refine(({ roles, projects }) => roles.length + Object.keys(projects).length > 0, 'must give roles or projects');

const fields = {
  name: Slug.max(20),
  url: SafeUrl,
  jwks_uri: SafeUrl.optional(),
  audience: Values.optional(),
  client_id: z.string().min(1).optional(),
  client_secret: z.string().min(1).optional(),
  scope: z.string().default('openid email profile'),
  require: Conditions,
  subject: z.string().min(1).default('sub'),
  actor: z
    .string()
    .regex(/\{[^{}]+\}/, 'must hold a claim in braces, as in {email}')
    .default('{sub}'),
  grants: z.array(Grant, 'is required: it says who gets which roles').min(1),
  token_lifetime: seconds(limits.issuedTokenSeconds).optional(),
};

const isEmpty = (conditions: Conditions): boolean => Object.keys(conditions).length === 0;

const IssuerSettings = z
  .strictObject(fields, takesOnly(Object.keys(fields).join(', ')))
  .refine(
    ({ audience, client_id }) => audience ?? client_id,
    'must have a client_id, with which people sign in, or an audience, which the tokens of workloads name',
  )
  // Anyone can have GitHub, GitLab or Google sign a token, and for any audience.
  .refine(
    ({ require, grants }) => !isEmpty(require) || grants.every(({ when }) => !isEmpty(when)),
    'would give roles to everyone whom the issuer knows. Add `require`, or a `when` to each grant',
  );
export type IssuerSettings = z.infer<typeof IssuerSettings>;

const areDistinct = (all: string[]): boolean => new Set(all).size === all.length;

const AllIssuers = z
  .array(IssuerSettings, 'must be a list')
  .refine((all) => areDistinct(all.map(({ name }) => name)), 'two issuers have the same name')
  .refine((all) => areDistinct(all.map(({ url }) => withoutLastSlash(url))), 'two issuers have the same url');

export const parseIssuers = (text: string): IssuerSettings[] => parseJsonSetting(ISSUERS, text, AllIssuers, EXAMPLE);
