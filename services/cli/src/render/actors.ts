import { describeRoles } from '@countersign/client/projects';
import type { Actor } from '@countersign/contracts/actor';
import { table } from '../output';

export const renderActors = (actors: Actor[]): string =>
  table(
    ['NAME', 'ROLES', 'TEAM', 'MANAGER', 'FORGE USERS', 'TOKEN IDS'],
    actors.map(({ name, team, manager, forge_users, token_ids, disabled, ...member }) => [
      disabled ? `${name} (disabled)` : name,
      describeRoles(member),
      team,
      manager,
      forge_users?.join(','),
      token_ids.join(','),
    ]),
    'No actors.',
  );
