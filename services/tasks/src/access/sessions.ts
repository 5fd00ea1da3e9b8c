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
  INSERT INTO countersign.sessions VALUES ($1, $2, $3, now() + $4::interval) RETURNING expires_at`;
const LIVE = 'FROM countersign.sessions WHERE digest = $1 AND kind = $2 AND expires_at > now()';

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

  async open(kind: Kind, identity: Identity): Promise<{ secret: string; expires_at: string }> {
    if (identity.kind !== 'token')
      throw new Problem('E_FORBIDDEN', 'A JWT opens no session. Exchange it for a token first.');
    if (identity.held_to !== undefined) throw beyondItsTask(identity.held_to, 'open a session');
    const { prefix, lifetime } = KINDS[kind];
    const secret = prefix + randomBytes(32).toString('base64url');
    const values = [tokenDigest(secret), kind, identity.token_id, lifetime];
    const [row] = await this.database.query<{ expires_at: Date }>({ text: OPEN, values });
    return { secret, expires_at: (row?.expires_at as Date).toISOString() };
  }

  /** Of several replicas that are shown the same link, only one deletes its row. */
  redeem(link: string): Promise<string> {
    return this.holder('link', link, `DELETE ${LIVE} RETURNING token_id`);
  }

  tokenOf(session: string): Promise<string> {
    return this.holder('session', session, `SELECT token_id ${LIVE}`);
  }

  async end(session: string): Promise<void> {
    await this.database.query({ text: `DELETE ${LIVE}`, values: [tokenDigest(session), 'session'] });
  }

  /** Answers with the id of the token that the secret stands for. */
  private async holder(kind: Kind, secret: string, text: string): Promise<string> {
    const [row] = await this.database.query<{ token_id: string }>({ text, values: [tokenDigest(secret), kind] });
    if (!row) throw new Problem('E_UNAUTHENTICATED', KINDS[kind].gone);
    // Another replica may have issued or revoked the token a moment ago.
    await this.writer.sync();
    const { tokens, endedTokens } = this.replica.installation;
    if (tokens.has(row.token_id)) return row.token_id;
    const why = endedTokens.get(row.token_id) ?? 'has ended';
    throw new Problem('E_UNAUTHENTICATED', `The token behind this ${kind} ${why}. Sign in again.`);
  }
}
