// `npm start [-- ARGUMENTS]`: installs, builds, and becomes `countersign ARGUMENTS`, by default `countersign up`.
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pathFolders } from '../libs/local/src/run.js';
import { fail, installAndBuild } from './workspace.js';

const npm = process.ppid;

try {
  installAndBuild();
} catch (error) {
  fail(error);
}

// npm passes on SIGINT and SIGTERM, but it cannot pass on a kill.
if (process.env.npm_command)
  setInterval(() => process.ppid !== npm && process.kill(process.pid, 'SIGTERM'), 250).unref();

const program = new URL('../dist/countersign.js', import.meta.url);
const args = process.argv.slice(2);
const namesCommand = args.some((arg, index) => (index === 0 && !arg.startsWith('-')) || /^--(help|version)$/.test(arg));
process.argv.splice(1, Infinity, fileURLToPath(program), ...(namesCommand ? args : ['up', ...args]));
// npm moves to the package's folder. Relative paths should mean what they did where the user typed them.
process.chdir(process.env.INIT_CWD ?? '.');
// npm puts this project's own tools on PATH, where a claim's steps would find them.
process.env.PATH = pathFolders()
  .filter((folder) => !/node_modules.\.bin$|node-gyp-bin$/.test(folder))
  .join(delimiter);
await import(program.href);
