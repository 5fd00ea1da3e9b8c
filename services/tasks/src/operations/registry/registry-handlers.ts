import { type Actor, sees } from '@countersign/contracts/actor';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import type { Repository } from '@countersign/contracts/repository';
import { credentialOf, newToken, tokenId } from '@countersign/contracts/token';
import { actorsIn } from '@countersign/domain/access/membership';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { BY_SETTINGS, type Origin } from '../../log/submission';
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
    if (token === undefined || this.replica.installation.tokens.has(tokenId(token))) return;
    const input = { name: FIRST_ADMIN, credential: credentialOf(token) };
    const call: Origin = {
      caller: BY_SETTINGS,
      idempotency: { key: tokenId(token), fingerprint: FIRST_ADMIN },
    };
    if (this.replica.installation.actors.has(FIRST_ADMIN)) await this.writer.submit('issue_token', input, call);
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
    return this.replica.installation.actors.get(caller.name) as Actor;
  }

  @Handles('list_projects')
  projects(_: unknown, { caller }: Call): Output<'list_projects'> {
    const all = [...this.replica.installation.projects].map(([name, { sources }]) => ({ name, sources }));
    return { projects: all.filter(({ name }) => sees(caller.sight, name)) };
  }

  @Handles('list_actors')
  actors(_: unknown, { caller }: Call): Output<'list_actors'> {
    return { actors: actorsIn(this.replica.installation, caller.sight) };
  }

  @Handles('list_repositories')
  repositories(_: unknown, { caller }: Call): Output<'list_repositories'> {
    const all = [...this.replica.installation.repositories.values()];
    return { repositories: all.filter(({ project }) => sees(caller.sight, project)) };
  }

  @Handles('get_policy')
  policy(_: unknown, { caller }: Call): Policy {
    return this.replica.registryOf(caller).policy;
  }
}
