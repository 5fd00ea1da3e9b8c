// What an issuer's settings make of the claims that it has signed.
import { hash } from 'node:crypto';
import type { Grants, Role, Vouched } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { type Conditions, type IssuerSettings, withoutLastSlash } from './issuer-settings';

export type Claims = Record<string, unknown>;

const PLACEHOLDER = /\{([^{}]+)\}/g;

/** A name that starts with a slash is a JSON pointer, since the names of claims hold dots and slashes themselves. */
function valuesOf(claims: Claims, name: string): string[] {
  // Some issuers let anyone type any address.
  if (/^\/?email$/.test(name) && String(claims.email_verified) === 'false') return [];
  const pointer = name.split('/').map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  const value = (name.startsWith('/') ? pointer.slice(1) : [name]).reduce<unknown>(
    (within, key) => (typeof within === 'object' && within !== null ? (within as Claims)[key] : undefined),
    claims,
  );
  return [value].flat().flatMap((each) => (/^(string|number|boolean)$/.test(typeof each) && String(each)) || []);
}

/** A star stands for any text, and all else for itself. */
export function matches(pattern: string, value: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return pattern === value;
  let from = first.length;
  for (const part of middle) {
    const at = value.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return value.startsWith(first) && value.slice(from).endsWith(last);
}

const firstUnmet = (conditions: Conditions, claims: Claims): string | undefined =>
  Object.entries(conditions).find(
    ([name, patterns]) => !valuesOf(claims, name).some((value) => patterns.some((each) => matches(each, value))),
  )?.[0];

function grantsFor({ grants }: IssuerSettings, claims: Claims): Grants {
  const met = grants.filter(({ when }) => firstUnmet(when, claims) === undefined);
  const projects = new Map<string, Role[]>();
  for (const [project, roles] of met.flatMap((grant) => Object.entries(grant.projects)))
    projects.set(project, [...new Set([...(projects.get(project) ?? []), ...roles])]);
  return { roles: [...new Set(met.flatMap(({ roles }) => roles))], projects: Object.fromEntries(projects) };
}

/** Whether the settings read a claim that is not among these. */
export function lacksAClaim({ require, grants, subject, actor }: IssuerSettings, claims: Claims): boolean {
  const conditions = [require, ...grants.map(({ when }) => when)].flatMap((each) => Object.keys(each));
  const named = [...actor.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  return [subject, ...named, ...conditions].some((name) => valuesOf(claims, name).length === 0);
}

function refuse({ name }: IssuerSettings, why: string): never {
  throw new Problem('E_UNAUTHENTICATED', `The token of ${name} ${why}.`);
}

function single(claims: Claims, name: string): string | undefined {
  const [value, ...more] = valuesOf(claims, name);
  return more.length === 0 ? value : undefined;
}

const identified = ({ name, url }: IssuerSettings, subject: string, iat: number): Omit<Vouched, 'name' | 'grants'> => ({
  issuer: name,
  account: hash('sha256', `${withoutLastSlash(url)}\n${subject}`),
  // Each newer token costs an event, and whole seconds bound how many an account can cause.
  issued_at: new Date(Math.floor(iat) * 1000).toISOString(),
});

/** A token that fails `require` still says something of its account: that it has no role. It names no new actor. */
export function readShutOut(issuer: IssuerSettings, claims: Claims & { iat: number }): Vouched | undefined {
  const subject = single(claims, issuer.subject);
  if (subject === undefined || firstUnmet(issuer.require, claims) === undefined) return undefined;
  return { ...identified(issuer, subject, claims.iat), name: '', grants: { roles: [] } };
}

export function readClaims(issuer: IssuerSettings, claims: Claims & { iat: number }): Vouched {
  const only = (name: string): string =>
    single(claims, name) ?? refuse(issuer, `has no single, verified claim ${name}`);
  const unmet = firstUnmet(issuer.require, claims);
  if (unmet !== undefined) refuse(issuer, `is not accepted here: its claim ${unmet} is missing, or not as required`);
  const name = issuer.actor.replace(PLACEHOLDER, (_, claim: string) => only(claim));
  return {
    ...identified(issuer, only(issuer.subject), claims.iat),
    name: `${issuer.name}/${name.replaceAll(':', '/').replace(/[^\p{L}\p{M}\p{N}._@/-]/gu, '-')}`,
    grants: grantsFor(issuer, claims),
  };
}
