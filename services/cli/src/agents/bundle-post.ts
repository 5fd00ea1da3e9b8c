import { hash } from 'node:crypto';
import type { Client } from '@countersign/client/client';
import { limits } from '@countersign/contracts/limits';
import type { Output } from '@countersign/contracts/operations';

/** Half a megabyte takes this long at 10 KB a second. */
const PATIENT = { timeoutSeconds: 75 };

/** The server's bundles of one repository, as one clone uses them. */
export class BundlePost {
  constructor(
    private readonly client: Client,
    private readonly name: string,
    private readonly sender: string,
    /** The URL that the pool was seen to read. */
    public reached: string | undefined,
  ) {}

  find(ids: string[]): Promise<Output<'find_bundled'>> {
    return this.client.call('find_bundled', { name: this.name, commits: ids.slice(0, limits.listItems) });
  }

  /** `ids` are what it is to be looked up by. */
  async upload(bundle: Buffer, ids: string[]): Promise<void> {
    const { client, name, sender } = this;
    const digest = hash('sha256', bundle);
    for (let part = 0; part * limits.bundlePartBytes < bundle.length; part++) {
      const content = bundle.toString('base64', part * limits.bundlePartBytes, (part + 1) * limits.bundlePartBytes);
      await client.call('send_bundle_part', { name, digest, part, content }, PATIENT);
    }
    const [commits, standalone] = [ids.slice(0, limits.listItems), this.reached === undefined];
    await client.call('finish_bundle', { name, digest, commits, standalone, sender }, PATIENT);
  }
}
