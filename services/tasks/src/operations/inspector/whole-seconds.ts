import { invalid } from '@countersign/domain/decision';
import type { Period } from '../../store/figures/spans';

/** Later than any time that can be asked for. */
export const FOR_EVER = Date.UTC(3000, 0) / 1000;

/** Widens a time range to whole seconds, which is as fine as counts are kept. An end that is left out is open. */
export function inWholeSeconds(asked: { from?: string; to?: string }): Period {
  const from = asked.from ? Date.parse(asked.from) : 0;
  if (asked.from && from >= (asked.to ? Date.parse(asked.to) : Date.now()))
    invalid('/from', 'must be before `to`, which is now unless it is given');
  if (from < 0) invalid('/from', 'must be in 1970 or later');
  return { from: Math.floor(from / 1000), to: asked.to ? Math.ceil(Date.parse(asked.to) / 1000) : FOR_EVER };
}
