import type { DisclosureCode } from '@countersign/contracts/disclosure';
import type { Task } from '@countersign/contracts/task';

const TIMES = 2;

const REMEDIES: Partial<Record<DisclosureCode, string>> = {
  change_not_demonstrated: 'Add a test that fails without your change to the code, and passes with it.',
  untested_change: 'Add a test that runs the changed code, and fails when that code is wrong.',
};

/**
 * What the maker of a held claim can mend before a person is asked. There is nothing once they have had their turns, or
 * have answered with the same files.
 */
function remediesFor({ status, claims, verification_steps }: Task): string[] {
  const { verdict, result, wrong_tests } = claims.at(-1) ?? {};
  const replaced = claims.filter((claim) => claim.replaced);
  if (status !== 'awaiting_approval' || replaced.length >= TIMES) return [];
  // A test that was rewritten as wrong is the maker's evidence, and only a person can let it count.
  if (wrong_tests?.length && verdict?.held_for?.includes('tests_changed')) return [];
  // No step would run a test that the maker added.
  if (verification_steps.every((step) => 'type' in step && step.type === 'http')) return [];
  if (result?.tree && replaced.some((claim) => claim.result?.tree === result.tree)) return [];
  return (verdict?.held_for ?? []).flatMap((code) => REMEDIES[code] ?? []);
}

export const isSentBack = (task: Task): boolean => remediesFor(task).length > 0;

/** `again` says how this agent makes its next claim. */
export const describeSendBack = (task: Task, again: string): string =>
  [
    'The checks pass, but they do not show that the change works. You can mend that, and it costs no strike.',
    ...remediesFor(task),
    `Then ${again}. If no test can show it, change nothing more and say why: a person then decides.`,
  ].join(' ');
