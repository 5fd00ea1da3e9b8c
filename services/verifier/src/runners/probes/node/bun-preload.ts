import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { PROBES } from '../layout';
import { enclosingRunner } from '../lineage';

// Bun runs this before any script. A Bun in `node_modules/.bin` comes before the shim on PATH, and it has no reporter
// that code can attach to, so its test run is handed to the wrapper from here.
const [, ...args] = readFileSync('/proc/self/cmdline', 'utf8').split('\0').slice(0, -1);
if (args.find((arg) => !arg.startsWith('-')) === 'test' && !enclosingRunner()) {
  const wrapped = ['bun-again', process.execPath, ...args];
  process.exit(spawnSync(`${PROBES}/shell/wrap.sh`, wrapped, { stdio: 'inherit' }).status ?? 1);
}
