import { z } from 'zod';
import { limits } from './limits';
import { list, nonBlank, RelativePath, seconds, Slug, Text, VariableName } from './scalars';

export const PRESET_SERVICES = ['postgres', 'redis'] as const;

export const Service = z
  .strictObject({
    name: Slug.describe('`postgres` and `redis` need no more than their names.'),
    command: Text.optional().describe('Starts the server in the checkout, and stays in the foreground.'),
    ready: Text.optional().describe('A command that is tried until it passes.'),
  })
  .superRefine(({ name, command, ready }, context) => {
    const mistake = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (command !== undefined && ready === undefined) mistake('ready', 'is required with a command');
    if (command === undefined && !PRESET_SERVICES.some((preset) => preset === name))
      mistake('command', `is required for any service but ${PRESET_SERVICES.join(' and ')}`);
  });
export type Service = z.infer<typeof Service>;

/** What a repository's steps need besides its files and its set-up. */
export const Environment = z.strictObject({
  env: z
    .record(VariableName, z.string().max(limits.textLength))
    .optional()
    .describe('Variables for the set-up, the services and the steps. Anyone who sees the repository reads them.'),
  timeout: seconds(limits.stepSeconds).optional().describe('For a step in the checkout that gives none.'),
  files: list(RelativePath, 100)
    .optional()
    .describe('Files that git ignores, such as `.env`, to copy from the repository’s folder into each checkout.'),
  services: list(Service, 10).optional().describe('Servers on the sandbox’s loopback, fresh for each checkout.'),
  caches: list(nonBlank(1024), 20).optional().describe('Build caches, which only runs of a base write.'),
});
export type Environment = z.infer<typeof Environment>;
