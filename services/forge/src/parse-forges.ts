import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import { Name, Slug } from '@countersign/contracts/scalars';
import { HttpUrl, parseJsonSetting, takesOnly } from '@countersign/runtime/json-setting';
import { z } from 'zod';
import { githubSettings } from './forges/github/settings';

const EXAMPLE =
  '[{"name": "gitea", "type": "gitea", "url": "…", "token": "…", "secret": "…", "repositories": {"shop": "acme/shop"}}]';

const Path = z
  .string()
  .regex(/^[\w-][\w.-]*\/(?!\.+$)[\w.-]+$/, 'must be the owner and the name there, as in acme/shop');

/** A name is registered by whoever comes first, so the operator says whose it must be. */
const Followed = z
  .union(
    [Path, z.strictObject({ path: Path, project: Slug, pool: Slug.optional(), outsiders_pool: Slug.optional() })],
    'must be a path there, or an object with path, project and perhaps pool and outsiders_pool',
  )
  .transform((entry) => (typeof entry === 'string' ? { path: entry, project: DEFAULT_PROJECT } : entry));

const common = {
  name: Slug.max(40).toLowerCase(),
  secret: z.string('is required: it signs the webhooks').min(16, 'must have at least 16 characters'),
  repositories: z
    .record(Name, Followed, `must give each registered repository its path there, as in {"shop": "acme/shop"}`)
    .refine((all) => Object.keys(all).length > 0, 'must name a repository'),
  pool: Slug.optional(),
  outsiders_pool: Slug.optional(),
};
const keysBeside = (own: string): ReturnType<typeof takesOnly> =>
  takesOnly(`type, ${Object.keys(common).join(', ')}, ${own}`);

const ForgeSettings = z.discriminatedUnion(
  'type',
  [
    z.strictObject(
      {
        ...common,
        type: z.enum(['gitea', 'forgejo']),
        url: HttpUrl,
        token: z.string().regex(/^[!-~]+$/, 'must be an access token'),
      },
      keysBeside('url and token'),
    ),
    z.strictObject({ ...common, ...githubSettings }, keysBeside('url, app_id and private_key')),
  ],
  'must be an object whose type is "github", "gitea" or "forgejo"',
);
export type ForgeSettings = z.infer<typeof ForgeSettings>;

const areDistinct = (all: string[]): boolean => new Set(all).size === all.length;

const pathsOf = ({ name, repositories }: ForgeSettings): string[] =>
  Object.values(repositories).map(({ path }) => `${name} ${path.toLowerCase()}`);

const Forges = z
  .array(ForgeSettings, 'must be a list')
  .min(1, `must name a forge. Write ${EXAMPLE}`)
  .refine((all) => areDistinct(all.map(({ name }) => name)), 'two forges have the same name')
  .refine(
    (all) =>
      areDistinct(all.flatMap(({ repositories }) => Object.keys(repositories))) && areDistinct(all.flatMap(pathsOf)),
    { error: 'a repository is named twice', when: ({ issues }) => issues.length === 0 },
  );

/** `source` is what a mistake is said to be in. */
export const parseForges = (text: string, source = 'COUNTERSIGN_FORGES'): ForgeSettings[] =>
  parseJsonSetting(source, text, Forges, EXAMPLE);
