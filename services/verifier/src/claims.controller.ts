import type { Dispatch } from '@countersign/contracts/run';
import { log } from '@countersign/runtime/log';
import type { JsMsg } from '@nats-io/jetstream';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Worker } from './worker/worker';

export const CLAIMS = 'claims';

interface Delivery {
  dispatch: Dispatch;
  redelivered: boolean;
}

/** Only tasks may publish here, so this guards against a stray message, not against a forged one. */
export function deliveriesIn(message: JsMsg): Delivery[] {
  try {
    const [dispatches, { redelivered }] = [message.json<Dispatch[]>(), message];
    if (dispatches.every(({ steps }) => steps.every((step) => step.type)))
      return dispatches.map((dispatch) => ({ dispatch, redelivered }));
  } catch {
    // It is not JSON, or not of that shape.
  }
  log.error({ subject: message.subject }, 'dropped a message that holds no dispatches');
  return [];
}

@Controller()
export class ClaimsController {
  constructor(private readonly worker: Worker) {}

  @EventPattern(CLAIMS)
  check({ dispatch, redelivered }: Delivery): Promise<void> {
    return this.worker.handle(dispatch, redelivered);
  }
}
