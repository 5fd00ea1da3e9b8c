import { z } from 'zod';
import { entries, part, prose } from './parts';
import { Assessment } from './report';

export const McpNeeds = z.strictObject({
  brief: prose('What the project is and which services it uses, or must not use.'),
});
export type McpNeeds = z.infer<typeof McpNeeds>;

export const McpRecommendation = z.object({
  servers: z.array(z.object({ id: z.string(), package: z.string(), version: z.string(), purpose: z.string() })),
  ruled_out: z.array(z.string()).describe('Servers that the brief names only to turn down.'),
  questions: z.array(z.string()).describe('Ask the user, add the answers to the brief, and call again.'),
});
export type McpRecommendation = z.infer<typeof McpRecommendation>;

export const McpClient = z.enum(['claude', 'gemini', 'qwen', 'cursor', 'vscode']);
export type McpClient = z.infer<typeof McpClient>;

export const McpSelection = z.strictObject({
  servers: entries('Ids from recommend_mcp_servers.', 50, 100),
  client: part(McpClient, 'Whose configuration to plan. The default is `claude`.'),
});
export type McpSelection = z.infer<typeof McpSelection>;

const InstallPlan = McpSelection.extend({
  path: prose('The file that would be written.', 1024),
  config: part(z.record(z.string(), z.unknown()), 'The JSON that would be written there.'),
  variables: entries('The environment variables that the user must set.'),
});

export const PlannedInstall = Assessment.extend({ plan: InstallPlan.optional() });
export type PlannedInstall = z.infer<typeof PlannedInstall>;

/** The whole answer of `create_mcp_install_plan` can be passed on, and only its plan is read. */
export const InstallPlanGiven = Assessment.partial()
  .extend({
    plan: part(InstallPlan, 'The plan from create_mcp_install_plan, with the very configuration that will be written.'),
  })
  .strict();
export type InstallPlanGiven = z.infer<typeof InstallPlanGiven>;
