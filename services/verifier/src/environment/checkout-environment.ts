import { type Brief, type ReadyStep, sharesCheckout, stepsBefore } from '@countersign/proof/brief';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { RunOptions } from '@countersign/proof/runs';
import type { Version } from '@countersign/proof/versions/version';
import type { Tree } from '@countersign/repo/git/trees';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import type { CleanContext } from '../clean-context';
import type { Execution, StepPlace } from '../steps/steps';
import type { Checkout } from '../workspace/checkouts';
import type { ClaimEnvironment } from './claim-environment';
import type { Launch } from './server';
import { Services } from './services';

/** A step with the host's network failed, and seems to have looked for a service. That is no fault of the code. */
export class OutOfReach extends Inconclusive {}

/** The checkout as a step gets it. */
export type Furnished = Pick<StepPlace, 'secrets'> & { checkout: Checkout };

const OUT_OF_REACH = "This step has the host's network, from which the repository's services cannot be reached.";

/** Gives one checkout its repository's variables, lent files, caches and services. */
export class CheckoutEnvironment {
  private services: Services<ReadyStep> | undefined;
  private openedAt = 0;
  /** Nothing has run here but the base's code, under steps that any claimant may see and that borrow nothing. */
  private isPlainBase: boolean;

  constructor(
    private readonly context: CleanContext,
    private readonly brief: Brief,
    private readonly claim: ClaimEnvironment,
    { commit, overlays }: Version,
    private readonly signal: AbortSignal,
  ) {
    this.isPlainBase = commit === brief.change?.base.commit && overlays.length === 0;
  }

  /** Comes after the set-up, which has the network and so must not see what is lent. */
  async furnish(checkout: Checkout, files: Tree): Promise<Checkout> {
    const { lent, caches, launches, secrets } = this.claim;
    this.openedAt = Date.now();
    try {
      for (const [path, file] of lent.files) await writeInside(checkout.directory, path, file, SANDBOX_ID);
      await caches.restore(checkout, files);
    } catch (error) {
      await checkout.dispose();
      throw error;
    }
    if (launches.length === 0) return checkout;
    const all = launches.map((launch) => (launch.offers ? launch : { ...launch, ...this.additions(true) }));
    const options = { launches: all, secrets, signal: this.signal };
    const services = (this.services = new Services<ReadyStep>(this.context.sandbox, checkout, options));
    return { ...checkout, dispose: () => services.stop().finally(checkout.dispose) };
  }

  /** Has `work` run a step in the furnished checkout. */
  async run<Result extends { execution: Execution }>(
    checkout: Checkout,
    step: ReadyStep,
    { only, patch }: RunOptions,
    work: (place: Furnished) => Promise<Result>,
  ): Promise<Result> {
    const { context, brief, claim, services, signal } = this;
    this.isPlainBase &&= sharesCheckout(step) && !step.by_maker && !step.network && !step.env?.length && !patch;
    const { env, path, mounts } = this.additions(!step.network);
    const placeUntil = (deaths: AbortSignal[] = []): Furnished => ({
      secrets: claim.secrets,
      checkout: {
        ...checkout,
        run: (command) =>
          checkout.run({
            ...command,
            env: { ...env, ...command.env },
            path,
            niced: context.niced,
            mounts: [...mounts, ...(command.mounts ?? [])],
            signal: AbortSignal.any([command.signal ?? signal, ...deaths]),
          }),
      },
    });
    const before = stepsBefore(brief.steps.find(({ name }) => name === step.name) ?? step, brief.steps);
    const runAgain = (earlier: ReadyStep): Promise<unknown> =>
      context.steps.execute(earlier, { ...placeUntil(), commit: brief.dispatch.commit, signal });

    const isServed = services && !step.network;
    const result = await (isServed
      ? services.during({ step, before, patch, runAgain }, (deaths) => work(placeUntil(deaths)))
      : work(placeUntil()));
    if (services && step.network) this.explainNetwork(result.execution);
    const { timedOut, exceeded } = result.execution;
    if (this.isPlainBase && !only && !timedOut && !exceeded)
      await claim.caches.save(checkout, step.name, this.openedAt);
    return result;
  }

  /** With the host's network, an address on localhost would be that of the worker's own database. */
  private additions(isServed: boolean): Required<Pick<Launch, 'env' | 'path' | 'mounts'>> {
    const { launches, env } = this.claim;
    const offers = launches.flatMap((launch) => (isServed ? Object.entries(launch.offers ?? {}) : []));
    return {
      env: { ...Object.fromEntries(offers), ...env },
      path: launches.flatMap(({ path = [] }) => path),
      mounts: launches.flatMap(({ mounts = [] }) => mounts),
    };
  }

  private explainNetwork({ comparison, log, notes }: Execution): void {
    const withheld = this.claim.launches.flatMap(({ offers = {} }) => Object.keys(offers));
    const looked = /ECONNREFUSED|connection refused/i.test(log) || withheld.some((name) => log.includes(name));
    if (!comparison.passed && looked)
      throw new OutOfReach(`${OUT_OF_REACH} Give it no \`network\`, or split it in two.`);
    notes.push(OUT_OF_REACH);
  }
}
