import { NoticeKind } from '@countersign/contracts/notice';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import { Name, Slug } from '@countersign/contracts/scalars';
import { HttpUrl, parseJsonSetting, takesOnly } from '@countersign/runtime/json-setting';
import { z } from 'zod';

const SECRET_HINT = 'must be whsec_ and at least 24 bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`';

const Secret = z
  .string(SECRET_HINT)
  .regex(/^whsec_[A-Za-z0-9+/]{32,}={0,2}$/, SECRET_HINT)
  .transform((secret) => Buffer.from(secret.slice('whsec_'.length), 'base64'));

const common = {
  name: Slug,
  url: HttpUrl,
  projects: z.array(Slug).min(1).default([DEFAULT_PROJECT]),
  kinds: z.array(NoticeKind).min(1).optional(),
  recipients: z.array(Name).min(1).optional(),
};

const strict = takesOnly('name, url, format, projects, kinds, recipients and, unless for Slack, secret');

const Webhook = z.discriminatedUnion(
  'format',
  [
    z.strictObject({ ...common, format: z.literal('standard').optional(), secret: Secret }, strict),
    z.strictObject({ ...common, format: z.literal('slack') }, strict),
  ],
  'must be an object whose format is "standard" or "slack"',
);
export type Webhook = z.infer<typeof Webhook>;

const Webhooks = z
  .array(Webhook, 'must be a list')
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two webhooks have the same name');

export const parseWebhooks = (text: string): Webhook[] =>
  parseJsonSetting('COUNTERSIGN_WEBHOOKS', text, Webhooks, '[{"name": "…", "url": "…", "secret": "whsec_…"}]');
