import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import { RUN } from '../layout';
import { settings } from '../run';

/** Runs in place of `program args`, and resolves to the exit code. */
export type Wrapper = (program: string, args: string[]) => Promise<number>;

function exitCodeOf(child: ChildProcess): Promise<number> {
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  return new Promise((resolve) => {
    child.on('error', () => resolve(127));
    child.on('close', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
}

export const runPlainly: Wrapper = (program, args) => exitCodeOf(spawn(program, args, { stdio: 'inherit' }));

/** Hands over a program's output and errors line by line. Without `onError` they come as one stream, in order. */
export function runByLine(
  command: string[],
  onOutput: (line: string) => void,
  onError?: (line: string) => void,
): Promise<number> {
  const script = `exec "$@"${onError ? '' : ' 2>&1'}`;
  const child = spawn('/bin/bash', ['-c', script, 'bash', ...command], { stdio: ['inherit', 'pipe', 'pipe'] });
  createInterface({ input: child.stdout }).on('line', onOutput);
  createInterface({ input: child.stderr }).on('line', onError ?? onOutput);
  return exitCodeOf(child);
}

/** The checkout's Go and Rust files with this ending, as absolute paths. */
export function sourceFiles(ending: string): string[] {
  const files = JSON.parse(readFileSync(`${RUN}/sources.json`, 'utf8')) as string[];
  return files.filter((file) => file.endsWith(ending)).map((file) => `${settings.root}/${file}`);
}

/** The places of the arguments that are neither an option nor the value of one. */
export const operandsAt = (args: string[], takesValue: RegExp): number[] =>
  args.flatMap((arg, at) => (arg.startsWith('-') || takesValue.test(args[at - 1] ?? '') ? [] : at));
