import { posix } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';
import { isRunnerName } from '../runners/runners';
import type { ClaimedChange } from './claimed-change';
import { isTestFile } from './ownership/owned-paths';
import type { ReadyStep } from './ready-step';

const COMMAND_WORDS = /^(?:tests?|spec|run|npm|npx|pnpm|yarn|node|make|go|cargo|python3?|discover)$/;

const stemOf = (path: string): string => posix.basename(path).replace(/\..*/s, '');
const wordsOf = (command: string): string[] =>
  command
    .split(/[^\p{L}\p{N}_-]+/u)
    .filter((word) => /^[^-]/.test(word) && !COMMAND_WORDS.test(word) && !isRunnerName(word));

/** A test path that the base lacks is the maker's to write, so the base has no say in it. */
export function isMakersToWrite({ paths, files = {} }: ReadyStep, { base }: ClaimedChange): boolean {
  const known = [...base.keys(), ...Object.keys(files)];
  return paths?.every((path) => !path.includes('*') && !known.some((file) => isWithin(file, path))) ?? false;
}

/** Whether a command asks by name, as `cargo test --test rates` does, for a test file or folder that the claim added. */
export function namesNewTests({ command }: ReadyStep, { base, touched }: ClaimedChange): boolean {
  const isNew = (folder: string): boolean => ![...base.keys()].some((path) => isWithin(path, folder));
  const words = new Set(wordsOf(command));
  return [...touched]
    .filter((path) => isTestFile(path) && !base.has(path))
    .some((path) => words.has(stemOf(path)) || (words.has(stemOf(posix.dirname(path))) && isNew(posix.dirname(path))));
}

/** Whether it asks for tests of the base as well. The words in the path of a new file ask for nothing more. */
export function namesOldTests({ command, paths }: ReadyStep, { base, head }: ClaimedChange): boolean {
  const named = (paths ?? command.split(/[\s'"]+/))
    .map((word) => posix.normalize(word.replace(/\/(?:\.\.\.)?$/, '')))
    .filter((path) => path !== '.' && (base.has(path) || !head.has(path)));
  const words = new Set(paths ? [] : wordsOf(named.join(' ')));
  return [...base.keys()]
    .filter(isTestFile)
    .some((path) => words.has(stemOf(path)) || named.some((folder) => isWithin(path, folder)));
}
