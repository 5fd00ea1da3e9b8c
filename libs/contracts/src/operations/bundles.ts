import { z } from 'zod';
import { limits } from '../limits';
import type { Operations } from '../operation';
import { inProject } from '../project';
import { Commit, Digest, list, Name, Slug } from '../scalars';

/** A maker has no way in here, so a commit that is only in a bundle was put there by someone who assigns work. */
const ofAssigner = { kind: 'command', scope: 'repository', roles: ['assigner'] } as const;
const ofPool = { kind: 'query', scope: 'installation', roles: ['service:verifier'] } as const;

/** A name that is not registered yet does not say which project is meant. */
const repository = { project: inProject, name: Name };
const bundle = { ...repository, digest: Digest.describe('The SHA-256 of the whole bundle.') };
const commits = list(Commit).min(1);
const part = z
  .int()
  .nonnegative()
  .lt(limits.bundleBytes / limits.bundlePartBytes, `is past the ${limits.bundleBytes} bytes that a bundle holds`);
const sender = Slug.optional();
const job = z.union([
  z.strictObject({ task_id: Slug }),
  z.strictObject({ trial: Slug }),
  z.strictObject({ early_run: Slug }),
]);

const Bundle = z.object({
  digest: Digest,
  bytes: z.int(),
  requires: z.array(Commit).describe('Its prerequisites, which come from other bundles or from the repository’s URL.'),
  standalone: z.boolean().describe('Verifiers cannot reach the repository’s URL, and do not ask it for tags.'),
});
export type Bundle = z.infer<typeof Bundle>;

export const bundleOperations = {
  find_bundled: {
    summary: 'Learn which commits the repository’s bundles hold, so as to send only what is new.',
    kind: 'query',
    route: 'POST /v1/repositories/{name}/bundles/search',
    roles: ['assigner'],
    scope: 'repository',
    input: z.strictObject({ ...repository, commits }),
    output: z.object({
      url: z.string().optional().describe('The repository’s, once it is registered.'),
      held: z.array(Commit),
      needs: z.array(Commit).describe('What those bundles build on and no bundle holds, so that the URL must give it.'),
    }),
  },
  send_bundle_part: {
    ...ofAssigner,
    summary: `Send a git bundle, in parts of ${limits.bundlePartBytes} bytes that are counted from 0.`,
    route: 'POST /v1/repositories/{name}/bundles/{digest}/parts',
    input: z.strictObject({ ...bundle, part, content: z.base64().max(4 * Math.ceil(limits.bundlePartBytes / 3)) }),
    output: z.object({}),
  },
  finish_bundle: {
    ...ofAssigner,
    summary: 'Let verifiers take commits from a bundle whose parts have all been sent.',
    route: 'PUT /v1/repositories/{name}/bundles/{digest}',
    input: z.strictObject({
      ...bundle,
      commits: commits.describe(
        'The commits that it is to be looked up by, or the SHA-256 of each LFS file that its commit has under that name.',
      ),
      sender: sender.describe('A name for the clone that sends it.'),
      standalone: Bundle.shape.standalone.optional(),
    }),
    output: Bundle,
  },
  remove_bundles: {
    summary: 'Delete a repository’s bundles. Verdicts stay, and a hook sends again what it still needs.',
    kind: 'command',
    route: 'DELETE /v1/repositories/{name}/bundles',
    roles: ['admin'],
    scope: 'repository',
    input: z.strictObject({
      ...repository,
      digest: Digest.optional().describe('Only this one.'),
      sender: sender.describe('Only those of this clone.'),
    }),
    output: z.object({ removed: z.int() }),
  },
  list_bundles: {
    ...ofPool,
    summary: 'List the bundles that hold a commit, in the repository of a run or a trial that the pool has.',
    input: z.strictObject({ job, commit: Commit }),
    output: z.object({ bundles: z.array(Bundle) }),
  },
  read_bundle_part: {
    ...ofPool,
    summary: 'Read a part of such a bundle, in base64.',
    input: z.strictObject({ job, digest: Digest, part }),
    output: z.object({ content: z.string() }),
  },
} as const satisfies Operations;
