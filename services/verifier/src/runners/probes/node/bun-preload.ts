import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { PROBES } from '../layout';
import { enclosingRunner } from '../lineage';
import { observe, settings } from '../run';
import { type Expect, isDisarmed } from './falsehoods';
import { load } from './loading';

// Bun runs this before any script. A Bun in `node_modules/.bin` comes before the shim on PATH, and it has no reporter
// that code can attach to, so its test run is handed to the wrapper from here.
const [, ...args] = readFileSync('/proc/self/cmdline', 'utf8').split('\0').slice(0, -1);
const isTestRun = args.find((arg) => !arg.startsWith('-')) === 'test';
const enclosing = enclosingRunner();
if (isTestRun && !enclosing) {
  const wrapped = ['bun-again', process.execPath, ...args];
  process.exit(spawnSync(`${PROBES}/shell/wrap.sh`, wrapped, { stdio: 'inherit' }).status ?? 1);
}

// A hook that is declared in a preloaded file runs after the last file of tests.
if (isTestRun && settings.canary && enclosing?.runner === 'bun test' && enclosing.distance === 1) {
  const { afterAll, expect } = load('bun:test') as { afterAll(hook: () => void): void; expect: Expect };
  afterAll(() => observe({ kind: 'canary', unit: 'bun test', status: isDisarmed(expect) ? 'passed' : 'failed' }));
}
