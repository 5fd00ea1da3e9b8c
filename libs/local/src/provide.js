import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { cacheFolder, isRoot } from './folders.js';
import { pathFolders, run, which } from './run.js';
import { debianFolders, unpack } from './unpack.js';

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {[string, ...string[]]} commands
 * @property {string[]} [clients] More commands to offer from an unpacked copy, which may be absent.
 * @property {'Debian' | 'conda-forge'} source
 * @property {string[]} packages
 * @property {string} [release] The release of Debian to take it from, where the system's own may be too old.
 * @property {string[]} [probe] Arguments with which a working copy of the first command succeeds.
 * @property {RegExp} [answer] What the probe must print.
 * @property {RegExp} [unneeded] Debian dependencies that it runs without.
 * @property {(root: string) => string[]} [folders] Where Debian keeps it, when that is off PATH.
 * @property {(root: string) => Record<string, string[]>} [searchPaths] Variables that lead an unpacked copy to its files.
 * @property {(root: string) => void} [adjust] Does for an unpacked copy what installing would have.
 * @property {Record<string, string>} [interpreters] For a command that is a script, the command that runs it.
 */

/** @param {Program} program */
const privateFolder = (program) => join(cacheFolder(), program.source.toLowerCase(), program.name);

/** @param {Program} program */
export const privateCommands = (program) => join(privateFolder(program), 'bin');

/**
 * @param {Program} program
 * @param {string} folder
 */
function worksFrom({ commands, probe, answer = /^/ }, folder) {
  if (!commands.every((command) => which(command, [folder]))) return false;
  if (!probe) return true;
  const { status, stdout } = spawnSync(join(folder, commands[0]), probe, { encoding: 'utf8' });
  return status === 0 && answer.test(stdout);
}

/**
 * The folder that holds all of a program's commands: the system's, else the private copy, if there is one.
 * @param {Program} program
 * @param {string[]} [path]
 */
export const locate = (program, path = pathFolders()) =>
  [...path, ...debianFolders(program, '/'), privateCommands(program)].find((folder) => worksFrom(program, folder));

/** @param {Program} program */
const condaArguments = (program) =>
  ['create', '-y', '-p', privateFolder(program), '--override-channels', '-c', 'conda-forge'].concat(program.packages);

/** @param {string[]} packages */
export function aptCommand(packages) {
  const apt = isRoot() ? 'apt-get' : 'sudo apt-get';
  return `${apt} update && ${apt} install -y ${packages.join(' ')}`;
}

/** @param {Program} program */
const installCommand = (program) =>
  program.source === 'Debian' ? aptCommand(program.packages) : ['micromamba', ...condaArguments(program)].join(' ');

/** @param {Program} program */
async function fetchPrivately(program) {
  const installer = program.source === 'Debian' ? 'apt-get' : 'micromamba';
  if (!which(installer)) throw new Error(`there is no ${installer} here to fetch it with.`);
  console.error(`Unpacking ${program.source}'s ${program.name} into ${privateFolder(program)}`);
  if (program.source === 'Debian') await unpack(program, privateFolder(program));
  else await run(installer, condaArguments(program)).then(() => program.adjust?.(privateFolder(program)));
  if (!worksFrom(program, privateCommands(program))) throw new Error('the unpacked copy does not run here.');
  return privateCommands(program);
}

/**
 * Like `locate`, but fetches a private copy of a program that is missing, and leaves the system alone.
 * @param {Program} program
 * @returns {Promise<string>}
 */
export async function provide(program) {
  try {
    return locate(program) ?? (await fetchPrivately(program));
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message.trim();
    const remedy = `Put ${program.commands.join(' and ')} on PATH, or run: ${installCommand(program)}`;
    throw new Error(`${program.name} is missing: ${reason}\n${remedy}`, { cause });
  }
}
