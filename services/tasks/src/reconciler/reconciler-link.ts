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
import { Nats } from '@countersign/runtime/nats';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';

/** Questions to the reconciler. Its answers travel over NATS alone, so whoever controls Postgres cannot shape them. */
@Injectable()
export class ReconcilerLink {
  constructor(private readonly nats: Nats) {}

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
}
