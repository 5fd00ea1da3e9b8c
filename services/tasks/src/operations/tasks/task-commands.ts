import { hashOf } from '@countersign/audit/chain';
import { renewed } from '@countersign/contracts/lease';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { refuseFormerHolder, requireAssignee } from '@countersign/domain/guards';
import { ownsContract } from '@countersign/domain/standing';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { TaskReader } from '../task-reader';
import { Writer } from '../../log/writer';
import { type Artifact, Artifacts } from '../../store/artifacts';
import { HeartbeatStore } from '../../store/reconciler/heartbeats';
import { hideSteps } from './hide-steps';
import { ScriptChecker, scriptsOf } from './script-checker';

@Injectable()
export class TaskCommands {
  constructor(
    private readonly writer: Writer,
    private readonly tasks: TaskReader,
    private readonly artifacts: Artifacts,
    private readonly heartbeats: HeartbeatStore,
    private readonly scripts: ScriptChecker,
  ) {}

  @Handles('create_task')
  async create(input: Parsed<'create_task'>, call: Call): Promise<Task> {
    const apart: Artifact[] = [];
    const verification_steps = hideSteps(input.verification_steps ?? [], '/verification_steps', apart);
    const scripts = scriptsOf(input.verification_steps, '/verification_steps');
    if (scripts.length > 0) await this.scripts.check(scripts);
    if (apart.length > 0) await this.artifacts.save(apart);
    return this.writer.submit('create_task', { ...input, verification_steps }, call);
  }

  @Handles('propose_task')
  async propose(input: Parsed<'propose_task'>, call: Call): Promise<Task> {
    // This refuses a step that holds a secret. Nothing is set apart, since the rule refuses a hidden one.
    hideSteps(input.verification_steps ?? [], '/verification_steps', []);
    await this.scripts.check(scriptsOf(input.verification_steps, '/verification_steps'));
    return this.writer.submit('propose_task', input, call);
  }

  @Handles('accept_task')
  async accept(input: Parsed<'accept_task'>, call: Call): Promise<Task> {
    return this.tasks.withFoundations(await this.writer.submit('accept_task', input, call));
  }

  @Handles('start_task')
  async start(input: Parsed<'start_task'>, call: Call): Promise<Task> {
    return this.tasks.withFoundations(await this.writer.submit('start_task', input, call));
  }

  @Handles('add_steps')
  async addSteps(input: Parsed<'add_steps'>, call: Call): Promise<Task> {
    const apart: Artifact[] = [];
    const verification_steps = hideSteps(input.verification_steps, '/verification_steps', apart);
    await this.scripts.check(scriptsOf(input.verification_steps, '/verification_steps'));
    await this.artifacts.save(apart);
    return this.writer.submit('add_steps', { ...input, verification_steps }, call);
  }

  @Handles('apply_plan')
  async applyPlan(plan: Parsed<'apply_plan'>, call: Call): Promise<Output<'apply_plan'>> {
    const apart: Artifact[] = [];
    const tasks = [];
    await this.scripts.check(
      plan.tasks.flatMap((task, index) => scriptsOf(task.verification_steps, `/tasks/${index}/verification_steps`)),
    );
    await this.writer.sync();
    for (const [index, { verification_steps: steps = [], ...entry }] of plan.tasks.entries()) {
      const salts = steps.some((step) => step.hidden) ? await this.saltsOf(`${plan.name}-${entry.key}`, call) : [];
      const task = {
        ...entry,
        verification_steps: hideSteps(steps, `/tasks/${index}/verification_steps`, apart, salts),
      };
      tasks.push({ ...task, digest: hashOf(JSON.stringify(task)) });
    }
    await this.artifacts.save(apart);
    return this.writer.submit('apply_plan', { ...plan, tasks }, call);
  }

  /** Under the same salts the same hidden steps get the same digests. Anyone but their owner could test guesses so. */
  private async saltsOf(id: string, { caller, reads }: Call): Promise<(string | undefined)[]> {
    const task = await this.tasks.find(reads, id);
    if (!task || !ownsContract(task, caller)) return [];
    const saltOf = async (digest: string): Promise<string> => (await this.artifacts.readHiddenStep(digest)).salt;
    return Promise.all(task.verification_steps.map((step) => ('digest' in step ? saltOf(step.digest) : undefined)));
  }

  /** A heartbeat says who is alive, not what happened, so it stays out of the log. */
  @Handles('heartbeat')
  async heartbeat({ task_id }: Parsed<'heartbeat'>, call: Call): Promise<Output<'heartbeat'>> {
    const task = await this.tasks.read(call.reads, task_id);
    refuseFormerHolder(call, task);
    requireAssignee(call, task);
    const time = new Date();
    await this.heartbeats.save(task_id, time);
    return { status: task.status, lease: task.lease && renewed(task.lease, time.toISOString()) };
  }
}
