import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { libraryFolders, unpackDebian } from './debian.js';
import { cacheFolder, isRoot } from './folders.js';
import { pathFolders, shellQuote, which } from './run.js';

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {[string, ...string[]]} commands
 * @property {string[]} debian The packages that hold it.
 * @property {RegExp} [unneeded] Dependencies that it runs without.
 * @property {(root: string) => string[]} [folders] Where Debian keeps it, when that is off PATH.
 */

/** @param {Program} program */
const privateRoot = (program) => join(cacheFolder(), 'programs', program.name);

/**
 * @param {Program} program
 * @param {string} root
 */
const foldersUnder = (program, root) => [
  ...(program.folders?.(root) ?? []),
  ...['usr/bin', 'usr/sbin'].map((folder) => join(root, folder)),
];

/**
 * @param {Program} program
 * @param {string[]} folders
 */
const holderOf = (program, folders) =>
  folders.find((folder) => program.commands.every((command) => which(command, [folder])));

/**
 * The folder that holds all of a program's commands: the system's, else the private copy, if there is one.
 * @param {Program} program
 */
export const locate = (program) =>
  holderOf(program, [...pathFolders(), ...foldersUnder(program, '/'), join(privateRoot(program), 'commands')]);

/** @param {Program} program */
export const installCommand = (program) =>
  ['update', `install -y ${program.debian.join(' ')}`]
    .map((args) => `${isRoot() ? '' : 'sudo '}apt-get ${args}`)
    .join(' && ');

/**
 * Writes a script per command that runs it with the libraries unpacked beside it.
 * @param {Program} program
 * @param {string} staging
 */
function writeCommands(program, staging) {
  const holder = holderOf(program, foldersUnder(program, staging));
  if (!holder) throw new Error(`The packages do not hold ${program.commands.join(' and ')}.`);
  /** @param {string} path */
  const final = (path) => privateRoot(program) + path.slice(staging.length);
  const libraries = shellQuote(libraryFolders(staging).map(final).join(':'));
  mkdirSync(join(staging, 'commands'));
  for (const command of program.commands) {
    const script = `#!/bin/sh\nLD_LIBRARY_PATH=${libraries} exec ${shellQuote(final(join(holder, command)))} "$@"\n`;
    writeFileSync(join(staging, 'commands', command), script, { mode: 0o755 });
  }
}

/**
 * Unpacks beside the final place and then renames, so that an interrupted or concurrent attempt leaves nothing half-made.
 * @param {Program} program
 */
async function unpack(program) {
  const root = privateRoot(program);
  mkdirSync(join(root, '..'), { recursive: true });
  const staging = mkdtempSync(`${root}.`);
  try {
    chmodSync(staging, 0o755);
    await unpackDebian(program.debian, staging, program.unneeded);
    writeCommands(program, staging);
    if (!existsSync(root)) renameSync(staging, root);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return join(root, 'commands');
}

/**
 * Like `locate`, but gets Debian's packages when the program is missing.
 * @param {Program} program
 * @returns {Promise<string>}
 */
export async function provide(program) {
  const found = locate(program);
  if (found) return found;
  if (!which('apt-get')) {
    throw new Error(
      `${program.name} is not installed. Put ${program.commands.join(' and ')} on PATH. On Debian: ${installCommand(program)}`,
    );
  }
  console.error(`Unpacking Debian's ${program.name} into ${privateRoot(program)}`);
  try {
    return await unpack(program);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.trim() : cause;
    throw new Error(`Could not get ${program.name}: ${reason}\nInstall it with: ${installCommand(program)}`, { cause });
  }
}

/**
 * The subfolders of `parent` whose names match, the highest version first.
 * @param {string} parent
 * @param {RegExp} pattern
 */
export const versionFolders = (parent, pattern) =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name));
