import type { Client } from '@countersign/client/client';
import type { Actor } from '@countersign/contracts/actor';
import { DEFAULT_PROJECT } from '@countersign/contracts/default-project';
import { projectsOf, rolesIn } from '@countersign/domain/access/membership';
import { chosenProject } from '../connection';
import { UsageError } from '../errors';
import { findRegistered, type Server } from './choose-url';

/** The project that a clone is set up in: the chosen one, else that of its repository, else the caller's own. */
export async function chooseProject(client: Client, caller: Actor, gitFolder: string, server: Server): Promise<string> {
  const chosen = chosenProject();
  const { repositories } = await client.call('list_repositories', {});
  const existing = await findRegistered(gitFolder, server, repositories);
  if (existing && existing.name === server.repository && existing.project !== (chosen ?? existing.project))
    throw new UsageError(`This clone is set up in ${existing.project}. Run \`countersign init --remove\` first.`);

  const isAdminOf = (project: string): boolean => rolesIn(caller, project).includes('admin');
  const own = isAdminOf(DEFAULT_PROJECT) ? [DEFAULT_PROJECT] : projectsOf(caller).filter(isAdminOf);
  const project = chosen ?? existing?.project ?? (own.length === 1 ? own[0] : undefined);
  if (project !== undefined && isAdminOf(project)) return project;
  if (project === undefined && own.length > 1) throw new UsageError(`Say which, with --project: ${own.join(' or ')}.`);
  const where = own.length > 0 ? ` of ${project}` : '';
  throw new UsageError(`${caller.name} is not an admin${where}, and only an admin registers repositories and agents.`);
}
