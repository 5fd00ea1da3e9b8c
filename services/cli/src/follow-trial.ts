import type { Client } from '@countersign/client/client';
import { describeTests } from '@countersign/client/describe-progress';
import type { NewTrial, TrialResult } from '@countersign/contracts/trial';
import { StatusLine } from './prove/status-line';

const POLL_SECONDS = 1;
const RESTART_SECONDS = 30;

/** Has a pool try a repository, and says on standard error how it goes. `untried` is why there is no result. */
export async function followTrial(client: Client, trial: NewTrial): Promise<TrialResult | { untried: string }> {
  const status = new StatusLine({ piped: 'lines' });
  try {
    let now = await client.call('start_trial', trial);
    while (!now.result && !now.reason) {
      now = await client.call('get_trial', { id: now.id, wait: POLL_SECONDS }, { retrySeconds: RESTART_SECONDS });
      const doing =
        now.status === 'queued' ? `waiting for the pool${trial.pool ? ` ${trial.pool}` : ''}` : now.progress?.doing;
      if (doing) status.show(`Trying ${trial.repository.name}: ${doing}`, describeTests(now.progress));
    }
    return now.result ?? { untried: now.reason as string };
  } finally {
    status.close();
  }
}
