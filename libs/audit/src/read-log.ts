import { limits } from '@countersign/contracts/limits';
import type { LogPage } from '@countersign/contracts/record';

export interface LogSource {
  call(operation: 'read_log', input: { after: number; limit: number }): Promise<LogPage>;
}

/** The texts of the events after one position, up to another or to the end of the log. */
export async function* readLog(
  source: LogSource,
  after: number,
  upTo: number,
): AsyncGenerator<{ texts: string[]; lastHash?: string }> {
  while (after < upTo) {
    const { text, last_hash } = await source.call('read_log', {
      after,
      limit: Math.min(upTo - after, limits.pageSize),
    });
    if (last_hash === undefined) return;
    const texts = text.split('\n');
    yield { texts, lastHash: last_hash };
    after += texts.length;
  }
}
