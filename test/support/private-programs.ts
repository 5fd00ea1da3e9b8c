import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { privateCommands } from '@countersign/local/provide';
import { deploymentPrograms, pythonRunners, testPrograms } from '../../scripts/test-programs';

/** Vitest's global set-up. A private copy exists only where the system's was missing or broken, so it goes first on PATH. */
export function setup() {
  // That Python is called by its path, and must not hide the usual one.
  const programs = [...testPrograms, ...deploymentPrograms].filter((program) => program !== pythonRunners);
  const folders = programs.map(privateCommands).filter((folder) => existsSync(folder));
  process.env.PATH = [...folders, process.env.PATH].join(delimiter);
}
