import type { DispatchedStep } from '@countersign/contracts/run';
import { expectationsOf } from '@countersign/contracts/step';
import { STARTS_TESTS } from '../runners/runners';
import { type Layout, resolveTestPaths } from '../runners/test-path';

/** A step whose test paths, if it was written with any, have been turned into a command. */
export interface ReadyStep extends DispatchedStep {
  paths?: string[];
  /** It was written as a command that does more than run tests, so later steps may rely on what it leaves. */
  builds?: boolean;
  /** What is left out for a suite that it disturbs: the canary in its files, or the probes altogether. */
  without?: 'canary' | 'probes';
}

const LAUNCHER = String.raw`(?:\w+=\S* )*(?:(?:npx|uv run|poetry run) )?(?:python[\d.]* -m )?`;
const RUNS_TESTS = new RegExp(String.raw`^${LAUNCHER}(?:${STARTS_TESTS})(?: [^;&|<>\n]*)?$`);
/** Endings that pass the output on, and leave the verdict to the runner. */
const SHOWS_OUTPUT = /(?: 2>&1)?(?: \| (?:tail|tee|cat)\b[^;&|<>\n]*)?$/;
/** After one of these, a line may not be a command, or its failure may not be the step's. */
const BREAKS_CHAIN = /[;|]|<<|^(?:set \+|(?:if|while|until|for|case) )/;
const RUNS_NONE = / --?(?:version|help|co|collect-only|fixtures|list\w*|no-run|showConfig|bench|c)\b/;

/**
 * A command step that needs a test runner to succeed is a test step by another name, and its exit code is as easy to
 * forge. One whose `expect` holds a number is left alone: it counts the tests itself, and would count the canary.
 */
export function asTestIfItIsOne(step: DispatchedStep): ReadyStep {
  if (step.type !== 'command') return step;
  const parts = step.command
    .replace(/[ \t]*\\\n\s*/g, ' ')
    .split(/&&|\n/)
    .map((part) => part.trim().replace(SHOWS_OUTPUT, ''))
    .filter((part) => part !== '' && !part.startsWith('#'));
  const runsTests = parts.some((part) => RUNS_TESTS.test(part) && !RUNS_NONE.test(part));
  const isPlainChain = parts.every((part) => !BREAKS_CHAIN.test(part));
  const counts = expectationsOf(step).some((text) => text !== 'status_code:0' && /\d/.test(text));
  return runsTests && isPlainChain && !counts ? { ...step, type: 'test', builds: parts.length > 1 } : step;
}

/** Turns the paths of a test step into a command, given the files that it will run among. */
export async function makeReady(step: DispatchedStep, { files, read }: Layout): Promise<ReadyStep> {
  if (step.type !== 'test') return step;
  const own = new Map(Object.entries(step.files ?? {}));
  const layout = { files: [...own.keys(), ...files], read: async (path: string) => own.get(path) ?? read(path) };
  return { ...step, ...(await resolveTestPaths(step.command, layout)) };
}
