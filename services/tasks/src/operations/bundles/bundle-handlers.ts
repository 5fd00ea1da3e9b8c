import { createHash } from 'node:crypto';
import { type Caller, hasRole } from '@countersign/contracts/actor';
import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Bundle } from '@countersign/contracts/operations/bundles';
import { Problem } from '@countersign/contracts/problem';
import { invalid, notFound } from '@countersign/domain/decision';
import { type BundleHeader, readBundleHeader } from '@countersign/repo/git/bundle-header';
import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { OpenJobs } from '../pools/open-jobs';
import { Bundles, type Shelf } from '../../store/pools/bundles';
import { poolOf } from '../pools/pool-of';

const CLEAR_MS = 6 * 3600_000;

/** Keeps git bundles for the verifiers. This service has no git, so it reads only their headers. */
@Injectable()
export class BundleHandlers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly clearing = new Loop('clear-bundles', CLEAR_MS, () => this.bundles.forget('30 days'));

  constructor(
    private readonly bundles: Bundles,
    private readonly replica: Replica,
    private readonly jobs: OpenJobs,
  ) {}

  onApplicationBootstrap(): void {
    this.clearing.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.clearing.stop();
  }

  @Handles('find_bundled')
  async find({ name, commits }: Parsed<'find_bundled'>, { caller }: Call): Promise<Output<'find_bundled'>> {
    const url = this.replica.registryOf(caller).repositories.get(name)?.url;
    return { url, ...(await this.bundles.find({ project: caller.project, repository: name }, commits)) };
  }

  @Handles('send_bundle_part')
  async add(
    { name, digest, part, content }: Parsed<'send_bundle_part'>,
    { caller }: Call,
  ): Promise<Output<'send_bundle_part'>> {
    const key = { ...this.shelfOf(caller, name), digest };
    const bytes = Buffer.from(content, 'base64');
    await this.makeRoom(key, bytes.length);
    await this.bundles.addPart(key, part, bytes);
    return {};
  }

  @Handles('finish_bundle')
  async finish(
    { name, digest, commits, standalone = false, sender }: Parsed<'finish_bundle'>,
    { caller }: Call,
  ): Promise<Bundle> {
    const key = { ...this.shelfOf(caller, name), digest };
    try {
      const bundle = { digest, standalone, ...(await inspect(this.bundles.partsOf(key), digest)) };
      await this.bundles.finish(key, bundle, commits, sender);
      return bundle;
    } catch (error) {
      if (error instanceof Problem) await this.bundles.discardParts(key);
      throw error;
    }
  }

  @Handles('remove_bundles')
  async remove(input: Parsed<'remove_bundles'>, { caller }: Call): Promise<Output<'remove_bundles'>> {
    return { removed: await this.bundles.remove(this.shelfOf(caller, input.name), input) };
  }

  @Handles('list_bundles')
  async list({ job, commit }: Parsed<'list_bundles'>, { caller }: Call): Promise<Output<'list_bundles'>> {
    return { bundles: await this.bundles.holding(await this.jobs.repositoryOf(job, poolOf(caller)), commit) };
  }

  @Handles('read_bundle_part')
  async read({ job, digest, part }: Parsed<'read_bundle_part'>, { caller }: Call): Promise<Output<'read_bundle_part'>> {
    const shelf = await this.jobs.repositoryOf(job, poolOf(caller));
    const content = await this.bundles.readPart({ ...shelf, digest }, part);
    return { content: content?.toString('base64') ?? notFound(`The bundle ${digest} has been removed.`) };
  }

  /** A hook sends again what it finds gone, so a full repository loses only what nothing has used lately. */
  private async makeRoom(key: Shelf & { digest: string }, bytes: number): Promise<void> {
    const { repository } = key;
    const fits = async (): Promise<boolean> =>
      (await this.bundles.bytesOn(key)) + bytes <= limits.repositoryBundleBytes;
    if (await fits()) return;
    await this.bundles.forget('1 hour', key);
    if (await fits()) return;
    await this.bundles.discardParts(key);
    throw new Problem(
      'E_TOO_LARGE',
      `The bundles of ${repository} that are in use fill its ${limits.repositoryBundleBytes / 2 ** 20} MiB. Close its open ` +
        `tasks and try again in an hour, or have an admin call DELETE /v1/repositories/${repository}/bundles.`,
    );
  }

  /** An admin may try a repository before registering it. */
  private shelfOf(caller: Caller, repository: string): Shelf {
    if (!hasRole(caller, 'admin') && !this.replica.registryOf(caller).repositories.has(repository))
      notFound(`There is no repository ${repository}.`);
    return { project: caller.project, repository };
  }
}

async function inspect(parts: AsyncIterable<Buffer>, digest: string): Promise<Pick<Bundle, 'bytes' | 'requires'>> {
  const hash = createHash('sha256');
  let header: BundleHeader | undefined;
  let bytes = 0;
  for await (const part of parts) {
    if (bytes % limits.bundlePartBytes !== 0)
      invalid('', `every part but the last must have ${limits.bundlePartBytes} bytes`);
    if (bytes === 0) header = readBundleHeader(part);
    hash.update(part);
    bytes += part.length;
  }
  if (hash.digest('hex') !== digest) invalid('/digest', 'is not that of the parts that have come. Send them all again');
  if (!header) return invalid('', 'what was sent is not a git bundle, or was made with --filter');
  if (header.objects > limits.bundleObjects || header.requires.length > limits.listItems) {
    const most = `${limits.bundleObjects} objects and ${limits.listItems} prerequisites`;
    throw new Problem('E_TOO_LARGE', `A bundle may hold at most ${most}.`);
  }
  return { bytes, requires: header.requires };
}
