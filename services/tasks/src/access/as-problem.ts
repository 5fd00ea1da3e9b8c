import { Problem } from '@countersign/contracts/problem';
import { log } from '@countersign/runtime/log';
import { DatabaseUnavailable } from '../store/database';
import { redacted } from '../log/clean';

/** What the caller is told of a failure. The cause of an unexpected one goes to the log alone. */
export function asProblem(error: unknown): Problem {
  // A refusal may quote the input.
  if (error instanceof Problem) return Problem.from(redacted(error.details));
  if (error instanceof DatabaseUnavailable) {
    const detail =
      'Postgres did not answer, so the outcome is unknown. Repeat the call under the same idempotency key.';
    return new Problem('E_UNAVAILABLE', detail, { retry_after: 1 });
  }
  log.error({ err: error }, 'a call failed');
  return new Problem('E_INTERNAL', 'The call failed inside Countersign. The tasks service’s log has the cause.');
}
