import type { KeyObject } from 'node:crypto';
import type { Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { type Credential, isJwt, tokenDigest, tokenId } from '@countersign/contracts/token';
import { unknownToken } from '@countersign/domain/access/credentials';
import { isSignedBy, KEY_HEADER, publicKeyFrom, SIGNATURE_HEADER } from '@countersign/messaging/signing';
import type { Msg } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { TokenUses } from '../operations/tokens/token-uses';
import { Admissions } from './admissions';
import { Issuers } from './issuers/issuers';
import { sessionIn, Sessions, type Standing } from './sessions';

/** Finds out who calls. Whether their token is still live is checked again against the head of the log. */
@Injectable()
export class Authenticator {
  private readonly publicKeys = new WeakMap<Credential, KeyObject>();

  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly sessions: Sessions,
    private readonly issuers: Issuers,
    private readonly admissions: Admissions,
    private readonly uses: TokenUses,
  ) {}

  bearer(authorization = ''): Promise<Identity> {
    const session = sessionIn(authorization);
    if (session) return this.standingFor(this.sessions.find(session));
    return this.token(/^bearer +(\S+) *$/i.exec(authorization)?.[1] ?? '');
  }

  link(link: string): Promise<Identity> {
    return this.standingFor(this.sessions.redeem(link));
  }

  token(token: string): Promise<Identity> {
    if (token === '') return Promise.reject(new Problem('E_UNAUTHENTICATED', 'The call has no bearer token.'));
    // The settings' admin token can have any shape.
    if (isJwt(token) && !this.replica.installation.tokens.has(tokenId(token)))
      return this.issuers.bearer(token).then((identity) => this.admissions.live(identity));
    const digest = tokenDigest(token);
    return this.holder(digest.slice(0, 16), (credential) => credential.token_digest === digest);
  }

  signature({ subject, data, headers }: Pick<Msg, 'subject' | 'data' | 'headers'>): Promise<Identity> {
    return this.holder(headers?.get(KEY_HEADER) ?? '', (credential) => {
      const key = this.publicKeys.get(credential) ?? publicKeyFrom(credential.public_key);
      this.publicKeys.set(credential, key);
      if (isSignedBy(key, subject, data, headers?.get(SIGNATURE_HEADER) ?? '')) return true;
      throw new Problem(
        'E_UNAUTHENTICATED',
        `${SIGNATURE_HEADER} is not this key’s signature of the subject and body.`,
      );
    });
  }

  private async standingFor(found: Promise<Standing>): Promise<Identity> {
    const { token_id, session } = await found;
    return this.holder(token_id, () => true, session);
  }

  private async holder(
    token_id: string,
    isProven: (credential: Credential) => boolean,
    session?: string,
  ): Promise<Identity> {
    // Another replica may have issued the token a moment ago.
    if (!this.replica.installation.tokens.has(token_id)) await this.writer.sync();
    const token = this.replica.installation.tokens.get(token_id);
    if (!token || !isProven(token)) throw unknownToken(this.replica.installation, token_id);
    this.uses.note(token_id);
    return this.admissions.live({ kind: 'token', name: token.actor, token_id, held_to: token.task_id, session });
  }
}
