import { join } from 'node:path';
import type { Job } from '@countersign/contracts/run';
import { Chores } from './disk/chores';
import { FolderCache, type Shelf } from '@countersign/sandbox/disk/folder-cache';
import { takeWorkerFolder } from './disk/worker-folder';
import { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { selfTest } from '@countersign/sandbox/self-test';
import { AddressGuard } from './network/address-guard';
import { allowedHosts } from './network/registries';
import { BaseRuns } from './runs/base-runs';
import { machineDigest } from './runs/machine-digest';
import { RunsOnDisk } from './runs/runs-on-disk';
import type { PoolSettings } from './settings';
import { HttpClient } from './steps/http-client';
import { Steps } from './steps/steps';
import type { Slot } from './worker/slots';
import { sightIn } from './workspace/access-watch';
import type { Bundles } from './workspace/bundles';
import { Checkouts } from './workspace/checkouts';
import { Mirrors } from './workspace/mirrors';
import { Setups } from './workspace/setups';

/** All that checking a claim takes. One serves every run that a worker makes for one project, concurrently. */
export interface CleanContext {
  settings: PoolSettings;
  /** `open` fetches a claim, and checks that it descends and differs. */
  mirrors: Mirrors;
  /** `create` makes a fresh checkout from what `mirrors` opened. */
  checkouts: Checkouts;
  /** `run` judges an HTTP or command step; `execute` runs a step's command for a caller that judges it. */
  steps: Steps;
  sandbox: SandboxHost;
  /** Why the sandbox failed its self-test. While there is a reason, every command is inconclusive. */
  sandboxFault: string | undefined;
  baseRuns: BaseRuns;
  /** Build caches, and the clusters that Postgres services start from. */
  caches: Shelf;
  chores: Chores;
  /** A worker gives each job a copy of the context with the job's own slot. */
  slot?: Slot;
  /** A job whose commit was sent in a bundle has these in its copy too. */
  bundles?: Bundles;
  /** A claim whose result is reported has this in its copy, so that the result comes with its diff. */
  keepsDiff?: boolean;
  /** An early run has this in its copy, for as long as its steps are to leave the processor to others. */
  niced?: boolean;
  /** The context of a job's project, which finds nothing that was fetched, built or run for another. */
  of(job: Job): CleanContext;
  close(): Promise<void>;
}

/** Answers with the context of the project `default`. */
export async function openCleanContext(settings: PoolSettings): Promise<CleanContext> {
  const { path, scratch, release } = await takeWorkerFolder(settings.data, settings.pool);
  const cache = (name: string): Promise<FolderCache> =>
    FolderCache.open(join(path, name), scratch, settings.cacheBytes);
  const sandbox = new SandboxHost(
    { ...settings, hidden: [settings.data, ...settings.hidden, ...settings.lends.files] },
    scratch,
  );
  const [mirrors, histories, setups, caches, sight, sandboxFault] = await Promise.all([
    cache('mirrors'),
    cache('histories'),
    cache('setups'),
    cache('caches'),
    sightIn(scratch),
    selfTest(sandbox, path),
  ]);
  if (sandboxFault) sandbox.disable(sandboxFault);

  const chores = new Chores();
  const baseRuns = new BaseRuns([await RunsOnDisk.open(join(path, 'runs'), scratch)], () => machineDigest(sandbox));
  const forMakers = new AddressGuard(settings.ownServers, allowedHosts(settings));
  // Each has its own connections, or a maker's step could use one that an assigner's left open.
  const http = { assigner: new HttpClient(new AddressGuard(settings.ownServers)), maker: new HttpClient(forMakers) };

  async function close(): Promise<void> {
    // A chore may still be copying a build cache out of its sandbox.
    await chores.finish();
    sandbox.close();
    await Promise.all([http.assigner.close(), http.maker.close(), baseRuns.flush()]).finally(release);
  }

  const contexts = new Map<string | undefined, CleanContext>();
  function of({ project }: Job): CleanContext {
    const known = contexts.get(project);
    if (known) return known;
    const own = (all: FolderCache): Shelf => (project === undefined ? all : all.shelf(project));
    const installed = new Setups(own(setups), sandbox, forMakers, settings, sight);
    const checkouts = new Checkouts(sandbox, installed, scratch, sight);
    const context = {
      ...{ settings, sandbox, sandboxFault, chores, checkouts, of, close },
      mirrors: Mirrors.in(own(mirrors), own(histories), settings),
      steps: new Steps(settings, sandbox, checkouts, http),
      baseRuns: project === undefined ? baseRuns : baseRuns.of(project),
      caches: own(caches),
    };
    contexts.set(project, context);
    return context;
  }
  return of({});
}
