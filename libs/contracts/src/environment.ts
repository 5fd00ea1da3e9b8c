import { z } from 'zod';
import { limits } from './limits';
import { list, RelativePath, seconds, Slug, Text, VariableName } from './scalars';

const PRESET_SERVICES = ['postgres', 'mysql', 'redis'] as const;
export type PresetService = (typeof PRESET_SERVICES)[number];

export const Service = z
  .strictObject({
    name: Slug.describe('`postgres`, `mysql` and `redis` need no more than their names.'),
    command: Text.optional().describe('Starts the server in the checkout, and stays in the foreground.'),
    ready: Text.optional().describe('A command that is tried until it passes.'),
  })
  .superRefine(({ name, command, ready }, context) => {
    const mistake = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (command !== undefined && ready === undefined) mistake('ready', 'is required with a command');
    if (command === undefined && !PRESET_SERVICES.some((preset) => preset === name))
      mistake('command', `is required for any service but ${PRESET_SERVICES.join(', ')}`);
  });
export type Service = z.infer<typeof Service>;

/** The sandbox, its shell and the probes work by these. */
const RESERVED = /^(PATH|HOME|IFS|E?UID|PPID|SHELLOPTS|BASH\w*|COUNTERSIGN_\w*|NODE_TEST_CONTEXT)$/;

const Variables = z.record(VariableName, z.string().max(limits.textLength)).superRefine((variables, context) => {
  for (const name of Object.keys(variables).filter((each) => RESERVED.test(each))) {
    const message = `${name} is the sandbox’s own. A command that needs another value can set it for itself`;
    context.addIssue({ code: 'custom', path: [name], message });
  }
});

const Part = RelativePath.refine(
  (path) => !/^~?(\/|\.(?=\/|$))*$/.test(path),
  'must name a file or folder, and not the whole checkout or home',
);

/** What a repository's steps need besides its files and its set-up, and how they are run. */
export const Environment = z.strictObject({
  env: Variables.optional().describe(
    'Variables for the set-up, the services and the steps. Anyone who sees the repository reads them.',
  ),
  timeout: seconds(limits.stepSeconds).optional().describe('For a step in the checkout that gives none.'),
  files: list(Part, 100)
    .optional()
    .describe('Files that git ignores, such as `.env`, to copy from the repository’s folder into each checkout.'),
  services: list(Service, 10)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'must each have another name')
    .optional()
    .describe('Servers on the sandbox’s loopback, fresh for each checkout.'),
  caches: list(Part, 20)
    .optional()
    .describe('Folders in the checkout, or under `~/`, that are kept from runs of a base.'),
  only_reaching_tests: z
    .boolean()
    .optional()
    .describe('Run only the tests that reach the change. The others keep the results that they had on the base.'),
});
export type Environment = z.infer<typeof Environment>;

/** The fields of a repository that make its environment. */
export const environmentOf = (repository: Environment): Environment => {
  const { env, timeout, files, services, caches, only_reaching_tests } = repository;
  return { env, timeout, files, services, caches, only_reaching_tests };
};
