import { cp, readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { DispatchedStep } from '@countersign/contracts/run';
import { isWithin } from '@countersign/repo/paths/is-within';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { HOME, type Mount } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { decodeText } from '@countersign/repo/text';
import type { Lendable, PoolSettings } from '../settings';

export interface Loan extends Lendable {
  notes: string[];
}

/** What a step gets from the pool. `withClaim` says that it runs among the claim's files. */
export function borrow(
  step: DispatchedStep,
  withClaim: boolean,
  { pool, lends }: Pick<PoolSettings, 'pool' | 'lends'>,
): Loan {
  const names = step.env ?? [];
  if (step.by_maker) {
    const asked = step.network === true || names.length > 0;
    const notes = asked
      ? ['A maker wrote this step, so it ran without the network and variables that it asks for.']
      : [];
    return { env: {}, files: [], network: false, notes };
  }
  const lacking = names.find((name) => !Object.hasOwn(lends.env, name));
  if (lacking !== undefined) {
    throw new Inconclusive(
      `The pool ${pool} does not lend ${lacking}. Its operator must set it and list it in COUNTERSIGN_LEND_ENV.`,
    );
  }
  if (!withClaim) return { ...lends, network: step.network !== false, notes: [] };
  if (step.network && !lends.network) {
    throw new Inconclusive(
      `The pool ${pool} does not give a claim's code the network. Its operator can set COUNTERSIGN_LEND_NETWORK=true.`,
    );
  }
  const env = Object.fromEntries(Object.entries(lends.env).filter(([name]) => names.includes(name)));
  // A lent file goes with the variable that names it, as a kubeconfig does with KUBECONFIG.
  const named = Object.values(env).flatMap((value) => value.split(':'));
  const files = lends.files.filter((file) => named.some((path) => isWithin(path, file)));
  return { env, files, network: step.network === true, notes: [] };
}

export interface LentFiles {
  mounts: Mount[];
  /** The words in them that could be credentials. */
  secrets: string[];
  dispose(): Promise<void>;
}

const POSSIBLE_SECRET =
  /(?=[\w+/.~-]*\d)[\w+/.~-]{16,}=*|(?<=(?:password|token|secret|key)["']? ?[:= ] ?["']?)[^\s"']{6,}/gi;
export const MAX_SECRETS = 500;

/** The words of a lent file that could be credentials. */
export const secretsIn = (text: string): string[] => [
  ...(/^\S+\s*$/.test(text) ? [text.trim()] : []),
  ...(text.match(POSSIBLE_SECRET) ?? []),
];

/**
 * Copies of the files as they are now, which the sandbox's user can read whatever their mode, mounted where the
 * originals are. Given the operator's `home`, one from there is in the sandbox's as well, as ~/.kube/config.
 */
export async function lendFiles(files: string[], sandbox: SandboxHost, home?: string): Promise<LentFiles> {
  if (files.length === 0) return { mounts: [], secrets: [], dispose: async () => {} };
  const folder = await sandbox.shareFolder();
  try {
    const mounts: Mount[] = [];
    for (const [index, file] of files.entries()) {
      const source = join(folder.directory, String(index));
      await cp(file, source, { recursive: true, dereference: true });
      mounts.push({ source, target: file });
      if (home && isWithin(file, home)) mounts.push({ source, target: join(HOME, relative(home, file)) });
    }
    const secrets = new Set<string>();
    for (const name of await readdir(folder.directory, { recursive: true })) {
      const path = join(folder.directory, name);
      if (!(await stat(path)).isFile()) continue;
      for (const word of secretsIn(decodeText(await readFile(path)))) secrets.add(word);
    }
    await sandbox.handOver(folder.directory);
    return { mounts, secrets: [...secrets].slice(0, MAX_SECRETS), dispose: folder.dispose };
  } catch (cause) {
    await folder.dispose();
    throw new Inconclusive(`A file that the pool lends cannot be read: ${(cause as Error).message}`, { cause });
  }
}
