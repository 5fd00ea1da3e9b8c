import { type Caller, hasRole, type Identity, type Person, type Sight } from '@countersign/contracts/actor';
import type { Operation } from '@countersign/contracts/operation';
import { Problem } from '@countersign/contracts/problem';
import { DEFAULT_PROJECT, INSTALLATION } from '@countersign/contracts/project';
import { invalid, notFound } from '../decision';
import type { Installation } from '../installation';
import { type Holder, holderOf } from './holder';
import type { Target } from './target';

/** An operation as far as access goes. */
export type Door = Pick<Operation, 'roles' | 'scope'> & { name: string };

/** A target, with the project that it is in. It has none if it does not exist. */
export type Located = Target & { project: string | undefined };

const opens = ({ roles }: Door, held: Person['roles']): boolean => roles.some((role) => hasRole({ roles: held }, role));

function forbid({ name, roles }: Door, who: string, project = DEFAULT_PROJECT): never {
  const where = project === DEFAULT_PROJECT ? '' : ` in ${project}`;
  throw new Problem('E_FORBIDDEN', `${name} takes the role ${roles.join(' or ')}, which ${who} lacks${where}.`);
}

/** The holder's projects in which they may call the operation. It refuses whoever may call it nowhere. */
function projectsOpen(holder: Holder, door: Door): string[] {
  const open = holder.projects.filter((project) => opens(door, holder.rolesIn(project)));
  return open.length > 0 ? open : forbid(door, holder.name);
}

/** Refuses, before their input is read, whoever could not call the operation with any input. */
export function requireRole(installation: Installation, identity: Identity, door: Door): void {
  projectsOpen(holderOf(installation, identity), door);
}

/** Finds the project that a call is in, and lets the caller in there. What is in another's project does not exist. */
export function admit(installation: Installation, identity: Identity, door: Door, target?: Located): Caller {
  const holder = holderOf(installation, identity);
  const open = projectsOpen(holder, door);
  if (door.scope === 'installation') requireWholeInstallation(installation, holder, door);
  const project = projectOf(holder, door, open, target);
  const isWide = door.scope === 'installation' || door.scope === 'actors' || (door.scope === 'projects' && !target);
  const sight = isWide ? widestSight(installation, holder, open) : [project];
  return enter(holder, door, { ...identity, project, sight });
}

/** The same caller as of a later installation, in which their token may be revoked or their roles changed. */
export function readmit(installation: Installation, caller: Caller, door: Door): Caller {
  const holder = holderOf(installation, caller);
  if (door.scope === 'installation') requireWholeInstallation(installation, holder, door);
  if (caller.project === INSTALLATION) projectsOpen(holder, door);
  return enter(holder, door, caller);
}

/** For a call that is still open, and goes on reading every project that it was let into. */
export function requireStillAdmitted(installation: Installation, caller: Caller, door: Door): void {
  readmit(installation, caller, door);
  const holder = holderOf(installation, caller);
  if (holder.isEverywhere) return;
  for (const project of caller.sight === 'everything' ? installation.projects.keys() : caller.sight)
    enter(holder, door, { ...caller, project });
}

function enter(holder: Holder, door: Door, caller: Identity & Pick<Caller, 'project' | 'sight'>): Caller {
  const roles = holder.rolesIn(caller.project);
  if (caller.project !== INSTALLATION && !opens(door, roles)) forbid(door, holder.name, caller.project);
  return { ...caller, roles };
}

function projectOf(holder: Holder, { scope }: Door, open: string[], target?: Located): string {
  if (scope === 'installation' || scope === 'actors') return INSTALLATION;
  if (target?.project !== undefined && holder.projects.includes(target.project)) return target.project;
  if (target && isRefusedAtTheDoor(holder, scope, target)) notFound(`There is no ${target.kind} ${target.name}.`);
  if (open.includes(DEFAULT_PROJECT)) return DEFAULT_PROJECT;
  if (open.length > 1 && scope === 'project')
    invalid('/project', `is required, since ${holder.name} is in ${open.join(' and ')}`);
  return open[0] as string;
}

/** Any other call goes on in the caller's own project, whose rules find no such thing there and say so in their own way. */
function isRefusedAtTheDoor({ isEverywhere }: Holder, scope: Door['scope'], { kind, project }: Located): boolean {
  if (kind === 'project') return true;
  // An admin may try a repository before it is registered.
  if (scope === 'repository') return project !== undefined;
  return scope !== 'project' && !isEverywhere;
}

/** With one project, its members read the whole log, as they would without projects. */
function widestSight({ projects }: Installation, { isEverywhere }: Holder, open: string[]): Sight {
  if (isEverywhere) return 'everything';
  return projects.size === 1 ? [...open, INSTALLATION] : open;
}

function requireWholeInstallation({ projects }: Installation, holder: Holder, door: Door): void {
  if (holder.isEverywhere || (projects.size === 1 && !door.roles.includes('admin'))) return;
  throw new Problem(
    'E_FORBIDDEN',
    `${door.name} is about the whole installation, and ${holder.name} is no admin of that.`,
  );
}
