import type { ActorIdentity, Vouched } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { actorWith, hasNoRole, isNews, withoutRole } from '@countersign/domain/rules/identify';
import { textOrFile } from '@countersign/runtime/json-setting';
import { Injectable } from '@nestjs/common';
import { decodeJwt } from 'jose';
import { Replica } from '../../log/replica';
import { BY_SETTINGS } from '../../log/submission';
import { Writer } from '../../log/writer';
import { Issuer, type Verified } from './issuer';
import { ISSUERS, parseIssuers, withoutLastSlash } from './issuer-settings';
import { readClaims, readShutOut } from './read-claims';

const WORKLOAD_TOKEN_SECONDS = 3600;
const LAST_TIME_MS = Date.UTC(2999, 0);

const refusal = (detail: string): Problem => new Problem('E_UNAUTHENTICATED', detail);

function issuerNamedIn(jwt: string): string {
  try {
    const { iss } = decodeJwt(jwt);
    if (typeof iss === 'string') return withoutLastSlash(iss);
  } catch {
    // The refusal below covers it.
  }
  throw refusal('The token looks like a JWT, and is malformed or names no issuer.');
}

/** The trusted issuers. Their word makes an account an actor, and gives it its roles. */
@Injectable()
export class Issuers {
  readonly all = parseIssuers(textOrFile(ISSUERS) ?? '[]').map((settings) => new Issuer(settings));

  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  /** What a token names chooses among the settings' issuers, and is never fetched itself. */
  async bearer(jwt: string): Promise<ActorIdentity> {
    const named = issuerNamedIn(jwt);
    const issuer = this.all.find(({ settings }) => withoutLastSlash(settings.url) === named);
    if (!issuer) throw refusal(`The token’s issuer, ${named.slice(0, 200)}, is not trusted here.`);
    const { name, audience } = issuer.settings;
    if (!audience) throw refusal(`The issuer ${name} only signs people in, since its settings have no audience.`);
    return this.identify(issuer, await issuer.verify(jwt, audience), WORKLOAD_TOKEN_SECONDS);
  }

  /** Only the first use of an account's newest token, or a change of its roles, costs a write. */
  async identify({ settings }: Issuer, claims: Verified, usualTokenSeconds: number): Promise<ActorIdentity> {
    const shutOut = readShutOut(settings, claims);
    if (shutOut) await this.takeRoles(shutOut);
    const vouched = readClaims(settings, claims);
    const { installation } = this.replica;
    let actor = actorWith(installation, vouched);
    if (!actor || isNews(installation, actor, vouched) || hasNoRole(actor))
      actor = await this.writer.submit('identify_actor', vouched, { caller: BY_SETTINGS });
    if (hasNoRole(actor)) throw withoutRole(vouched, actor.name);
    return {
      kind: 'issuer',
      name: actor.name,
      grants: vouched.grants,
      expires_at: new Date(Math.min(claims.exp * 1000, LAST_TIME_MS)).toISOString(),
      token_seconds: settings.token_lifetime ?? usualTokenSeconds,
    };
  }

  private async takeRoles(vouched: Vouched): Promise<void> {
    // Another replica may have made the account an actor a moment ago.
    await this.writer.sync();
    const { installation } = this.replica;
    const actor = actorWith(installation, vouched);
    if (actor && isNews(installation, actor, vouched))
      await this.writer.submit('identify_actor', vouched, { caller: BY_SETTINGS });
  }
}
