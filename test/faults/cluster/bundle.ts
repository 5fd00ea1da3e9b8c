import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

export interface Mutation {
  find: RegExp;
  put: string;
}

/** Copies the build into `folder`, out of reach of a rebuild, and changes the copy. Answers with its program. */
export function copyBundle(folder: string, mutation?: Mutation): string {
  const dist = join(folder, 'dist');
  cpSync(join(ROOT, 'dist'), dist, { recursive: true });
  for (const name of ['node_modules', 'package.json']) symlinkSync(join(ROOT, name), join(folder, name));
  if (mutation) mutate(dist, mutation);
  return join(dist, 'countersign.js');
}

function mutate(dist: string, { find, put }: Mutation): void {
  const scripts = readdirSync(dist).flatMap((name) => (name.endsWith('.js') ? join(dist, name) : []));
  const matching = scripts.filter((path) => find.test(readFileSync(path, 'utf8')));
  if (matching.length === 0) throw new Error(`Nothing in the build matches ${find}. Bring its safeguard up to date.`);
  for (const path of matching) writeFileSync(path, readFileSync(path, 'utf8').replace(find, put));
}
