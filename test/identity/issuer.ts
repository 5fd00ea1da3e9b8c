import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';

export const CLIENT = { client_id: 'inspector', client_secret: 'the-secret-of-this-test' };
export const AUDIENCE = 'https://countersign.test';

export async function newKey() {
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  return { privateKey, jwk: { ...(await exportJWK(privateKey)), kid: randomUUID() } };
}

/** The provider's own page for this loads a font from the internet. */
const LOGIN_PAGE = '<form method="post"><input name="login" aria-label="Login"><button>Enter</button></form>';

/** A real issuer on loopback. It keeps groups and addresses out of its ID tokens, as the standard has it. */
export async function startIssuer() {
  const groups = new Map<string, string[]>();
  let keys = [await newKey()];
  let redirect_uris = ['http://127.0.0.1/'];
  let listener: RequestListener;
  const server = createServer((request, response) => listener(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;

  function configure() {
    const provider = new Provider(url, {
      jwks: { keys: keys.map(({ jwk }) => jwk) },
      cookies: { keys: ['of-this-test'] },
      clients: [{ ...CLIENT, redirect_uris, grant_types: ['authorization_code', 'client_credentials'] }],
      claims: { email: ['email', 'email_verified'], profile: ['groups'] },
      ttl: { AccessToken: 600, ClientCredentials: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      pkce: { required: () => true },
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_, audience) => ({ scope: '', audience, accessTokenFormat: 'jwt' }),
        },
      },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: `${sub}@acme.test`, email_verified: true, groups: groups.get(sub) }),
      }),
      renderError: (context, { error }) => void (context.body = error),
    });
    const serve = provider.callback();
    listener = async (request, response) => {
      if (!request.url!.startsWith('/interaction/')) return serve(request, response);
      if (request.method === 'GET') return void response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
      const accountId = new URLSearchParams(await text(request)).get('login');
      if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope('openid email profile');
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    };
  }
  configure();

  return {
    url,
    groups,
    allowRedirect(uri: string) {
      redirect_uris = [uri];
      configure();
    },
    async rotateKey() {
      keys = [await newKey(), ...keys];
      configure();
    },
    /** A token by the client credentials grant. */
    async grant(resource = AUDIENCE): Promise<string> {
      const body = new URLSearchParams({ grant_type: 'client_credentials', resource });
      const headers = { authorization: `Basic ${btoa(`${CLIENT.client_id}:${CLIENT.client_secret}`)}` };
      return (await (await fetch(`${url}/token`, { method: 'POST', body, headers })).json()).access_token;
    },
    /** A token with the claims of a cluster or a CI service, under the issuer's key unless another is given. */
    sign(claims: object, key = keys[0]!.privateKey): Promise<string> {
      const iat = Math.floor(Date.now() / 1000);
      return new SignJWT({ iss: url, aud: AUDIENCE, iat, exp: iat + 600, ...claims })
        .setProtectedHeader({ alg: 'RS256', kid: keys[0]!.jwk.kid })
        .sign(key);
    },
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
    resume: () => once(server.listen(port, '127.0.0.1'), 'listening'),
  };
}

/** Does what a browser and its person would, up to the first address for which `stopAt` holds, which it answers with. */
export async function visit(start: string, login: string, stopAt: (address: URL) => boolean): Promise<URL> {
  const cookies = new Map<string, string>();
  let address = new URL(start);
  while (!stopAt(address)) {
    const form = address.pathname.startsWith('/interaction/') && { method: 'POST', body: `login=${login}` };
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(address, { ...form, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0]!, cookie.split(';')[0]!);
    const next = response.headers.get('location');
    if (!next) throw new Error(`${address.pathname} answered ${response.status}: ${await response.text()}`);
    address = new URL(next, address);
  }
  return address;
}
