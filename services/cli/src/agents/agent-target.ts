import { findTarget, givenToken, type Target } from '../connection';
import { UsageError } from '../errors';
import { type DataOptions, findProject, identityOf, notSetUp } from './project';
import { withServer } from './project-server';

/** Finds the server. It starts a local one that has ended, and waits `seconds` at most for it. */
type Reach = (seconds?: number) => Promise<Target>;

/** The named agent's identity from `init`, or else COUNTERSIGN_TOKEN. An agent never gets the local admin's unasked. */
export async function agentTarget(options: DataOptions, agent?: string): Promise<Reach> {
  if (agent === undefined && givenToken()) {
    const target = await findTarget();
    return async () => target;
  }
  const { project } = (await findProject(options)) ?? {};
  const identity = project && identityOf(project, agent);
  if (identity)
    return async (seconds) => ({ url: (await withServer(project, options, seconds)).url, token: identity.token });
  throw agent
    ? notSetUp(agent)
    : new UsageError('Set COUNTERSIGN_TOKEN to the agent’s token, or run `countersign init`.');
}
