import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import {
  ANSWER_SECONDS,
  type QuestionInput,
  type QuestionName,
  type Questions,
  type Reply,
} from '@countersign/contracts/questions';
import { subjects } from '@countersign/contracts/subjects';
import type { Task } from '@countersign/contracts/task';
import { ownsContract } from '@countersign/domain/standing';
import { Nats } from '@countersign/runtime/nats';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { TaskReader } from '../task-reader';
import { Writer } from '../../log/writer';

/** Questions to the reconciler. Its answers travel over NATS alone, so whoever controls Postgres cannot shape them. */
@Injectable()
export class ReconcilerLink {
  constructor(
    private readonly nats: Nats,
    private readonly tasks: TaskReader,
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  async ask<Name extends QuestionName>(
    name: Name,
    input: QuestionInput<Name>,
    seconds = 5,
  ): Promise<ReturnType<Questions[Name]>> {
    if (!this.nats.connected) throw new Problem('E_UNAVAILABLE', 'NATS is down, so the reconciler cannot be reached.');
    const message = await this.nats.connection
      .request(subjects.questions, JSON.stringify({ name, input }), { timeout: seconds * 1000 })
      .catch(() => {
        throw new Problem('E_UNAVAILABLE', 'The reconciler does not answer. Check that it is running.');
      });
    const reply = message.json<Reply<Name>>();
    if ('problem' in reply) throw Problem.from(reply.problem);
    return reply.result;
  }

  @Handles('reconcile')
  reconcile(input: Parsed<'reconcile'>): Promise<Output<'reconcile'>> {
    return this.ask('reconcile', input, ANSWER_SECONDS);
  }

  @Handles('move_base')
  async moveBase(input: Parsed<'move_base'>, call: Call): Promise<Task> {
    const task = await this.tasks.current(call.reads, input.task_id);
    const forward = ownsContract(task, call.caller) ? await this.descendsFromBase(input.base, task) : undefined;
    return this.writer.submit('move_base', { ...input, forward }, call);
  }

  /** An outage must not keep the assigner from mending a contract, so no answer counts as not knowing. */
  private async descendsFromBase(commit: string, { repository }: Task): Promise<boolean | undefined> {
    const url = repository && this.replica.installation.repositories.get(repository.name)?.url;
    if (!url || !repository.base) return undefined;
    const answer = await this.ask('descends', { url, commit, from: repository.base }).catch(() => undefined);
    return answer?.descends;
  }
}
