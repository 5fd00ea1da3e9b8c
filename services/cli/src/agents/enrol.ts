import { userInfo } from 'node:os';
import type { Client } from '@countersign/client/client';
import type { Role } from '@countersign/contracts/actor';
import { DEFAULT_PROJECT, unlessDefault } from '@countersign/contracts/default-project';
import type { Input } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Member, rolesIn } from '@countersign/domain/access/membership';
import { type Target, withClient } from '../connection';
import { UsageError } from '../errors';
import type { Identity } from './project';

type Admin = Target & {
  client: Client;
  name: string;
  project: string;
  /** Its person is to be an admin of the whole installation. */
  isPlain: boolean;
};

const onlyIn = (project: string, ...roles: Role[]): Member => ({ roles: [], projects: { [project]: roles } });

/** The admin that a new server starts with, who stands for no one in particular. */
const FIRST_ADMIN = 'admin';

export const asName = (text: string): string =>
  text
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-')
    .replace(/^[^\p{L}\p{N}]+/u, '')
    .slice(0, 60);

async function isLive(url: string, { token }: Identity): Promise<boolean> {
  try {
    await withClient((client) => client.call('whoami', {}), { url, token });
    return true;
  } catch (error) {
    if (error instanceof Problem && error.code === 'E_UNAUTHENTICATED') return false;
    throw error;
  }
}

/** An actor who exists already gets a new token, provided that it is no more and no less an admin than was meant. */
async function enrol(
  { client, url, project }: Admin,
  saved: Identity | undefined,
  actor: Input<'create_actor'> & Member,
): Promise<Identity> {
  const { name } = actor;
  if (saved?.name === name && (await isLive(url, saved))) return saved;
  const existing = (await client.call('list_actors', {})).actors.find((other) => other.name === name);
  const isAdmin = (member: Member): boolean => rolesIn(member, project).includes('admin');
  if (existing && isAdmin(existing) !== isAdmin(actor))
    throw new UsageError(`There is an actor ${name} already, with other roles. Give another name with --person.`);
  if (existing?.identified)
    throw new UsageError(
      `${name} signs in for hours, and hooks need a token that lasts. Name a local actor with --person.`,
    );
  const { token } = await (existing ? client.call('issue_token', { name }) : client.call('create_actor', actor));
  if (!token) throw new UsageError(`The answer with ${name}’s token was lost. Run this again.`);
  return { name, token };
}

export function enrolPerson(admin: Admin, saved: Identity | undefined, chosen?: string): Promise<Identity> {
  const own = admin.name === FIRST_ADMIN ? undefined : admin.name;
  const name = chosen ?? saved?.name ?? own ?? asName(process.env.USER || userInfo().username);
  const member: Member = admin.isPlain ? { roles: ['admin'] } : onlyIn(admin.project, 'admin');
  return enrol(admin, saved, { name, ...member }).catch((error: unknown) => {
    // A project's admin who is in another project too cannot issue tokens, not even their own.
    if (name !== admin.name || !(error instanceof Problem && error.code === 'E_FORBIDDEN')) throw error;
    return { name, token: admin.token, given: true };
  });
}

/**
 * It may create tasks too. It is a maker of whatever it works on, so that gives it no say over its own. Each project has
 * an agent of its own, whose token opens no other.
 */
export function enrolAgent(
  admin: Admin,
  saved: Identity | undefined,
  agent: string,
  person: string,
): Promise<Identity> {
  const roles: Role[] = ['worker', 'assigner'];
  const name = [`${agent}@${person}`, unlessDefault(admin.project)].filter(Boolean).join('.');
  const member = admin.project === DEFAULT_PROJECT ? { roles } : onlyIn(admin.project, ...roles);
  return enrol(admin, saved, { name, ...member, manager: person });
}
