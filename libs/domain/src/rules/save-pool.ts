import { DEFAULT_PROJECT, type Pool } from '@countersign/contracts/project';
import { type Decision, invalid } from '../decision';

export function savePool(decision: Decision, { name, projects }: Pool): Pool {
  projects.forEach((project, index) => {
    if (!decision.installation.projects.has(project)) invalid(`/projects/${index}`, `there is no project ${project}`);
  });
  const pool = { name, projects: [...new Set(projects)] };
  decision.emit('pool.saved', undefined, pool);
  return pool;
}

/**
 * A pool that no admin has saved belongs to `default` while that is the only project, as it is at an upgrade. Among several
 * it may lend what is meant for another, so it belongs to none.
 */
export function adoptPools(decision: Decision, { names }: { names: string[] }): object {
  const projects = decision.installation.projects.size === 1 ? [DEFAULT_PROJECT] : [];
  for (const name of names) if (!decision.installation.pools.has(name)) savePool(decision, { name, projects });
  return {};
}
