import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { excerpt } from '@countersign/contracts/excerpt';
import { removeInside } from '@countersign/sandbox/disk/confined-files';
import type { FolderCache, Lease } from '@countersign/sandbox/disk/folder-cache';
import { Inconclusive, MissingTool } from '@countersign/proof/inconclusive';
import type { Place } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { failingEarly } from '@countersign/repo/shell/failing-early';
import { decodeText } from '@countersign/repo/text';
import type { AddressGuard } from '../network/address-guard';
import { type MirrorSettings, mirrorSettings } from '../network/mirror-settings';
import { setupVariables } from '../network/registries';
import { SetupNetwork } from '../network/setup-network';
import type { PoolSettings } from '../settings';
import { describeEnd, missingTool } from '../steps/command-outcome';
import { cleanLog } from '../steps/log';
import { QUIET_TOOLS } from '../steps/tool-settings';
import { INSTALLED, OWN_PROGRAMS } from './apply-setup';
import { setHeavyFoldersAside } from './heavy-folders';
import type { Source } from './mirrors';
import { applyChanges, type Entry, readContents } from './overlays';
import { forClaims } from './sandbox-faults';
import { manifestsFor, reachesFurther } from './setup-inputs';
import { gitFoldersOf, type WholeCommit } from './whole-commit';

/** The setup ran and failed, and not for want of a tool, a registry or disk space. */
export class SetupFailed extends Inconclusive {
  override readonly culprit = 'setup';
}

/** The setup could not reach a host, or waited for one until its time was up. */
class Unreachable extends Inconclusive {
  override readonly culprit = 'network';
}

export interface SetupRequest {
  source: Source;
  /** The commit whose history the setup can read, if it is given one. */
  whole?: WholeCommit;
  /** Every file of the checkout. */
  files: Map<string, Entry>;
  /** Writes all of those into an empty folder. */
  writeAll(directory: string): Promise<void>;
  signal?: AbortSignal;
}

const SETUP_SECONDS = 30 * 60;
/** Dependencies are installed anew now and then, so that unpinned ones and upgraded toolchains are noticed. */
export const FRESH_MS = 7 * 24 * 3600_000;

/** Download caches that the installed result makes needless are kept out of it. */
const NO_DOWNLOAD_CACHES = { npm_config_cache: '/tmp/npm', PIP_NO_CACHE_DIR: '1', UV_CACHE_DIR: '/tmp/uv' };

/** Runs each repository's `setup` once for each set of files that it can see, and keeps the result. */
export class Setups {
  private readonly env: Record<string, string>;
  private readonly secrets: string[];
  private readonly mirrors: MirrorSettings;
  private readonly network: SetupNetwork;

  constructor(
    private readonly cache: FolderCache,
    private readonly sandbox: SandboxHost,
    private readonly guard: AddressGuard,
    settings: PoolSettings,
  ) {
    const passed = setupVariables(settings);
    this.env = { ...QUIET_TOOLS, ...NO_DOWNLOAD_CACHES, ...passed };
    this.secrets = settings.setupEnv.flatMap((name) => passed[name] ?? []);
    this.mirrors = mirrorSettings({ ...settings.environment, MAVEN_MIRROR_URL: passed.MAVEN_MIRROR_URL });
    this.network = new SetupNetwork(sandbox, guard, passed, this.mirrors);
  }

  /** Sets up from the manifests alone where that is known to be enough, and from the whole tree otherwise. */
  async result(request: SetupRequest): Promise<Lease> {
    const { source, files } = request;
    const { setup = '' } = source.repository;
    const paths = await manifestsFor(setup, files.keys());
    if (paths) {
      const wanted = new Set(paths);
      const manifests = new Map([...files].filter(([path]) => wanted.has(path)));
      const contents = [...(await readContents(source.mirror, manifests))];
      const texts = contents.map(([path, { bytes }]): [string, string] => [path, decodeText(Buffer.from(bytes))]);
      if (!(await reachesFurther(setup, texts))) {
        try {
          const writeAll = (directory: string): Promise<void> => applyChanges(source.mirror, manifests, directory);
          return await this.lease({ ...request, whole: undefined, files: manifests, writeAll });
        } catch (error) {
          if (!(error instanceof SetupFailed)) throw error;
        }
      }
    }
    return this.lease(request);
  }

  /** The key covers all that the setup can read, so its result is the one that this claim would get by itself. */
  private lease(request: SetupRequest): Promise<Lease> {
    const { whole } = request;
    const { url, setup = '', env } = request.source.repository;
    const files = [...request.files].map(([path, { mode, id }]) => `${path}\0${mode}${id}`).sort();
    const host = [
      this.sandbox.toolchains.env,
      this.env,
      this.guard.allowed,
      this.mirrors,
      process.version,
      Math.floor(Date.now() / FRESH_MS),
    ];
    return this.cache.lease(JSON.stringify([url, setup, env, host, whole?.digest, files]), async (folder) => {
      const place = { ...this.sandbox.makePlace(folder), env, mounts: whole?.mounts };
      await request.writeAll(place.directory);
      for (const name of INSTALLED) await removeInside(place.directory, name);
      await this.sandbox.handOver(place.directory);
      await this.run(await failingEarly(setup), place, request.signal);
      for (const path of whole ? gitFoldersOf(whole) : ['.git']) await removeInside(place.directory, path);
      await setHeavyFoldersAside(folder, request.files.keys());
    });
  }

  private async run(command: string, place: Place, signal?: AbortSignal): Promise<void> {
    const wheels = `${this.env.PIP_FIND_LINKS} ${this.env.UV_FIND_LINKS}`
      .split(/[ ,]/)
      .filter((path) => isAbsolute(path) && existsSync(path));
    const mounts = wheels.map((path) => ({ source: path, target: path }));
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
