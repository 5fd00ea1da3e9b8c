import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { privateCommands } from '@countersign/local/provide';
import { runnerPrograms } from '../../scripts/test-programs';

/** Vitest's global set-up. These go last on PATH, since a prefix from conda-forge brings many programs besides its own. */
export function setup() {
  const folders = runnerPrograms.map(privateCommands).filter((folder) => existsSync(folder));
  process.env.PATH = [process.env.PATH, ...folders].join(delimiter);
}
