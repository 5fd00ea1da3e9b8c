import type { Identity, Person } from '@countersign/contracts/actor';
import type { Installation } from '../installation';
import { actorBehind } from './credentials';
import { isPlainAdmin, type Member, rolesIn } from './membership';

/** What an identity holds now. */
export interface Holder {
  name: string;
  /** A plain admin and a service have their role in every project, also in those made later. */
  isEverywhere: boolean;
  /** Where they have any role. */
  projects: string[];
  rolesIn(project: string): Person['roles'];
}

export function holderOf(installation: Installation, identity: Identity): Holder {
  const { name } = identity;
  const projects = [...installation.projects.keys()];
  const everywhere = (role: Person['roles'][number]): Holder => ({
    name,
    isEverywhere: true,
    projects,
    rolesIn: () => [role],
  });
  const asMember = (member: Member): Holder => ({
    name,
    isEverywhere: isPlainAdmin(member),
    projects: projects.filter((project) => rolesIn(member, project).length > 0),
    rolesIn: (project) => rolesIn(member, project),
  });
  switch (identity.kind) {
    case 'service':
      return everywhere(identity.name);
    case 'pool':
      return everywhere('service:verifier');
    case 'settings':
      return everywhere('admin');
    case 'token':
    case 'issuer':
      return asMember(actorBehind(installation, identity));
  }
}
