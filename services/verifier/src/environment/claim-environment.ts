import type { PresetService } from '@countersign/contracts/environment';
import type { DispatchedRepository } from '@countersign/contracts/run';
import { type Brief, type Change, needsCheckout, sharesCheckout } from '@countersign/proof/brief';
import { failingEarly } from '@countersign/repo/shell/failing-early';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { CleanContext } from '../clean-context';
import type { Source } from '../workspace/mirrors';
import { BuildCaches } from './build-caches';
import { CCACHE, kindsFor } from './cache-kinds';
import { ccacheFolder } from './ccache';
import { Declared } from './declared';
import { type LentFiles, readLentFiles, refuseRivals, secretsOf } from './lent-files';
import { mysql } from './mysql';
import { postgres } from './postgres';
import { redis } from './redis';
import type { Launch } from './server';

/** What all the checkouts of one claim get from their repository. */
export interface ClaimEnvironment {
  /** All of it on which the result of a run can depend. */
  inputs: unknown[];
  env: Record<string, string>;
  lent: LentFiles;
  secrets: string[];
  /** The presets come first, since a server that is given as a command may need them. */
  launches: Launch[];
  caches: BuildCaches;
  /** Folders of programs that come before the worker's own. */
  standIns: Mount[];
}

const PRESETS = { postgres, mysql, redis } satisfies Record<PresetService, unknown>;

/** A claim's counter-tests have runs of their own, and get the very files that its steps got. */
const lentByClaim = new WeakMap<DispatchedRepository, Promise<LentFiles>>();

function lentTo({ repository, whole }: Source, { base }: Change): Promise<LentFiles> {
  const { url, files = [] } = repository;
  const lent = lentByClaim.get(repository) ?? readLentFiles(url, files, whole(base.commit).files);
  lentByClaim.set(repository, lent);
  return lent;
}

/** The words of the lent files that no result may hold. Throws Inconclusive when those files cannot be read. */
export const lentSecrets = async (source: Source, change: Change): Promise<string[]> =>
  source.repository.files?.length ? secretsOf(await lentTo(source, change), change.base.layout.texts) : [];

/** Throws Inconclusive when something that the repository declares is not to be had. */
export async function readEnvironment(
  context: CleanContext,
  { steps, change }: Brief & { change: Change },
  source: Source,
  signal: AbortSignal,
): Promise<ClaimEnvironment> {
  const { repository } = source;
  const { url, setup, env = {}, services = [], timeout } = repository;
  const { commit } = change.base;
  const [base, claim] = [source.whole(commit).files, source.whole(source.head).files];
  const lent = await lentTo(source, change);
  refuseRivals(lent, base, claim);

  const declared = new Declared(env, lent.texts);
  const presets: Launch[] = [];
  const commands: Launch[] = [];
  for (const { name, command, ready = '' } of services) {
    const own = await failingEarly(ready);
    if (command) commands.push({ name, command: await failingEarly(command), ready: own, seconds: timeout });
    else {
      const preset = PRESETS[name as PresetService](context, declared, signal);
      presets.push(
        own
          ? { ...preset, env: { ...preset.offers, ...preset.env }, ready: `${preset.ready} || exit; ${own}` }
          : preset,
      );
    }
  }

  const inputs = [url, setup, env, lent.digest, services];
  // Whoever writes a step could fill a cache with anything, so only tasks with the same steps share one.
  const writers = steps.filter((step) => needsCheckout(step) && sharesCheckout(step) && !step.by_maker);
  const ccache = await ccacheFolder(context.sandbox);
  const kinds = kindsFor([...base.keys()], { caches: repository.caches, setup, hasCcache: ccache !== undefined });
  return {
    ...{ inputs, env, lent },
    secrets: await lentSecrets(source, change),
    launches: [...presets, ...commands],
    caches: new BuildCaches(context, source, commit, kinds, [inputs, writers.map((step) => step.command)]),
    standIns: ccache && kinds.includes(CCACHE) ? [ccache] : [],
  };
}
