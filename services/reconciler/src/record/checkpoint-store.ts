import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sequenceOf } from '@countersign/audit/chain';
import { inForce, openCheckpoint, signCheckpoint, worthKeeping } from '@countersign/audit/checkpoint';
import type { Checkpoint, Fault, Signed } from '@countersign/contracts/record';
import { createFile, keepFile, readIfThere, replaceFile } from '@countersign/local/shared-file';
import { decodeText } from '@countersign/repo/text';
import { Fingerprints } from './fingerprints';

export type StoredCheckpoint = Checkpoint & { signed: Signed };

interface LastAudit {
  time: string;
  fault?: Fault;
}

/** Positions are used again after a restore, so names sort by the number of restores first. */
const nameOf = ({ restores, position }: Checkpoint): string =>
  `${String(restores.length).padStart(4, '0')}-${sequenceOf(position)}.json`;

const newKey = (): string =>
  generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;

async function loadKey(folder: string, given?: string): Promise<KeyObject> {
  const path = given ?? join(folder, 'signing-key.pem');
  const pem = await (given ? readFile(given).then(decodeText) : keepFile(path, newKey));
  const key = pem.includes('PRIVATE KEY') ? createPrivateKey(pem) : undefined;
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new Error(`${path} must hold an Ed25519 private key, as \`openssl genpkey -algorithm ed25519\` makes one.`);
}

/** The key and all that was signed with it. A checkpoint is a file that never changes, so replicas can share the folder. */
export class CheckpointStore {
  readonly publicKey: string;
  readonly fingerprints: Fingerprints;
  private readonly checkpoints: string;
  private readonly auditFile: string;
  private opened = new Map<string, StoredCheckpoint>();

  private constructor(
    folder: string,
    readonly key: KeyObject,
  ) {
    this.publicKey = createPublicKey(key).export({ type: 'spki', format: 'pem' }) as string;
    this.fingerprints = new Fingerprints(join(folder, 'fingerprints'));
    this.checkpoints = join(folder, 'checkpoints');
    this.auditFile = join(folder, 'last-audit.json');
  }

  static async open(folder: string, keyFile?: string): Promise<CheckpointStore> {
    await mkdir(join(folder, 'checkpoints'), { recursive: true, mode: 0o700 });
    const store = new CheckpointStore(folder, await loadKey(folder, keyFile));
    await store.list();
    return store;
  }

  /** Those in force, oldest first. */
  async list(): Promise<StoredCheckpoint[]> {
    const names = (await readdir(this.checkpoints)).filter((name) => name.endsWith('.json')).sort();
    const opened = new Map<string, StoredCheckpoint>();
    for (const name of names) {
      const checkpoint = this.opened.get(name) ?? (await this.read(name));
      // Another replica has thinned it out, and so has signed a later one that the listing may lack.
      if (!checkpoint) return this.list();
      opened.set(name, checkpoint);
    }
    this.opened = opened;
    return inForce([...opened.values()]);
  }

  async add(checkpoint: Checkpoint): Promise<void> {
    await createFile(join(this.checkpoints, nameOf(checkpoint)), JSON.stringify(signCheckpoint(checkpoint, this.key)));
    const kept = worthKeeping(await this.list()).map(nameOf);
    const newest = kept.at(-1) ?? '';
    for (const name of this.opened.keys())
      if (name < newest && !kept.includes(name)) await rm(join(this.checkpoints, name), { force: true });
  }

  async lastAudit(): Promise<LastAudit | undefined> {
    const text = await readIfThere(this.auditFile);
    return text === undefined ? undefined : (JSON.parse(text) as LastAudit);
  }

  saveAudit(fault: Fault | undefined): Promise<void> {
    return replaceFile(this.auditFile, JSON.stringify({ time: new Date().toISOString(), fault }));
  }

  forgetAudit(): Promise<void> {
    return rm(this.auditFile, { force: true });
  }

  private async read(name: string): Promise<StoredCheckpoint | undefined> {
    const path = join(this.checkpoints, name);
    const text = await readIfThere(path);
    try {
      return text === undefined ? undefined : { ...openCheckpoint(text, this.key), signed: JSON.parse(text) as Signed };
    } catch (cause) {
      const detail = `The checkpoint ${path} cannot be trusted. ${(cause as Error).message}`;
      throw new Error(`${detail} Restore the folder and its key together.`, { cause });
    }
  }
}
