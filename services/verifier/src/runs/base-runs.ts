import { hash } from 'node:crypto';
import type { Run } from '@countersign/proof/runs';
import { LRUCache } from 'lru-cache';

const REMEMBERED_TESTS = 500_000;
/** A toolchain, or a service that a step is lent, can change under an unchanged base. */
const FRESH_MS = 6 * 3600_000;

/** Runs on whole commits, by all that they depend on. It is in memory only, since a run of a hidden step names its tests. */
export class BaseRuns {
  private readonly runs = new LRUCache<string, Run>({ maxSize: REMEMBERED_TESTS, ttl: FRESH_MS });

  recall(inputs: unknown): Run | undefined {
    return this.runs.get(keyOf(inputs));
  }

  remember(inputs: unknown, run: Run): void {
    const size = 100 + run.report.tests.size + Math.ceil(run.log.length / 200);
    this.runs.set(keyOf(inputs), { ...run, remembered: true }, { size });
  }
}

const keyOf = (inputs: unknown): string => hash('sha256', JSON.stringify(inputs));
