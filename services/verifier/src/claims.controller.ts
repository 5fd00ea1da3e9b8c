import type { Dispatch } from '@countersign/contracts/run';
import { log } from '@countersign/runtime/log';
import type { JsMsg } from '@nats-io/jetstream';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Worker } from './worker/worker';

export const CLAIMS = 'claims';

/** Only tasks may publish here, so this guards against a stray message, not against a forged one. */
function readDispatch(message: JsMsg): Dispatch | undefined {
  try {
    const dispatch = message.json<Dispatch>();
    return dispatch.steps.every((step) => step.type) ? dispatch : undefined;
  } catch {
    return undefined;
  }
}

@Controller()
export class ClaimsController {
  constructor(private readonly worker: Worker) {}

  @EventPattern(CLAIMS)
  async check(message: JsMsg): Promise<void> {
    const dispatch = readDispatch(message);
    if (dispatch) await this.worker.handle(dispatch, message.redelivered);
    else log.error({ subject: message.subject }, 'dropped a message that is not a dispatch');
  }
}
