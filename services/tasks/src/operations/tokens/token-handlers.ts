import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Credential, credentialOf, newToken, tokenId } from '@countersign/contracts/token';
import { beyondItsTask } from '@countersign/domain/access/held-tokens';
import type { Token } from '@countersign/domain/evolve-actors';
import { type NewToken, requireSelfOrAdmin, type WithToken } from '@countersign/domain/rules/tokens';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Replica } from '../../log/replica';
import { BY_SETTINGS } from '../../log/submission';
import { Writer } from '../../log/writer';
import { Settings } from '../../settings';
import { type Call, Handles } from '../handles';
import { TokenUses } from './token-uses';

const FIRST_ADMIN = 'admin';

/** A repeat is answered with the first call's `token_id`, and this call's token is then nobody's. */
async function withNewToken(record: (credential: Credential) => Promise<WithToken>): Promise<Output<'issue_token'>> {
  const token = newToken();
  const answer = await record(credentialOf(token));
  return answer.token_id === tokenId(token) ? { ...answer, token } : answer;
}

@Injectable()
export class TokenHandlers implements OnApplicationBootstrap {
  constructor(
    private readonly writer: Writer,
    private readonly replica: Replica,
    private readonly settings: Settings,
    private readonly uses: TokenUses,
  ) {}

  /** Gives the actor `admin` the token from the settings, once: a token that was revoked since stays revoked. */
  async onApplicationBootstrap(): Promise<void> {
    const token = this.settings.env.COUNTERSIGN_ADMIN_TOKEN;
    if (token === undefined || this.replica.installation.tokens.has(tokenId(token))) return;
    const once = { caller: BY_SETTINGS, idempotency: { key: tokenId(token), fingerprint: FIRST_ADMIN } };
    await this.writer.submit('seat_admin', { name: FIRST_ADMIN, credential: credentialOf(token) }, once);
  }

  @Handles('create_actor')
  createActor(input: Parsed<'create_actor'>, call: Call): Promise<Output<'create_actor'>> {
    return withNewToken((credential) => this.writer.submit('create_actor', { ...input, credential }, call));
  }

  @Handles('issue_token')
  async issue({ task_id, ...input }: Parsed<'issue_token'>, call: Call): Promise<Output<'issue_token'>> {
    const task = await this.locate(task_id);
    return withNewToken((credential) => this.writer.submit('issue_token', { ...input, task, credential }, call));
  }

  @Handles('exchange_token')
  async exchange({ task_id, expires_in }: Parsed<'exchange_token'>, call: Call): Promise<Output<'exchange_token'>> {
    const { caller } = call;
    if (caller.kind !== 'issuer') throw new Problem('E_FORBIDDEN', 'Only the JWT of an issuer can be exchanged.');
    const terms = {
      expires_in,
      task: await this.locate(task_id),
      grants: caller.grants,
      longest: caller.token_seconds,
    };
    return withNewToken((credential) => this.writer.submit('exchange_token', { ...terms, credential }, call));
  }

  @Handles('rotate_token')
  rotate(input: Parsed<'rotate_token'>, call: Call): Promise<Output<'rotate_token'>> {
    const { caller } = call;
    if (caller.kind !== 'token' || caller.session !== undefined)
      throw new Problem('E_FORBIDDEN', 'Only a token of Countersign’s can be rotated, and not a session or a JWT.');
    const { token_id } = caller;
    return withNewToken((credential) => this.writer.submit('rotate_token', { ...input, token_id, credential }, call));
  }

  @Handles('revoke_token')
  revoke(input: Parsed<'revoke_token'>, call: Call): Promise<Output<'revoke_token'>> {
    const { caller } = call;
    if (caller.kind === 'token' && caller.held_to !== undefined && caller.token_id !== input.token_id)
      throw beyondItsTask(caller.held_to, 'revoke another');
    return this.writer.submit('revoke_token', input, call);
  }

  @Handles('list_tokens')
  async list({ name }: Parsed<'list_tokens'>, { caller }: Call): Promise<Output<'list_tokens'>> {
    const { installation } = this.replica;
    const { token_ids } = requireSelfOrAdmin({ installation, caller, identity: caller }, name);
    const uses = await this.uses.lastOf(token_ids);
    const tokens = token_ids.map((token_id) => {
      const { issued_at, issued_by, expires_at, task_id, replaced } = installation.tokens.get(token_id) as Token;
      return { token_id, issued_at, issued_by, expires_at, task_id, replaced, last_used_at: uses.get(token_id) };
    });
    return { tokens };
  }

  private async locate(id: string | undefined): Promise<NewToken['task']> {
    return id === undefined ? undefined : { id, project: (await this.replica.task(id))?.project };
  }
}
