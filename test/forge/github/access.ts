import { generateKeyPairSync, randomBytes, verify } from 'node:crypto';
import type { Json } from './description';
import { Refusal } from './routes';

export interface Grant {
  /** By name, without the owner. Absent for all of the installation's. */
  repositories?: string[];
  permissions: Record<string, string>;
  expires: number;
}

const HOUR_MS = 3_600_000;

const allows = (held: Record<string, string>, name: string, level: string): boolean =>
  held[name] === 'write' || held[name] === level;

/** The App's key, and the tokens that were issued for it. */
export class Access {
  readonly appId = 4711;
  readonly tokens = new Map<string, Grant>();
  /** Those that docs/forge.md asks for, but for the one that only brings webhooks. */
  permissions: Record<string, string> = { checks: 'write', contents: 'read', metadata: 'read', pull_requests: 'read' };
  private readonly keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
  /** In the form in which GitHub hands it out. */
  readonly privateKey = this.keys.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();

  constructor(private readonly now: () => number) {}

  checkJwt(authorization = ''): void {
    const [, head = '', claims = '', signature = ''] = /^bearer (.+)\.(.+)\.(.+)$/i.exec(authorization) ?? [];
    const decode = (part: string): Buffer => Buffer.from(part, 'base64url');
    if (!verify('sha256', Buffer.from(`${head}.${claims}`), this.keys.publicKey, decode(signature)))
      throw new Refusal(401, 'A JSON web token could not be decoded');
    const { alg, iss, iat, exp }: Json = { ...JSON.parse(String(decode(head))), ...JSON.parse(String(decode(claims))) };
    const now = this.now() / 1000;
    if (alg !== 'RS256' || Number(iss) !== this.appId) throw new Refusal(401, 'Integration not found');
    if (!(iat <= now))
      throw new Refusal(
        401,
        "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
      );
    if (!(exp > now))
      throw new Refusal(
        401,
        "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
      );
    if (exp > now + 600) throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future");
  }

  issue({ repositories, permissions = this.permissions }: Partial<Grant>): Json {
    if (!Object.entries(permissions).every(([name, level]) => allows(this.permissions, name, level)))
      throw new Refusal(422, 'The permissions requested are not granted to this installation.');
    const token = `ghs_${randomBytes(18).toString('hex')}`;
    const grant = { repositories, permissions: { metadata: 'read', ...permissions }, expires: this.now() + HOUR_MS };
    this.tokens.set(token, grant);
    return { token, expires_at: new Date(grant.expires).toISOString(), permissions: grant.permissions };
  }

  revokeAll(): void {
    for (const grant of this.tokens.values()) grant.expires = 0;
  }

  /** `permission` is such as `checks=write`. */
  checkToken(token: string | undefined, path: string, permission: string): void {
    const grant = this.tokens.get(token ?? '');
    if (!grant || grant.expires <= this.now()) throw new Refusal(401, 'Bad credentials');
    if (grant.repositories?.includes(path.split('/')[1]!) === false) throw new Refusal(404, 'Not Found');
    const [name = '', level = ''] = permission.split('=');
    if (!allows(grant.permissions, name, level))
      throw new Refusal(403, 'Resource not accessible by integration', { 'x-accepted-github-permissions': permission });
  }
}
