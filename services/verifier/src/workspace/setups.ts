import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { excerpt } from '@countersign/contracts/excerpt';
import { removeInside } from '@countersign/sandbox/disk/confined-files';
import type { Lease, Shelf } from '@countersign/sandbox/disk/folder-cache';
import type { SetupFootprint } from '@countersign/proof/footprint';
import { Inconclusive, MissingTool } from '@countersign/proof/inconclusive';
import type { Mount, Place } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { failingEarly } from '@countersign/repo/shell/failing-early';
import { LRUCache } from 'lru-cache';
import type { AddressGuard } from '../network/address-guard';
import { type MirrorSettings, mirrorSettings } from '../network/mirror-settings';
import { setupVariables } from '../network/registries';
import { SetupNetwork } from '../network/setup-network';
import type { PoolSettings } from '../settings';
import { describeEnd, missingTool } from '../steps/command-outcome';
import { cleanLog } from '../steps/log';
import { QUIET_TOOLS } from '../steps/tool-settings';
import type { Sight } from './access-watch';
import { INSTALLED, OWN_PROGRAMS } from './apply-setup';
import { setHeavyFoldersAside } from './heavy-folders';
import { type Asked, type Given, givenBy, isBase, isOwn, type KnownSetup, KnownSetups } from './known-setups';
import { forClaims } from './sandbox-faults';
import { putOnBranch, type SetupRequest, watchSetup } from './setup-inputs';
import { DOWNLOAD_CACHES, downloadsOf, type Share, sow } from './setup-seeds';

/** The setup ran and failed, and not for want of a tool, a registry or disk space. */
export class SetupFailed extends Inconclusive {
  override readonly culprit = 'setup';
}

/** The setup could not reach a host, or waited for one until its time was up. */
class Unreachable extends Inconclusive {
  override readonly culprit = 'network';
}

/** A result in the cache. */
export interface SetupResult extends Lease {
  known: KnownSetup;
}

/** A setup that is running. */
interface Pending {
  given: Given;
  done: Promise<unknown>;
}

/** What is known of one repository's setup, as this host runs it. */
interface Scope {
  known: KnownSetups;
  pending: Set<Pending>;
  /** The digest of a base on which it failed. */
  failedOn?: string;
}

const MOST_SCOPES = 32;
const SETUP_SECONDS = 30 * 60;
/** Dependencies are installed anew now and then, so that unpinned ones and upgraded toolchains are noticed. */
export const FRESH_MS = 7 * 24 * 3600_000;

/** A run that started from a seed did not read all that the seed's had, so something may have been left as it was. */
class CutShort extends Error {}

const usedAsMuch = (now: SetupFootprint, then: SetupFootprint): boolean =>
  (now.history || !then.history) && [...then.read].every((path) => now.read.has(path));

/** Runs each repository's `setup` once for each state of the files that it reads, and keeps the result. */
export class Setups {
  private readonly env: Record<string, string>;
  private readonly secrets: string[];
  private readonly mirrors: MirrorSettings;
  private readonly network: SetupNetwork;
  private readonly scopes = new LRUCache<string, Promise<Scope>>({ max: MOST_SCOPES });

  constructor(
    private readonly cache: Shelf,
    private readonly sandbox: SandboxHost,
    private readonly guard: AddressGuard,
    settings: PoolSettings,
    private readonly sight: Sight,
  ) {
    const passed = setupVariables(settings);
    this.env = { ...QUIET_TOOLS, ...DOWNLOAD_CACHES, ...passed };
    this.secrets = settings.setupEnv.flatMap((name) => passed[name] ?? []);
    this.mirrors = mirrorSettings({ ...settings.environment, MAVEN_MIRROR_URL: passed.MAVEN_MIRROR_URL });
    this.network = new SetupNetwork(sandbox, guard, passed, this.mirrors);
  }

  /** The result that `request` would get by itself. `base` makes the same request for the plain base. */
  async result(request: SetupRequest, base: () => SetupRequest): Promise<SetupResult> {
    const scope = await this.scopeOf(request);
    const given = givenBy(request);
    let ofBase: Given | undefined;
    const givenBase = (): Given => (ofBase ??= givenBy(base()));
    const asked = { request, given, base: givenBase };
    for (let hasAskedBase = isBase(given); ;) {
      const count = scope.known.added;
      const known = await scope.known.find(asked);
      const lease = known && this.leaseOf(known);
      if (lease) return lease;
      if (count !== scope.known.added) continue;

      const serves = (other: Given): boolean => isOwn(other, given) && scope.known.mayServe(other, given);
      const pending = [...scope.pending].find((each) => serves(each.given));
      if (pending) await pending.done;
      else if (hasAskedBase || scope.failedOn === givenBase().digest || !serves(givenBase())) break;
      else {
        // The base's result costs no more than this one, and any claim may use it.
        hasAskedBase = true;
        await this.result(base(), base).then(
          ({ release }) => release(),
          () => request.signal?.throwIfAborted(),
        );
      }
    }
    const made = this.make(asked, scope);
    const pending: Pending = { given, done: made.catch(() => {}).finally(() => scope.pending.delete(pending)) };
    scope.pending.add(pending);
    return made;
  }

  private scopeOf({ source }: SetupRequest): Promise<Scope> {
    const { url, setup, env } = source.repository;
    const host = [this.sandbox.toolchains.env, this.env, this.guard.allowed, this.mirrors, process.version];
    const key = JSON.stringify([url, setup, env, host, Math.floor(Date.now() / FRESH_MS)]);
    const open = async (): Promise<Scope> => ({ known: await KnownSetups.open(this.cache, key), pending: new Set() });
    const scope = this.scopes.get(key) ?? open();
    this.scopes.set(key, scope);
    scope.catch(() => this.scopes.delete(key));
    return scope;
  }

  private leaseOf(known: KnownSetup): Promise<SetupResult> | undefined {
    if (!this.cache.has(known.key)) return undefined;
    return this.cache.lease(known.key, async () => {}).then((lease) => ({ ...lease, known }));
  }

  private async make(asked: Asked, scope: Scope): Promise<SetupResult> {
    const found = await scope.known.seedFor(asked);
    const seed = await (found && this.leaseOf(found.known));
    try {
      const result = await this.build(asked, seed, found?.share).catch((error: unknown) => {
        // A setup may not expect to find its own work.
        if (seed && (error instanceof SetupFailed || error instanceof CutShort)) return this.build(asked);
        throw error;
      });
      await scope.known.add(result.known);
      return result;
    } catch (error) {
      if (isBase(asked.given) && error instanceof Inconclusive) scope.failedOn = asked.given.digest;
      throw error;
    } finally {
      await seed?.release();
    }
  }

  private async build({ request, given }: Asked, seed?: SetupResult, share: Share = 'fetched'): Promise<SetupResult> {
    const { setup = '', env } = request.source.repository;
    const [key, startedAt] = [randomUUID(), Date.now()];
    let known!: KnownSetup;
    const lease = await this.cache.lease(key, async (folder) => {
      const place = { ...this.sandbox.makePlace(folder), env, mounts: request.whole.mounts };
      const downloads = downloadsOf(folder);
      await request.writeAll(place.directory);
      for (const name of INSTALLED) await removeInside(place.directory, name);
      await putOnBranch(request, place.directory);
      await this.sandbox.handOver(place.directory);
      if (seed) await sow(seed.path, folder, share === 'installed' && this.sight === 'none' ? 'fetched' : share);
      const run = async (): Promise<void> => this.run(await failingEarly(setup), place, downloads, request.signal);
      const inputs = await watchSetup(request, place.directory, this.sight, run);
      if (seed && !usedAsMuch(inputs.footprint, seed.known.footprint)) throw new CutShort();
      known = { ...given, ...inputs, key, startedAt, isSeeded: seed !== undefined };
      await setHeavyFoldersAside(folder, request.files.keys());
    });
    return { ...lease, known };
  }

  private async run(command: string, place: Place, downloads: Mount, signal?: AbortSignal): Promise<void> {
    const wheels = `${this.env.PIP_FIND_LINKS} ${this.env.UV_FIND_LINKS}`
      .split(/[ ,]/)
      .filter((path) => isAbsolute(path) && existsSync(path));
    const mounts = [downloads, ...wheels.map((path) => ({ source: path, target: path }))];
    const request = { command, env: this.env, mounts, timeoutSeconds: SETUP_SECONDS, signal };
    const opened = forClaims(this.sandbox.openAt({ ...place, path: { before: [OWN_PROGRAMS], after: [] } }));
    const result = await this.network.run(opened, request).finally(opened.dispose);
    if (result.exitCode === 0) return;

    const output = cleanLog(`${result.stdout}${result.stderr}`, this.secrets);
    const end = describeEnd(result, SETUP_SECONDS, this.sandbox.limits);
    const message = `The repository's setup failed (${end}):\n${excerpt(output, 2000)}${result.advice}`;
    if (missingTool(command, result) !== undefined) throw new MissingTool(message);
    throw result.timedOut || result.unreachable ? new Unreachable(message) : new SetupFailed(message);
  }
}
