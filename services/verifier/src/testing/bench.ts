import { realpathSync } from 'node:fs';
import type { Dispatch, DispatchedRepository, DispatchedStep } from '@countersign/contracts/run';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { checkClaim } from '../check-claim';
import type { PoolSettings } from '../settings';
import { withSlots } from '../worker/slots';
import { type TestContext, testContext } from './context';
import type { Files, TestRepository } from './repository';
import { dispatchOf } from './dispatch';
import { outcomeOf } from '@countersign/proof/testing/world';

/** Our own dependencies, which stand in for a project's so that no test needs a registry. */
export const NODE_MODULES = realpathSync(new URL('../../../../node_modules', import.meta.url));

export interface Project {
  files: Files;
  command: string;
  setup?: string;
}

export interface Claim {
  project: Project;
  /** Laid over the project to make the base. */
  before?: Files;
  change: Files;
  /** Each is laid over the project's own test step. */
  steps?: Partial<DispatchedStep>[];
  repository?: Partial<DispatchedRepository>;
  dispatch?: Partial<Dispatch>;
}

/** A title, the outcome (`verified`, `rejected` or the disclosures), the claim, and something that its result says. */
export type Case = [title: string, outcome: string, claim: Claim, says?: string];

/** Opens a clean context for a spec file. Claims on one base share a repository, and so its cached runs. */
export function useBench(settings: Partial<PoolSettings> = {}) {
  let context: TestContext;
  const repositories = new Map<string, Promise<TestRepository>>();
  beforeAll(async () => void (context = await testContext({ toolchains: [NODE_MODULES], ...settings })));
  afterAll(() => context.close());

  async function check({ project, before, change, steps = [{}], repository: settings, dispatch }: Claim, slots = 2) {
    const files = { ...project.files, ...before };
    const key = JSON.stringify(files);
    if (!repositories.has(key)) repositories.set(key, context.repository(files));
    const repository = await repositories.get(key)!;
    const usual = { type: 'test', command: project.command, by_maker: false } as const;
    const named = steps.map((step, index) => ({ ...usual, name: `step-${index + 1}`, ...step }));
    const whole = dispatchOf(named, {
      // These claims are about what the tests prove, so the gate that would stop some of them first only observes.
      gates: { modes: { test_tampering_found: 'observe' }, waivers: [], scopes: [] },
      ...repository.claim(await repository.commit(change), { setup: project.setup, ...settings }),
      ...dispatch,
    });
    const { signal } = new AbortController();
    return withSlots(slots, signal, (slot) => checkClaim(whole, { ...context, slot }, signal));
  }

  function decides(cases: Case[]) {
    it.each(cases)('%s: %s', { timeout: 240_000 }, async (_title, outcome, claim, says = '') => {
      const result = await check(claim);
      const account = JSON.stringify(result);
      const brief = JSON.stringify({ ...result, steps: result.steps.map((step) => ({ ...step, log: undefined })) });
      expect(outcomeOf(result), brief).toBe(outcome);
      expect(account.includes(says), `It does not say ${JSON.stringify(says)}: ${brief}`).toBe(true);
    });
  }

  return { check, decides, context: () => context };
}
