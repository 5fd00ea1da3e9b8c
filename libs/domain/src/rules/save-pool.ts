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

/** A pool that exists belongs to `default`, unless an admin has said otherwise. */
export function adoptPools(decision: Decision, { names }: { names: string[] }): object {
  for (const name of names)
    if (!decision.installation.pools.has(name)) savePool(decision, { name, projects: [DEFAULT_PROJECT] });
  return {};
}
