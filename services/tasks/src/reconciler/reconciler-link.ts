import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import {
  type QuestionInput,
  type QuestionName,
  QUESTIONS,
  type Questions,
  type Reply,
} from '@countersign/contracts/questions';
import { invalid } from '@countersign/domain/decision';
import { Nats } from '@countersign/runtime/nats';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { isInbox } from '../doors/nats-replies';

const SWEEP_SECONDS = 600;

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
      .request(QUESTIONS, JSON.stringify({ name, input }), { timeout: seconds * 1000 })
      .catch(() => {
        throw new Problem('E_UNAVAILABLE', 'The reconciler does not answer. Check that it is running.');
      });
    const reply = message.json<Reply<Name>>();
    if ('problem' in reply) throw Problem.from(reply.problem);
    return reply.result;
  }

  /** The reconciler may publish only its own calls, so whichever replica takes this one passes the reply on. */
  @Handles('answer_question')
  answer({ inbox, reply }: Parsed<'answer_question'>): Output<'answer_question'> {
    if (!isInbox(inbox)) invalid('/inbox', 'must be a subject under _INBOX');
    this.nats.connection.publish(inbox, reply);
    return {};
  }

  @Handles('reconcile')
  reconcile(input: Parsed<'reconcile'>): Promise<Output<'reconcile'>> {
    return this.ask('reconcile', input, SWEEP_SECONDS);
  }
}
