import { NoticeKind } from '@countersign/contracts/notice';
import { Name, Slug } from '@countersign/contracts/scalars';
import { z } from 'zod';

const SECRET_HINT = 'must be whsec_ and at least 24 bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`';

const Secret = z
  .string(SECRET_HINT)
  .regex(/^whsec_[A-Za-z0-9+/]{32,}={0,2}$/, SECRET_HINT)
  .transform((secret) => Buffer.from(secret.slice('whsec_'.length), 'base64'));

const hasNoLogin = (url: string): boolean => !URL.canParse(url) || !(new URL(url).username || new URL(url).password);

const common = {
  name: Slug,
  url: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).refine(hasNoLogin, 'cannot hold a login'),
  kinds: z.array(NoticeKind).min(1).optional(),
  recipients: z.array(Name).min(1).optional(),
};

/** A key that is not known may be a URL or a secret in the wrong place, so it is not repeated. */
const strict = {
  error: ({ code }: { code: string }) =>
    code === 'unrecognized_keys'
      ? 'takes only name, url, format, kinds, recipients and, unless for Slack, secret'
      : undefined,
};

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

/** No error quotes the text, which holds URLs and secrets. That is why JSON's own message is dropped. */
export function parseWebhooks(text: string): Webhook[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Error('COUNTERSIGN_WEBHOOKS is not JSON. Write [{"name": "…", "url": "…", "secret": "whsec_…"}].');
  }
  const result = Webhooks.safeParse(json);
  if (result.success) return result.data;
  throw new Error(
    result.error.issues
      .map(({ path, message }) => `${['COUNTERSIGN_WEBHOOKS', ...path].join('/')}: ${message}`)
      .join('; '),
  );
}
