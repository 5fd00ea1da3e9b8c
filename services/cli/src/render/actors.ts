import { describeRoles } from '@countersign/client/projects';
import type { Actor } from '@countersign/contracts/actor';
import { table } from '../output';

function withBounds(value: string | undefined, projects: string[] | undefined): string | undefined {
  if (!value || !projects) return value;
  return `${value} (${projects.length > 0 ? `in ${projects.join(',')}` : 'not here'})`;
}

export const renderActors = (actors: Actor[]): string =>
  table(
    ['NAME', 'ROLES', 'TEAM', 'MANAGER', 'FORGE USERS', 'TOKEN IDS'],
    actors.map(({ name, team, manager, forge_users, token_ids, disabled, set_for, ...member }) => [
      disabled ? `${name} (disabled)` : name,
      describeRoles(member),
      team,
      withBounds(manager, set_for?.manager),
      withBounds(forge_users?.join(','), set_for?.forge_users),
      token_ids.join(','),
    ]),
    'No actors.',
  );
