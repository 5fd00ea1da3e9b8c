import type { Voiding } from '@countersign/contracts/run';
import { subjects } from '@countersign/contracts/subjects';
import { log } from '@countersign/runtime/log';
import type { Nats } from '@countersign/runtime/nats';

/** Tells a pool's workers, and no other's, that they can end these runs. A message that is lost costs only time. */
export function voidRuns({ connection }: Nats, pool: string, voiding: Voiding): void {
  try {
    connection.publish(subjects.voided(pool), JSON.stringify(voiding));
  } catch (err) {
    log.debug({ err, ...voiding }, 'a pool was not told of a void run');
  }
}
