import { isRunnerName } from '../runners/runners';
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

/** Programs that a pool or a setup provides. No claim is expected to supply one. */
const TOOLS =
  /^(node|npm|npx|pnpm|yarn|bun|deno|tsc|tsx|eslint|python[\d.]*|pip3?|uv|poetry|tox|go|cargo|rustc|java|mvn|gradle|ruby|bundle|php|dotnet|c?make|cc|gcc|g\+\+|clang|git|curl|jq|docker|kubectl|helm)$/;

/** How shells, env, make and version managers say it. */
const NOT_FOUND = /(?:^|[ :])'?([\w.+-]{1,40})'?: (?:command not found|not found|No such file or directory)$/gm;
const LAST_LINES_LENGTH = 8192;

/**
 * The program whose absence kept a command from checking anything. A path, such as `./check.sh`, and an unknown name
 * inside one of the claim's scripts are the claim's to supply, and do not count.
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
  if (/^\S*python[\d.]*: No module named pytest$/m.test(output)) return 'pytest';
  if (exitCode !== 127 && !/\bError 127$/m.test(output)) return undefined;
  const calledDirectly = new Set(command.split(/[\s;&|()]+/));
  return [...output.matchAll(NOT_FOUND)]
    .map(([line, name = '']) => ({ name, isProgram: line.endsWith('not found') }))
    .find(({ name, isProgram }) => TOOLS.test(name) || isRunnerName(name) || (isProgram && calledDirectly.has(name)))
    ?.name;
}
