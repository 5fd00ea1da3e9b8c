import { hash } from 'node:crypto';
import { readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';

function orNothing<Found>(look: () => Found): Found | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** A file, or what a folder holds. Names that start with a dot are caches, which come and go. */
function listing(path: string, describe: (found: Stats) => unknown, recursive = false): unknown[] {
  const names = orNothing(() => readdirSync(path, { recursive, encoding: 'utf8' })) ?? [''];
  return names
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => [name, orNothing(() => describe(statSync(join(path, name))))]);
}

/** Countersign's own files, whose names hold their hashes once they are built. Their times are those of an install. */
let ownFiles: unknown[] | undefined;

/**
 * It changes when a toolchain's program is replaced, added or removed, and with Countersign itself, whose probes make a
 * run what it is. Workers of one image have the same.
 */
export function machineDigest({ toolchains, limits }: Pick<SandboxHost, 'toolchains' | 'limits'>): string {
  ownFiles ??= listing(fileURLToPath(new URL('.', import.meta.url)), (found) => found.isFile() && found.size, true);
  const programs = [...new Set([...toolchains.env.PATH.split(':'), ...toolchains.paths])].map((path) =>
    listing(path, ({ size, mtimeMs }) => `${size} ${Math.floor(mtimeMs / 1000)}`),
  );
  const settings = canonicalJson({ env: toolchains.env, limits });
  return hash('sha256', JSON.stringify([process.version, process.arch, settings, ownFiles, programs]));
}
