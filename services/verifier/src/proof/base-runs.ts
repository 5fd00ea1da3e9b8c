import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { CleanContext } from '../clean-context';
import type { StepRun } from './step-run';

const REMEMBERED_TESTS = 500_000;
/** A toolchain, or a service that a step is lent, can change under an unchanged base. */
const FRESH_MS = 6 * 3600_000;

/** In memory only, since a run of a hidden step names its tests. */
const caches = new WeakMap<CleanContext, LRUCache<string, StepRun>>();

/** Runs a step on the base once for all claims. `inputs` must hold all that the run depends on, and nothing of a claim. */
export async function rememberBaseRun(
  context: CleanContext,
  inputs: unknown,
  run: () => Promise<StepRun>,
): Promise<StepRun> {
  const cache = caches.get(context) ?? new LRUCache<string, StepRun>({ maxSize: REMEMBERED_TESTS, ttl: FRESH_MS });
  caches.set(context, cache);
  const key = hash('sha256', JSON.stringify(inputs));
  const known = cache.get(key);
  if (known) return known;

  const fresh = await run();
  // Without a summary the command never ran, and what kept it from running may pass.
  if (fresh.summary)
    cache.set(key, { ...fresh, log: '', clean: undefined }, { size: 100 + (fresh.report?.tests.size ?? 0) });
  return fresh;
}
