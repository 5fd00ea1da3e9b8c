import type { Actor } from '@countersign/contracts/actor';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import type { Repository } from '@countersign/contracts/repository';
import { credentialOf, newToken, tokenId } from '@countersign/contracts/token';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Handles } from '../handles';
import { Replica } from '../../log/replica';
import type { Call } from '../../log/submission';
import { Writer } from '../../log/writer';
import { Settings } from '../../settings';
import { Artifacts } from '../../store/artifacts';
import { checkRepository } from './check-repository';
import { ScriptChecker } from '../tasks/script-checker';

const FIRST_ADMIN = 'admin';

/** A repeat is answered with the first call's `token_id`, and this call's token is then nobody's. */
const withToken = <Answer extends { token_id: string }>(answer: Answer, token: string): Answer & { token?: string } =>
  answer.token_id === tokenId(token) ? { ...answer, token } : answer;

@Injectable()
export class RegistryHandlers implements OnApplicationBootstrap {
  constructor(
    private readonly writer: Writer,
    private readonly replica: Replica,
    private readonly artifacts: Artifacts,
    private readonly settings: Settings,
    private readonly scripts: ScriptChecker,
  ) {}

  /** Gives the actor `admin` the token from the settings, once: a token that was revoked since stays revoked. */
  async onApplicationBootstrap(): Promise<void> {
    const token = this.settings.env.COUNTERSIGN_ADMIN_TOKEN;
    if (token === undefined || this.replica.registry.tokens.has(tokenId(token))) return;
    const input = { name: FIRST_ADMIN, credential: credentialOf(token) };
    const call: Call = {
      caller: { name: 'service:tasks', roles: ['admin'] },
      idempotency: { key: tokenId(token), fingerprint: FIRST_ADMIN },
    };
    if (this.replica.registry.actors.has(FIRST_ADMIN)) await this.writer.submit('issue_token', input, call);
    else await this.writer.submit('create_actor', { ...input, roles: ['admin'] }, call);
  }

  @Handles('create_actor')
  async createActor(input: Parsed<'create_actor'>, call: Call): Promise<Output<'create_actor'>> {
    const token = newToken();
    return withToken(
      await this.writer.submit('create_actor', { ...input, credential: credentialOf(token) }, call),
      token,
    );
  }

  @Handles('issue_token')
  async issueToken({ name }: Parsed<'issue_token'>, call: Call): Promise<Output<'issue_token'>> {
    const token = newToken();
    return withToken(await this.writer.submit('issue_token', { name, credential: credentialOf(token) }, call), token);
  }

  @Handles('register_repository')
  register(input: Parsed<'register_repository'>, call: Call): Promise<Repository> {
    return this.saveRepository('register_repository', input, call);
  }

  @Handles('update_repository')
  update(input: Parsed<'update_repository'>, call: Call): Promise<Repository> {
    return this.saveRepository('update_repository', input, call);
  }

  @Handles('set_floor')
  async setFloor(input: Parsed<'set_floor'>, call: Call): Promise<Repository> {
    const { apart, required_steps } = await checkRepository(input, this.scripts);
    await this.artifacts.save(apart);
    return this.writer.submit('set_floor', { ...input, required_steps }, call);
  }

  private async saveRepository(
    rule: 'register_repository' | 'update_repository',
    input: Parsed<typeof rule>,
    call: Call,
  ): Promise<Repository> {
    const { apart, ...steps } = await checkRepository(input, this.scripts);
    await this.artifacts.save(apart);
    return this.writer.submit(rule, { ...input, ...steps }, call);
  }

  @Handles('whoami')
  whoami(_: unknown, { caller }: Call): Actor {
    return this.replica.registry.actors.get(caller.name) as Actor;
  }

  @Handles('list_actors')
  actors(): Output<'list_actors'> {
    return { actors: [...this.replica.registry.actors.values()] };
  }

  @Handles('list_repositories')
  repositories(): Output<'list_repositories'> {
    return { repositories: [...this.replica.registry.repositories.values()] };
  }

  @Handles('get_policy')
  policy(): Policy {
    return this.replica.registry.policy;
  }
}
