import type { KeyObject } from 'node:crypto';
import type { Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { type Credential, tokenDigest } from '@countersign/contracts/token';
import { unauthenticated } from '@countersign/domain/access/holder';
import { isSignedBy, KEY_HEADER, publicKeyFrom, SIGNATURE_HEADER } from '@countersign/messaging/signing';
import type { Msg } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { sessionIn, Sessions } from './sessions';

/** Finds out who calls. Whether their token is still live is checked again against the head of the log. */
@Injectable()
export class Authenticator {
  private readonly publicKeys = new WeakMap<Credential, KeyObject>();

  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly sessions: Sessions,
  ) {}

  bearer(authorization = ''): Promise<Identity> {
    const session = sessionIn(authorization);
    return session
      ? this.sessions.identityOf(session)
      : this.token(/^bearer +(\S+) *$/i.exec(authorization)?.[1] ?? '');
  }

  token(token: string): Promise<Identity> {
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

  private async holder(tokenId: string, isProven: (credential: Credential) => boolean): Promise<Identity> {
    // Another replica may have issued the token a moment ago.
    if (!this.replica.installation.tokens.has(tokenId)) await this.writer.sync();
    const credential = this.replica.installation.tokens.get(tokenId);
    if (!credential || !isProven(credential)) throw unauthenticated();
    return { kind: 'token', name: credential.actor, token_id: tokenId };
  }
}
