import { randomBytes } from 'node:crypto';
import type { Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { tokenDigest } from '@countersign/contracts/token';
import { beyondItsTask } from '@countersign/domain/access/held-tokens';
import { Injectable } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { Database } from '../store/database';

const KINDS = {
  link: {
    prefix: 'csl_',
    lifetime: '15 minutes',
    gone: 'This link was used already or has expired. Ask for a new one.',
  },
  session: {
    prefix: 'css_',
    lifetime: '7 days',
    gone: 'The session has ended: it was signed out, or its seven days are over. Sign in again.',
  },
};
type Kind = keyof typeof KINDS;

const OPEN = `WITH expired AS (DELETE FROM countersign.sessions WHERE expires_at < now())
  INSERT INTO countersign.sessions (digest, kind, token_id, expires_at, parent)
  SELECT $1, $2, $3, least(now() + $4::interval, min(expires_at)), $5::text
  FROM countersign.sessions WHERE digest = $5 AND expires_at > now() HAVING $5 IS NULL OR count(*) = 1
  RETURNING expires_at`;
const LIVE = 'FROM countersign.sessions WHERE digest = $1 AND kind = $2 AND expires_at > now()';

/** What a secret stands for: a token, and the digest of the session with which it ends, if any. */
export interface Standing {
  token_id: string;
  session?: string;
}

/** The session's secret, when that is what an Authorization header holds. */
export const sessionIn = (authorization = ''): string | undefined => /^Bearer (css_\S+)$/.exec(authorization)?.[1];

/** Secrets that stand for a token for a while: one-time links, and the sessions of browsers. */
@Injectable()
export class Sessions {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  /** What a session opens ends with it, or a session could renew itself for good through links. */
  async open(kind: Kind, identity: Identity): Promise<{ secret: string; expires_at: string }> {
    if (identity.kind !== 'token')
      throw new Problem('E_FORBIDDEN', 'A JWT opens no session. Exchange it for a token first.');
    if (identity.held_to !== undefined) throw beyondItsTask(identity.held_to, 'open a session');
    const { prefix, lifetime } = KINDS[kind];
    const secret = prefix + randomBytes(32).toString('base64url');
    const values = [tokenDigest(secret), kind, identity.token_id, lifetime, identity.session ?? null];
    const [row] = await this.database.query<{ expires_at: Date }>({ text: OPEN, values });
    if (!row) throw new Problem('E_UNAUTHENTICATED', KINDS.session.gone);
    return { secret, expires_at: row.expires_at.toISOString() };
  }

  /** Of several replicas that are shown the same link, only one deletes its row. */
  redeem(link: string): Promise<Standing> {
    return this.holder('link', link, `DELETE ${LIVE} RETURNING token_id, parent AS session`);
  }

  find(session: string): Promise<Standing> {
    return this.holder('session', session, `SELECT token_id, digest AS session ${LIVE}`);
  }

  async end(session: string): Promise<void> {
    await this.database.query({ text: `DELETE ${LIVE}`, values: [tokenDigest(session), 'session'] });
  }

  private async holder(kind: Kind, secret: string, text: string): Promise<Standing> {
    const [row] = await this.database.query<{ token_id: string; session: string | null }>({
      text,
      values: [tokenDigest(secret), kind],
    });
    if (!row) throw new Problem('E_UNAUTHENTICATED', KINDS[kind].gone);
    // Another replica may have issued or revoked the token a moment ago.
    await this.writer.sync();
    const { tokens, endedTokens } = this.replica.installation;
    if (tokens.has(row.token_id)) return { token_id: row.token_id, session: row.session ?? undefined };
    const why = endedTokens.get(row.token_id) ?? 'has ended';
    throw new Problem('E_UNAUTHENTICATED', `The token behind this ${kind} ${why}. Sign in again.`);
  }
}
