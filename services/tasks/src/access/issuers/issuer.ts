import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@countersign/contracts/problem';
import { log } from '@countersign/runtime/log';
import { createRemoteJWKSet, errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { allowInsecureRequests, discovery, type ServerMetadata } from 'openid-client';
import { isSafeToFetch, type IssuerSettings } from './issuer-settings';

export const TIMEOUT_SECONDS = 5;
const CLOCK_SKEW_SECONDS = 60;
/** However many tokens name a key that is not known, the issuer is asked for its keys at most this often. */
const COOLDOWN_MS = 1000;
/** A key that the issuer has withdrawn is trusted for at most this long. */
const KEYS_KEPT_MS = 600_000;
const ALGORITHMS = [
  ...['RS', 'PS', 'ES'].flatMap((kind) => [256, 384, 512].map((bits) => kind + bits)),
  'EdDSA',
  'Ed25519',
];

export type Verified = JWTPayload & { iat: number; exp: number };

/** The innermost message says most, as "connect ECONNREFUSED" does below "fetch failed". */
export const causeOf = (error: Error): string =>
  (error.cause instanceof Error && causeOf(error.cause)) || error.message;

const timeOf = (seconds: unknown): string => new Date(Number(seconds) * 1000).toJSON();

function whyRefused(error: errors.JOSEError, audience: string[]): string {
  if (error instanceof errors.JWTExpired && error.claim === 'exp') return `expired at ${timeOf(error.payload.exp)}`;
  if (error instanceof errors.JWTClaimValidationFailed) {
    const { claim, reason, payload } = error;
    if (reason !== 'check_failed') return `has no valid claim ${claim}`;
    if (claim === 'aud')
      return `is for the audience ${String(payload.aud).slice(0, 200)}, and this server takes ${audience.join(' or ')}`;
    return `is not valid before ${timeOf(payload[claim])}. Check the clocks`;
  }
  if (error instanceof errors.JWKSMultipleMatchingKeys) return 'does not say which of the issuer’s keys signed it';
  return 'does not bear a signature by any of that issuer’s keys';
}

/** One trusted issuer. Nothing is asked of it until a token names it, so one that is down keeps no service from starting. */
export class Issuer {
  private discovered?: Promise<ServerMetadata>;
  private keys?: ReturnType<typeof createRemoteJWKSet>;

  constructor(readonly settings: IssuerSettings) {}

  /** The settings allow plain HTTP only on this machine. */
  get isPlainHttp(): boolean {
    return new URL(this.settings.url).protocol === 'http:';
  }

  metadata(): Promise<ServerMetadata> {
    const options = { timeout: TIMEOUT_SECONDS, execute: this.isPlainHttp ? [allowInsecureRequests] : [] };
    return (this.discovered ??= discovery(
      new URL(this.settings.url),
      'countersign',
      undefined,
      undefined,
      options,
    ).then(
      (found) => found.serverMetadata(),
      (error: Error) => {
        this.discovered = undefined;
        throw this.unavailable(error);
      },
    ));
  }

  async verify(jwt: string, audience: string[]): Promise<Verified> {
    try {
      const { payload } = await jwtVerify<Verified>(jwt, this.keyFor, {
        audience,
        algorithms: ALGORITHMS,
        requiredClaims: ['exp', 'iat'],
        clockTolerance: CLOCK_SKEW_SECONDS,
      });
      // The tolerance is for a token that is used the moment that it is made, and prolongs none.
      if (payload.exp <= Date.now() / 1000) throw new errors.JWTExpired('', payload, 'exp', 'check_failed');
      // A token from the future would outrank every later one, and so keep roles that were taken away.
      if (payload.iat > Date.now() / 1000 + CLOCK_SKEW_SECONDS)
        throw new errors.JWTClaimValidationFailed('', payload, 'iat', 'check_failed');
      return payload;
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error;
      throw new Problem('E_UNAUTHENTICATED', `The token of ${this.settings.name} ${whyRefused(error, audience)}.`);
    }
  }

  /** Nothing is known against the caller's token, so the call is worth repeating. */
  unavailable(error: Error): Problem {
    const { name } = this.settings;
    log.warn({ issuer: name, cause: causeOf(error) }, 'an issuer cannot be asked');
    return new Problem('E_UNAVAILABLE', `The issuer ${name} cannot be asked for now: ${causeOf(error)}.`, {
      retry_after: 1,
    });
  }

  private readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      const keys = await this.keySet();
      const wasCoolingDown = keys.coolingDown;
      return await keys(header, token).catch(async (error: unknown) => {
        if (!(error instanceof errors.JWKSNoMatchingKey && wasCoolingDown)) throw error;
        // The issuer may have turned to a new key since it was asked a moment ago.
        await sleep(COOLDOWN_MS + 10);
        return keys(header, token);
      });
    } catch (error) {
      const kinds = [Problem, errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys];
      throw kinds.some((kind) => error instanceof kind) ? error : this.unavailable(error as Error);
    }
  };

  private async keySet(): Promise<ReturnType<typeof createRemoteJWKSet>> {
    if (this.keys) return this.keys;
    const address = this.settings.jwks_uri ?? (await this.metadata()).jwks_uri ?? '';
    if (!URL.canParse(address) || !isSafeToFetch(new URL(address))) throw new Error('it names no https jwks_uri');
    return (this.keys ??= createRemoteJWKSet(new URL(address), {
      timeoutDuration: TIMEOUT_SECONDS * 1000,
      cooldownDuration: COOLDOWN_MS,
      cacheMaxAge: KEYS_KEPT_MS,
    }));
  }
}
