// How an account at a trusted issuer becomes an actor, and keeps the roles that the issuer gives it.
import { type Actor, type Grants, hasRole, type Vouched } from '@countersign/contracts/actor';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { Slug } from '@countersign/contracts/scalars';
import { covers } from '../access/credentials';
import { type Decision, invalid } from '../decision';
import type { Installation } from '../installation';

const SUFFIX_DIGITS = 12;

/** A name can be given to someone else, so only the account says who an actor is. */
export function actorWith({ actors }: Installation, { name, account }: Vouched): Actor | undefined {
  const isTheirs = (actor?: Actor): boolean => actor?.identified?.account === account;
  return isTheirs(actors.get(name)) ? actors.get(name) : [...actors.values()].find(isTheirs);
}

/** The settings may name a project that has yet to be created. */
function inExisting({ projects: existing }: Installation, { roles, projects = {} }: Grants): Grants {
  const kept = Object.entries(projects).filter(([project]) => existing.has(project));
  return { roles, projects: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}

const hasRolesOf = (actor: Actor, granted: Grants): boolean => covers(granted, actor) && covers(actor, granted);

/**
 * An older token changes nothing, so that it cannot bring back a role that a newer one has taken away.
 * For that, a newer one is recorded once even if it changes no role.
 */
export function isNews(installation: Installation, actor: Actor, { grants, issued_at }: Vouched): boolean {
  const newest = actor.identified?.issued_at ?? '';
  return issued_at === newest ? !hasRolesOf(actor, inExisting(installation, grants)) : issued_at > newest;
}

export const withoutRole = ({ issuer }: Vouched, name: string): Problem =>
  new Problem('E_FORBIDDEN', `${name} has no role here: no grant of the issuer ${issuer} fits. Ask an admin.`);

export const hasNoRole = ({ roles, projects }: Grants): boolean => roles.length === 0 && !projects;

function freeName({ actors }: Installation, { name, account }: Vouched): string {
  const start = name.slice(0, limits.nameLength - SUFFIX_DIGITS - 1).replace(/\p{Cs}$/u, '');
  const suffixed = `${start}-${account.slice(0, SUFFIX_DIGITS)}`;
  const free = [name, suffixed].find((each) => each.length <= limits.nameLength && !actors.has(each));
  if (free === undefined) throw new Problem('E_FORBIDDEN', `The names ${name} and ${suffixed} are other actors’.`);
  return free;
}

export function identifyActor(decision: Decision, vouched: Vouched): Actor {
  const { installation } = decision;
  const known = actorWith(installation, vouched);
  if (known && !isNews(installation, known, vouched)) return known;
  const granted = inExisting(installation, vouched.grants);
  // Otherwise anyone whom the issuer knows could add to the log.
  if (!known && hasNoRole(granted)) throw withoutRole(vouched, vouched.name);
  const { token_ids, identified, disabled, ...saved } = known ?? ({ name: freeName(installation, vouched) } as Actor);
  const { issuer, account, issued_at } = vouched;
  if (!known || !hasRolesOf(known, granted)) decision.emit('actor.saved', undefined, { ...saved, ...granted });
  decision.emit('actor.identified', undefined, { name: saved.name, issuer, account, issued_at });
  return decision.installation.actors.get(saved.name) as Actor;
}

/** Whoever holds such a name is taken for that account. The issuer may be added later, so any that could be one counts. */
export function refuseIssuersName({ caller }: Decision, name: string): void {
  const [start, ...rest] = name.split('/');
  if (rest.length === 0 || !Slug.safeParse(start).success || hasRole(caller, 'admin')) return;
  throw new Problem(
    'E_FORBIDDEN',
    `${name} reads as an account at an issuer ${start}, so only an admin of the whole installation can create it. Leave out the slash.`,
  );
}

/** The issuer's next token would undo the change. */
export function refuseToOverruleIssuer({ name, identified }: Actor, change: Partial<Grants>): void {
  const field = (['roles', 'projects'] as const).find((each) => change[each] !== undefined);
  if (identified && field) invalid(`/${field}`, `${name} has its roles from the issuer ${identified.issuer}`);
}
