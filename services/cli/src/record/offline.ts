import { createPublicKey, type KeyObject } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { type Expected, openAttestation } from '@countersign/audit/attestation';
import { checkExport } from '@countersign/audit/check-export';
import { Unproven } from '@countersign/audit/dsse';
import { inWords } from '@countersign/client/projects';
import { limits } from '@countersign/contracts/limits';
import type { Audit } from '@countersign/contracts/record';
import { Commit, seconds } from '@countersign/contracts/scalars';
import { streamDecoder } from '@countersign/repo/text';
import { REFUSED, UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { readText } from '../read-text';
import { findTree } from '../working-tree';

async function readKey(path: string): Promise<KeyObject> {
  const pem = await readText(path);
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // Refused below, like a key of another kind.
  }
  throw new UsageError(`${path} is not an Ed25519 public key. Get it with \`countersign audit key\`.`);
}

/** Not readline, which also breaks at U+2028, and an event may hold that. */
async function* linesOf(path: string): AsyncGenerator<string[]> {
  let decoder: ReturnType<typeof streamDecoder> | undefined;
  let rest = '';
  for await (const chunk of createReadStream(path, { highWaterMark: 4 * limits.eventBytes })) {
    decoder ??= streamDecoder(chunk as Buffer);
    const lines = (rest + decoder.decode(chunk as Buffer, { stream: true })).split(/\r?\n/);
    rest = lines.pop() ?? '';
    if (rest.length > 2 * limits.eventBytes) throw new Unproven('It has a line that is longer than any event.');
    yield lines.filter(Boolean);
  }
  if (rest) yield [rest];
}

function refuse(path: string, options: OutputOptions, error: unknown): undefined {
  if (!(error instanceof Unproven)) throw error;
  print(options, { ok: false, detail: error.message }, () => `REFUSED: ${path}. ${error.message}`);
  process.exitCode = REFUSED;
  return undefined;
}

/** Undefined when the file's checkpoint cannot be believed, which has then been said. */
export async function verifyExport(path: string, keyFile: string, options: OutputOptions): Promise<Audit | undefined> {
  return checkExport(linesOf(path), await readKey(keyFile)).catch((error: unknown) => refuse(path, options, error));
}

export type AttestationOptions = OutputOptions &
  Omit<Expected, 'tree' | 'maxAgeSeconds'> & { key: string; maxAge?: string };

function expectedBy({ commit, repository, task, maxAge }: AttestationOptions): Expected {
  if (commit === undefined && task === undefined)
    throw new UsageError('Say what must be attested: --commit or --task.');
  const [id, age] = [
    Commit.optional().safeParse(commit),
    seconds(Number.MAX_SAFE_INTEGER).optional().safeParse(maxAge),
  ];
  if (id.error) throw new UsageError(`--commit ${id.error.issues[0]?.message}.`);
  if (age.error) throw new UsageError('--max-age must be a duration such as "90s", "5m" or "1d".');
  return { commit: id.data, repository, task, maxAgeSeconds: age.data };
}

export async function checkAttestation(path: string, options: AttestationOptions): Promise<void> {
  const [expected, key, text] = [expectedBy(options), await readKey(options.key), await readText(path)];
  const tree = expected.commit && (await findTree(expected.commit, process.cwd()));
  try {
    const statement = openAttestation(text, key, { ...expected, tree });
    const { task_id, project, claimant, verifier, verified_at, disclosures } = statement.predicate.countersign;
    const lines = [
      `${expected.commit ?? task_id} is verified: task ${task_id}${inWords(project)}, claimed by ${claimant}, judged by ${verifier} at ${verified_at}.`,
      ...(disclosures.length > 0 ? [`Accepted disclosures: ${disclosures.join(', ')}.`] : []),
    ];
    print(options, { ok: true, statement }, () => lines.join('\n'));
  } catch (error) {
    refuse(path, options, error);
  }
}
