import { limits } from '@countersign/contracts/limits';
import { idOfCommand } from '@countersign/proof/remarks';
import { failingIn, testsWith } from '@countersign/proof/report';
import { failsBeyondTests, hasTests } from '@countersign/proof/runs';
import type { Attempt } from './attempt';

/** A repository's settings are one event, and its steps need room there too. */
const MOST_BYTES = limits.eventBytes / 2;
const LONGEST_NAME = 1024;

const fits = (names: string[]): boolean =>
  names.length <= limits.listItems && Buffer.byteLength(JSON.stringify(names)) <= MOST_BYTES;

/** What fails in an attempt, named as a repository's `known_failures` names it. */
export interface Failing {
  committed: string[];
  /** A test that the person has just written may be the very thing that they are about to ask for. */
  inHand: string[];
}

export function failingNow({ runs }: Attempt, uncommitted: string[]): Failing {
  const tests = runs.filter(({ step }) => step.type === 'test');
  // A threshold of coverage, say, fails the command after its tests have passed.
  const commands = tests.filter(({ run }) => run.failure === 'exit' && failsBeyondTests(run) && hasTests(run));
  const isInHand = (id: string): boolean => uncommitted.some((path) => `${id}::`.startsWith(`${path}::`));
  const names = [
    ...commands.map(({ step }) => idOfCommand(step)),
    ...tests.flatMap(({ run }) => [...failingIn(run.report)]),
  ].filter((id) => id && id.length <= LONGEST_NAME);
  return { committed: names.filter((id) => !isInHand(id)), inHand: names.filter(isInHand) };
}

/** Those of before, less what passes now, and what fails now. Where they are too many, a file stands for its tests. */
export function knownFailuresAfter(attempt: Attempt, failing: string[]): string[] {
  const passing = new Set(
    attempt.runs.flatMap(({ step, run }) => [
      ...(run.failure ? [] : [idOfCommand(step)]),
      ...testsWith(run.report, 'passed').flatMap(({ id, unit }) => [id, unit]),
    ]),
  );
  const before = (attempt.settings.known_failures ?? []).filter((name) => !passing.has(name));
  const each = [...new Set([...before, ...failing])];
  if (fits(each)) return each;

  const units = new Map(
    attempt.runs.flatMap(({ run }) => testsWith(run.report, 'failed').map(({ id, unit }) => [id, unit])),
  );
  const byFile = [...new Set(each.map((id) => units.get(id) || id))];
  while (!fits(byFile)) byFile.length = Math.floor(byFile.length * 0.9);
  return byFile;
}
