import { findTarget, type Target } from '../connection';
import { UsageError } from '../errors';
import { type DataOptions, findProject, identityOf, notSetUp } from './project';

/** The named agent's identity from `init`, or else COUNTERSIGN_TOKEN. An agent never gets the local admin's unasked. */
export async function agentTarget(options: DataOptions, agent?: string): Promise<Target> {
  if (agent === undefined && process.env.COUNTERSIGN_TOKEN) return findTarget();
  const { project } = (await findProject(options)) ?? {};
  const identity = project && identityOf(project, agent);
  if (identity) return { url: project.url, token: identity.token };
  throw agent
    ? notSetUp(agent)
    : new UsageError('Set COUNTERSIGN_TOKEN to the agent’s token, or run `countersign init`.');
}
