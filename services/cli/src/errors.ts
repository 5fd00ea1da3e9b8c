import { inert } from '@countersign/client/inert';
import { Problem } from '@countersign/contracts/problem';
import { printJson } from './output';
import { renderFindings } from './render/findings';

/** The server, or a check, said no. */
export const REFUSED = 1;
/** Nothing was decided: the command line or a file is wrong, or the server cannot be reached. */
export const NOT_DONE = 2;
/** A verdict, an approval or other work is still to come. */
export const STILL_OPEN = 3;

/** A mistake in what the user typed or saved. Its message says what to do. */
export class UsageError extends Error {}

/** Only a fault of ours is given with its stack. */
export function describeError(error: unknown): string {
  const expected =
    error instanceof UsageError ||
    (error instanceof Error && ('syscall' in error || ['GitError', 'UnusableClone'].includes(error.name)));
  return expected ? error.message : ((error as Error).stack ?? String(error));
}

/** Tells the user why a command failed, and answers with the exit code. */
export function reportError(error: unknown, json: boolean): number {
  if (!(error instanceof Problem)) {
    console.error(inert(`error: ${describeError(error)}`));
    return NOT_DONE;
  }
  const { code, detail, findings } = error.details;
  if (json) printJson(error.details);
  else console.error(inert([...(findings ? [renderFindings(findings)] : []), `error: ${detail} (${code})`].join('\n')));
  return error.retryable ? NOT_DONE : REFUSED;
}

/** Exits at once on a failure, since a half-started service would otherwise stay alive on its open connections. */
export const orExit =
  <Args extends unknown[]>(action: (...args: Args) => Promise<void>) =>
  (...args: Args): Promise<void> =>
    action(...args).catch((error: NodeJS.ErrnoException) => {
      console.error(`error: ${error.message || error.code}`);
      process.exit(1);
    });
