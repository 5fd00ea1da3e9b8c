import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Runner } from './presets';

/** The agent did not get as far as saying that it was done. */
export class RunnerFailed extends Error {}

export interface Attempt {
  prompt: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  seconds: number;
  signal: AbortSignal;
}

/** Only the end of the output is kept, where the answer is. */
const KEPT_LENGTH = 8 << 20;

/** Runs an agent to its end, and answers with its last message. Whatever it left running in its group is ended too. */
export async function runAgent(
  runner: Runner,
  { prompt, cwd, env, seconds, signal }: Attempt,
): Promise<string | undefined> {
  signal.throwIfAborted();
  const child = spawn(runner.command, { shell: true, cwd, env, detached: true });
  const endGroup = (): void => {
    try {
      process.kill(-(child.pid as number), 'SIGKILL');
    } catch {
      // Nothing of the group is left.
    }
  };
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (chunk) => (output[name] = (output[name] + chunk).slice(-KEPT_LENGTH)));
  child.stdin.on('error', () => {}).end(prompt);

  let timedOut = false;
  const timer = setTimeout(() => ((timedOut = true), endGroup()), seconds * 1000);
  signal.addEventListener('abort', endGroup);
  child.once('exit', () => {
    endGroup();
    // A daemon that left the group may hold the pipes open for ever.
    setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), 1000).unref();
  });
  const [code, killedBy] = await once(child, 'close').finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', endGroup);
  });

  signal.throwIfAborted();
  if (timedOut) throw new RunnerFailed(`${runner.name} did not finish in ${seconds} s.`);
  if (code === 0) return runner.answer(output.stdout);
  const said = excerpt(`${output.stdout}${output.stderr}`.trim(), 2000);
  throw new RunnerFailed(`${runner.name} ended with ${killedBy ?? `exit code ${code}`}: ${said}`);
}
