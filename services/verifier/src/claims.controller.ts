import type { BranchCheck, Dispatch } from '@countersign/contracts/run';
import type { TrialDispatch } from '@countersign/contracts/trial';
import { log } from '@countersign/runtime/log';
import type { JsMsg } from '@nats-io/jetstream';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { BranchChecks } from './worker/branch-checks';
import { Trials } from './worker/trials';
import { Worker } from './worker/worker';

export const CLAIMS = 'claims';

interface Delivery {
  dispatch: Dispatch | TrialDispatch | BranchCheck;
  redelivered: boolean;
}

/** Only tasks may publish here, so this guards against a stray message, not against a forged one. */
export function deliveriesIn(message: JsMsg): Delivery[] {
  try {
    const [dispatches, { redelivered }] = [message.json<Delivery['dispatch'][]>(), message];
    if (dispatches.every((each) => 'trial' in each || each.steps.every((step) => step.type)))
      return dispatches.map((dispatch) => ({ dispatch, redelivered }));
  } catch {
    // It is not JSON, or not of that shape.
  }
  log.error({ subject: message.subject }, 'dropped a message that holds no dispatches');
  return [];
}

@Controller()
export class ClaimsController {
  constructor(
    private readonly worker: Worker,
    private readonly trials: Trials,
    private readonly branchChecks: BranchChecks,
  ) {}

  @EventPattern(CLAIMS)
  check({ dispatch, redelivered }: Delivery): Promise<void> {
    if ('notice_id' in dispatch) return this.branchChecks.handle(dispatch, redelivered);
    return 'trial' in dispatch ? this.trials.handle(dispatch, redelivered) : this.worker.handle(dispatch, redelivered);
  }
}
