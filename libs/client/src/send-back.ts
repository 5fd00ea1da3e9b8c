import type { Claim } from '@countersign/contracts/claim';
import { saySame } from '@countersign/contracts/criteria';
import type { DisclosureCode } from '@countersign/contracts/disclosure';
import type { Task } from '@countersign/contracts/task';

const TIMES = 2;

export const REMEDIES: Partial<Record<DisclosureCode, string>> = {
  change_not_demonstrated: 'Add a test that fails without your change to the code, and passes with it.',
  untested_change: 'Add a test that runs the changed code, and fails when that code is wrong.',
  criteria_unproven:
    'Give each criterion a test of its own that fails without your change, and name the tests of every criterion in your next claim.',
};

/** A criterion that the maker calls unmet is for a person to decide on, so only what the run itself found counts. */
const lacksWitnesses = ({ result, criteria = [] }: Claim, { length }: string[]): boolean =>
  criteria.filter((each) => 'unmet' in each).length < length &&
  Boolean(result?.disclosures.some(({ code }) => code === 'criteria_unproven'));

/**
 * What the maker of a held claim can mend before a person is asked. There is nothing once they have had their turns, or
 * have answered with the same files and named no other tests.
 */
function mendable({ status, claims, verification_steps, acceptance_criteria }: Task): DisclosureCode[] {
  const held = claims.at(-1);
  const replaced = claims.filter((claim) => claim.replaced);
  if (!held || status !== 'awaiting_approval' || replaced.length >= TIMES) return [];
  const { verdict, result, wrong_tests, criteria } = held;
  // A test that was rewritten as wrong is the maker's evidence, and only a person can let it count.
  if (wrong_tests?.length && verdict?.held_for?.includes('tests_changed')) return [];
  // No step would run a test that the maker added.
  if (verification_steps.every((step) => 'type' in step && step.type === 'http')) return [];
  const ofSameFiles = replaced.filter((claim) => result?.tree && claim.result?.tree === result.tree);
  return (verdict?.held_for ?? []).filter((code) =>
    code === 'criteria_unproven'
      ? lacksWitnesses(held, acceptance_criteria) && !ofSameFiles.some((claim) => saySame(claim.criteria, criteria))
      : code in REMEDIES && ofSameFiles.length === 0,
  );
}

export const isSentBack = (task: Task): boolean => mendable(task).length > 0;

/** `again` says how this agent makes its next claim, and `naming` how it ties tests to criteria. */
export const describeSendBack = (task: Task, again: string, naming?: string): string =>
  [
    'The checks pass, but they do not show that the change works. You can mend that, and it costs no strike.',
    ...mendable(task).map((code) => REMEDIES[code]),
    ...(naming && mendable(task).includes('criteria_unproven') ? [naming] : []),
    `Then ${again}. If no test can show it, change nothing more and say why: a person then decides.`,
  ].join(' ');
