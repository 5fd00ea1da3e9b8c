import type { CommandResult } from '@countersign/sandbox/bubblewrap';
import { MiB, type SandboxLimits } from '@countersign/sandbox/settings';

const size = (bytes: number): string => `${Math.round(bytes / MiB)} MiB`;

/** How a command ended, in words. */
export function describeEnd(result: CommandResult, timeoutSeconds: number, limits: SandboxLimits): string {
  if (result.timedOut) return `still running after ${timeoutSeconds} s`;
  const allowed = {
    memory: `${size(limits.memoryBytes)} of memory`,
    processes: `${limits.processes} processes and threads`,
    disk: `${size(limits.diskBytes)} of disk`,
    output: `${size(limits.outputBytes)} of output`,
  };
  return result.exceeded ? `ended for going past ${allowed[result.exceeded]}` : `exit code ${result.exitCode}`;
}

/** How shells and version managers say that a name is not on PATH. */
const NOT_FOUND = /(?:^|[ :])([\w.+-]{1,40}): (?:command )?not found$/m;
/** How make, env, timeout and other programs that start one say it. A shell says this only of a script. */
const NOT_STARTED = /^(?!\S*sh: )\S+: (?:[a-z ]+ )?['‘]?([\w.+-]{1,40})['’]?: No such file or directory$/m;
/** Python's answer to `-m`, where an import that fails has a traceback. */
const NO_MODULE = /^\S*python[\d.]*: No module named (\w+)$/m;
const LAST_LINES_LENGTH = 8192;

/**
 * The program whose absence kept a command from checking anything, whatever its name and whoever looked for it. Only
 * the base's run can tell whether the claim is the cause. A path, such as `./check.sh`, is the claim's to supply.
 */
export function missingTool(
  command: string,
  { exitCode, notFound, stdout, stderr }: CommandResult,
): string | undefined {
  const words = new Set(command.split(/[^\w.+-]+/));
  // This counts even with exit code 0, which `! grepp TODO` gives without having looked.
  const named = notFound.find((name) => words.has(name));
  if (named !== undefined || exitCode === 0) return named;
  const output = `${stdout.slice(-LAST_LINES_LENGTH)}\n${stderr.slice(-LAST_LINES_LENGTH)}`;
  const couldNotStart = exitCode === 127 || /\bError 127$/m.test(output);
  const reports = couldNotStart ? [NOT_FOUND, NOT_STARTED, NO_MODULE] : [NO_MODULE];
  return reports.map((report) => report.exec(output)?.[1]).find(Boolean);
}
