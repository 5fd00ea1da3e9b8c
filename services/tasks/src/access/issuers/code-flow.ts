// The authorization code flow. Whoever signs in holds the attempt, so any replica can finish what another began.
import { hash } from 'node:crypto';
import { Problem } from '@countersign/contracts/problem';
import type { SignInAttempt, StartedSignIn } from '@countersign/contracts/sign-in';
import * as openid from 'openid-client';
import { causeOf, type Issuer, TIMEOUT_SECONDS, type Verified } from './issuer';
import { lacksAClaim } from './read-claims';

/** The state and the nonce are seen on the way, and only the verifier that they come from finishes the sign-in. */
const derived = (purpose: string, { verifier }: SignInAttempt): string =>
  hash('sha256', `${purpose}\n${verifier}`, 'base64url');

const stateOf = (attempt: SignInAttempt): string => `${derived('state', attempt)}.${attempt.port ?? ''}`;

/** The port on which a command line waits for the issuer's answer. The inspector's page has none. */
export function portIn(state: string): number | undefined {
  const port = Number(/\.(\d{4,5})$/.exec(state)?.[1]);
  return port < 65_536 ? port : undefined;
}

async function configurationOf(issuer: Issuer): Promise<openid.Configuration> {
  const { client_id = '', client_secret } = issuer.settings;
  const metadata = await issuer.metadata();
  const takesPost = metadata.token_endpoint_auth_methods_supported?.includes('client_secret_post');
  const withSecret = takesPost ? openid.ClientSecretPost : openid.ClientSecretBasic;
  const authentication = client_secret === undefined ? openid.None() : withSecret(client_secret);
  const configuration = new openid.Configuration(metadata, client_id, undefined, authentication);
  configuration.timeout = TIMEOUT_SECONDS;
  if (issuer.isPlainHttp) openid.allowInsecureRequests(configuration);
  return configuration;
}

export async function startSignIn(issuer: Issuer, redirect_uri: string, port?: number): Promise<StartedSignIn> {
  const attempt = { issuer: issuer.settings.name, verifier: openid.randomPKCECodeVerifier(), port };
  const state = stateOf(attempt);
  const { href } = openid.buildAuthorizationUrl(await configurationOf(issuer), {
    redirect_uri,
    scope: issuer.settings.scope,
    state,
    nonce: derived('nonce', attempt),
    code_challenge: await openid.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  });
  return { url: href, state, attempt };
}

function problemOf(issuer: Issuer, error: Error & { code?: string; status?: number }): Problem {
  if (error instanceof Problem) return error;
  const isDown =
    error instanceof TypeError ||
    (error.status ?? 0) >= 500 ||
    /TIMEOUT|ABORT|NOT_CONFORM|NOT_JSON/.test(error.code ?? '');
  if (isDown) return issuer.unavailable(error);
  const isSaid = error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError;
  const why = isSaid ? [error.error, error.error_description].filter(Boolean).join(': ') : causeOf(error);
  return new Problem('E_UNAUTHENTICATED', `The sign-in with ${issuer.settings.name} failed (${why.slice(0, 300)}).`);
}

/** `callback` is the redirect URI with the issuer's answer as its query. */
export async function finishSignIn(issuer: Issuer, attempt: SignInAttempt, callback: URL): Promise<Verified> {
  try {
    const configuration = await configurationOf(issuer);
    const { id_token = '', access_token } = await openid.authorizationCodeGrant(configuration, callback, {
      pkceCodeVerifier: attempt.verifier,
      expectedState: stateOf(attempt),
      expectedNonce: derived('nonce', attempt),
    });
    const claims = await issuer.verify(id_token, [issuer.settings.client_id ?? '']);
    // Many issuers leave groups and addresses out of the ID token.
    if (!lacksAClaim(issuer.settings, claims) || !configuration.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await openid.fetchUserInfo(configuration, access_token, claims.sub ?? '')), ...claims };
  } catch (error) {
    throw problemOf(issuer, error as Error);
  }
}
