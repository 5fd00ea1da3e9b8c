import type { Client } from '@countersign/client/client';
import { SHARED_RUN_BYTES } from '@countersign/contracts/base-run';
import type { RunStore } from './base-runs';

/** Making the run again is better than waiting long for it. */
const IMPATIENT = { retrySeconds: 0, timeoutSeconds: 2 };

/** The runs that tasks keeps for the workers of this pool. */
export const runsOfPool = (tasks: Client): RunStore => ({
  async read(keys) {
    const { content } = await tasks.call('read_base_run', { keys }, IMPATIENT);
    return content === undefined ? undefined : Buffer.from(content, 'base64');
  },
  async write(key, packed) {
    if (packed.length <= SHARED_RUN_BYTES)
      await tasks.call('share_base_run', { key, content: packed.toString('base64') }, IMPATIENT);
  },
});
