// Logs that are made up, to show the checker.
import { GENESIS_HASH, seal } from '@countersign/audit/chain';
import { LogSummary } from './log-summary';

export type Entry = [type: string, data: object, subject?: string];

export const created = (id = 'one'): Entry => ['task.created', { contract: { title: 'First' } }, id];
export const verified = (claim: number): Entry => ['claim.verified', { claim }];
export const rejected = (claim: number): Entry => ['claim.rejected', { claim }];

export function textsOf(entries: Entry[]) {
  let hash = GENESIS_HASH;
  return entries.map(([type, data, subject = 'one'], index) => {
    const sealed = seal({ type, data, subject, actor: 'lead', time: '', position: index + 1 } as never, hash);
    hash = sealed.hash;
    return sealed.text;
  });
}

export function summaryOf(texts: string[]) {
  const log = new LogSummary();
  for (const text of texts) log.add(text);
  return log;
}
