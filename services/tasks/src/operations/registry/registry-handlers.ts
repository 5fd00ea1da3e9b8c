import { type Actor, sees } from '@countersign/contracts/actor';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import type { Repository } from '@countersign/contracts/repository';
import { heldTaskOf } from '@countersign/domain/access/held-tokens';
import { actorsIn } from '@countersign/domain/access/membership';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Writer } from '../../log/writer';
import { Artifacts } from '../../store/artifacts';
import { checkRepository } from './check-repository';
import { ScriptChecker } from '../tasks/script-checker';

@Injectable()
export class RegistryHandlers {
  constructor(
    private readonly writer: Writer,
    private readonly replica: Replica,
    private readonly artifacts: Artifacts,
    private readonly scripts: ScriptChecker,
  ) {}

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
  async repositories(_: unknown, { caller }: Call): Promise<Output<'list_repositories'>> {
    const all = [...this.replica.installation.repositories.values()];
    const inSight = all.filter(({ project }) => sees(caller.sight, project));
    const held = heldTaskOf(caller);
    if (held === undefined) return { repositories: inSight };
    const task = await this.replica.task(held);
    return { repositories: inSight.filter(({ name }) => name === task?.repository?.name) };
  }

  @Handles('get_policy')
  policy(_: unknown, { caller }: Call): Policy {
    return this.replica.registryOf(caller).policy;
  }
}
