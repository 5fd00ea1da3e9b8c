import { type Brief, type ReadyStep, sharesCheckout, stepsBefore } from '@countersign/proof/brief';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { RunOptions } from '@countersign/proof/runs';
import type { Version } from '@countersign/proof/versions/version';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import type { CleanContext } from '../clean-context';
import type { Execution, StepPlace } from '../steps/steps';
import type { Checkout } from '../workspace/checkouts';
import type { Source } from '../workspace/mirrors';
import { CheckoutCaches } from './checkout-caches';
import type { ClaimEnvironment } from './claim-environment';
import type { Launch } from './server';
import { Services } from './services';

/** A step with the host's network failed, and seems to have looked for a service. That is no fault of the code. */
export class OutOfReach extends Inconclusive {}

/** The checkout as a step gets it. */
export type Furnished = Pick<StepPlace, 'secrets'> & { checkout: Checkout };

const OUT_OF_REACH = "This step has the host's network, from which the repository's services cannot be reached.";

/** How programs report the error with which overlayfs refuses to rename a folder of a layer. */
const ACROSS_DEVICES = /\bEXDEV\b|cross-device link/i;

/** Gives one checkout its repository's variables, lent files, caches and services. */
export class CheckoutEnvironment {
  private services: Services<ReadyStep> | undefined;
  private caches: CheckoutCaches | undefined;
  /** The checkout's tree, while nothing has run here but its code, under steps that any claimant may see and that borrow nothing. */
  private plainTree: string | undefined;
  private url = '';
  /** What lies beneath this checkout has made a run go wrong. It goes without that when it is opened again. */
  isUnfit = false;

  constructor(
    private readonly context: CleanContext,
    private readonly brief: Brief,
    private readonly claim: ClaimEnvironment,
    private readonly version: Version,
    private readonly signal: AbortSignal,
  ) {}

  /** Makes the checkout. What is lent comes after the set-up, which has the network and so must not see it. */
  async open(source: Source): Promise<Checkout> {
    const { context, claim, signal } = this;
    const { commit, overlays } = this.version;
    [this.url, this.isUnfit] = [source.repository.url, false];
    this.plainTree = overlays.length === 0 ? source.whole(commit).parts[0]?.tree : undefined;
    const files = await context.checkouts.files(source, commit, overlays);
    const caches = (this.caches = await CheckoutCaches.find(claim.caches, files));
    let checkout: Checkout | undefined;
    const dispose = (): Promise<void> => caches.keeping.then(checkout?.dispose).finally(() => caches.release());
    try {
      const layersFor = (setup?: string): string[] => caches.layersFor(setup);
      checkout = await context.checkouts.create(source, commit, { overlays, layersFor, signal });
      for (const [path, file] of claim.lent.files) await writeInside(checkout.directory, path, file, SANDBOX_ID);
    } catch (error) {
      await dispose();
      throw error;
    }
    caches.start();
    return this.withServices({ ...checkout, dispose });
  }

  private withServices(checkout: Checkout): Checkout {
    const { launches, secrets } = this.claim;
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
    const { context, brief, claim, caches, services, signal } = this;
    await caches?.keeping;
    if (!sharesCheckout(step) || step.by_maker || step.network || step.env?.length || patch) this.plainTree = undefined;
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
    if (patch || result.execution.timedOut || result.execution.exceeded) return result;
    await this.checkFit(checkout, step, result.execution, !only);
    if (this.plainTree && !only && !this.isUnfit) caches?.keep(checkout, this.plainTree, step.command);
    return result;
  }

  private async checkFit(checkout: Checkout, step: ReadyStep, execution: Execution, isWhole: boolean): Promise<void> {
    const { comparison, stdout, stderr } = execution;
    if (checkout.isMounted && !comparison.passed && [stdout, stderr].some((text) => ACROSS_DEVICES.test(text))) {
      this.context.checkouts.needCopies.add(this.url);
      this.isUnfit = true;
    }
    if (await this.caches?.hidesFiles(checkout, step.command, isWhole))
      this.isUnfit = this.claim.caches.distrustsNamed = true;
  }

  /** With the host's network, an address on localhost would be that of the worker's own database. */
  private additions(isServed: boolean): Required<Pick<Launch, 'env' | 'path' | 'mounts'>> {
    const { launches, env, standIns } = this.claim;
    const offers = launches.flatMap((launch) => (isServed ? Object.entries(launch.offers ?? {}) : []));
    return {
      env: { ...Object.fromEntries(offers), ...env },
      path: [...standIns.map(({ target }) => target), ...launches.flatMap(({ path = [] }) => path)],
      mounts: [...standIns, ...launches.flatMap(({ mounts = [] }) => mounts)],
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
