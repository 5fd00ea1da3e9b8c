import { userInfo } from 'node:os';
import type { Client } from '@countersign/client/client';
import { type Actor, hasRole } from '@countersign/contracts/actor';
import type { Input } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Target, withClient } from '../connection';
import { UsageError } from '../errors';
import type { Identity } from './project';

type Admin = Target & { client: Client; name: string };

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
  { client, url }: Admin,
  saved: Identity | undefined,
  actor: Input<'create_actor'> & Pick<Actor, 'roles'>,
): Promise<Identity> {
  const { name } = actor;
  if (saved?.name === name && (await isLive(url, saved))) return saved;
  const existing = (await client.call('list_actors', {})).actors.find((other) => other.name === name);
  if (existing && hasRole(existing, 'admin') !== hasRole(actor, 'admin'))
    throw new UsageError(`There is an actor ${name} already, with other roles. Give another name with --person.`);
  const { token } = await (existing ? client.call('issue_token', { name }) : client.call('create_actor', actor));
  if (!token) throw new UsageError(`The answer with ${name}’s token was lost. Run this again.`);
  return { name, token };
}

export function enrolPerson(admin: Admin, saved: Identity | undefined, chosen?: string): Promise<Identity> {
  const own = admin.name === FIRST_ADMIN ? undefined : admin.name;
  const name = chosen ?? saved?.name ?? own ?? asName(process.env.USER || userInfo().username);
  return enrol(admin, saved, { name, roles: ['admin'] });
}

/** It may create tasks too. It is a maker of whatever it works on, so that gives it no say over its own. */
export const enrolAgent = (
  admin: Admin,
  saved: Identity | undefined,
  agent: string,
  person: string,
): Promise<Identity> =>
  enrol(admin, saved, { name: `${agent}@${person}`, roles: ['worker', 'assigner'], manager: person });
