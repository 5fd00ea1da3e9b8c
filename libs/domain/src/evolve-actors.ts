import type { Actor } from '@countersign/contracts/actor';
import type { DomainEvent, EventData, EventType } from '@countersign/contracts/event';

export type Token = EventData<'token.issued'> & {
  issued_at: string;
  issued_by: string;
  /** Once it has been rotated. */
  replaced?: { by: string; until: string };
};

export interface Actors {
  actors: Map<string, Actor>;
  /** Those that have not been revoked. One whose time is over stays until its actor gets the next. */
  tokens: Map<string, Token>;
  /** What became of the latest that are gone, for whoever still presents one. */
  endedTokens: Map<string, string>;
}

export const actorEventTypes: EventType[] = [
  'actor.saved',
  'actor.identified',
  'actor.disabled',
  'actor.enabled',
  'token.issued',
  'token.revoked',
];

const ENDED_TOKENS = 1000;

/** `now` is read only for a token that ends, since this is asked for every call. */
export function whyOver(
  { expires_at, replaced }: Pick<Token, 'expires_at' | 'replaced'>,
  now: string | number,
): string | undefined {
  if (replaced && new Date(replaced.until) <= new Date(now)) return `was replaced by the token ${replaced.by}`;
  return expires_at && new Date(expires_at) <= new Date(now) ? `expired at ${expires_at}` : undefined;
}

function change({ actors }: Actors, name: string, changed: (actor: Actor) => Actor): void {
  const actor = actors.get(name);
  if (actor) actors.set(name, changed(actor));
}

function end(state: Actors, token_id: string, why: string): void {
  const { tokens, endedTokens } = state;
  change(state, tokens.get(token_id)?.actor ?? '', (actor) => ({
    ...actor,
    token_ids: actor.token_ids.filter((id) => id !== token_id),
  }));
  tokens.delete(token_id);
  endedTokens.set(token_id, why);
  if (endedTokens.size > ENDED_TOKENS) endedTokens.delete(endedTokens.keys().next().value as string);
}

function issue(state: Actors, token: Token): void {
  const { actors, tokens } = state;
  const { token_id, replaces } = token;
  const old = replaces && tokens.get(replaces.token_id);
  if (old) tokens.set(old.token_id, { ...old, replaced: { by: token_id, until: replaces.until } });
  // A fleet takes a token for each task or hour, and all that are kept are copied with every change.
  for (const id of actors.get(token.actor)?.token_ids ?? []) {
    const why = whyOver(tokens.get(id) as Token, token.issued_at);
    if (why) end(state, id, why);
  }
  tokens.set(token_id, token);
  change(state, token.actor, (actor) => ({ ...actor, token_ids: [...actor.token_ids, token_id] }));
}

/** It changes the maps of `state`, which must be copies. */
export function evolveActors(state: Actors, { type, data, time, actor: by }: DomainEvent): void {
  if (type === 'actor.saved') {
    const { token_ids = [], identified, disabled } = state.actors.get(data.name) ?? {};
    state.actors.set(data.name, {
      ...data,
      token_ids,
      ...(identified && { identified }),
      ...(disabled && { disabled }),
    });
  }
  if (type === 'actor.identified') {
    const { name, ...identified } = data;
    change(state, name, (actor) => ({ ...actor, identified }));
  }
  if (type === 'actor.disabled') change(state, data.name, (actor) => ({ ...actor, disabled: true }));
  if (type === 'actor.enabled') change(state, data.name, ({ disabled, ...actor }) => actor);
  if (type === 'token.issued') issue(state, { ...data, issued_at: time, issued_by: by });
  if (type === 'token.revoked') end(state, data.token_id, 'was revoked');
}
