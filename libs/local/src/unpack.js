import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { libraryFolders, unpackDebian } from './debian.js';
import { isRoot } from './folders.js';
import { run, shellQuote, which } from './run.js';

/** @typedef {import('./provide.js').Program} Program */

/** With this name the verifier's sandbox takes the files for a part of the toolchain in `bin`, and shows them. */
const FILES = 'libexec';

/**
 * Where Debian's packages put a program's commands, under `root`.
 * @param {Program} program
 * @param {string} root
 */
export const debianFolders = (program, root) => [
  ...(program.folders?.(root) ?? []),
  ...['usr/bin', 'usr/sbin'].map((folder) => join(root, folder)),
];

/**
 * Writes a script per command that runs it with the libraries unpacked beside it.
 * @param {Program} program
 * @param {string} staging
 * @param {string} target
 */
function writeCommands(program, staging, target) {
  const root = join(staging, FILES);
  const quote = (/** @type {string} */ path) => shellQuote(path.replace(staging, () => target));
  const searchPaths = Object.entries({ LD_LIBRARY_PATH: libraryFolders(root), ...program.searchPaths?.(root) })
    .filter(([, folders]) => folders.length > 0)
    .map(([name, folders]) => `export ${name}=\${${name}:+$${name}:}${folders.map(quote).join(':')}\n`);

  mkdirSync(join(staging, 'bin'));
  for (const command of [...program.commands, ...(program.clients ?? [])]) {
    // A command that the system already has is not among the unpacked files.
    const path = which(command, [...debianFolders(program, root), '/usr/bin']);
    if (!path && !program.commands.includes(command)) continue;
    if (!path) throw new Error(`The packages do not hold ${command}.`);
    const interpreter = program.interpreters?.[command];
    const words = interpreter ? [join(staging, 'bin', interpreter), path] : [path];
    const script = `#!/bin/sh\n${searchPaths.join('')}exec ${words.map(quote).join(' ')} "$@"\n`;
    writeFileSync(join(staging, 'bin', command), script, { mode: 0o755 });
  }
}

/**
 * Makes `target/bin` hold a program's commands, from Debian's packages.
 * The folder gets its name last, so an interrupted or concurrent attempt leaves nothing half-made there.
 * @param {Program} program
 * @param {string} target
 */
export async function unpack(program, target) {
  const created = mkdirSync(dirname(target), { recursive: true });
  const staging = mkdtempSync(`${target}.`);
  try {
    await unpackDebian(program, join(staging, FILES));
    program.adjust?.(join(staging, FILES));
    writeCommands(program, staging, target);
    // Whatever the umask, since root runs these programs as other users.
    if (isRoot()) await run('chmod', ['-R', 'a+rX', created ?? staging]);
    if (!existsSync(target)) renameSync(staging, target);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
