import type { Claim, RecordedResult } from '@countersign/contracts/claim';
import type { Task } from '@countersign/contracts/task';

export interface CriterionView {
  text: string;
  /** The tests and steps that were seen to show it. */
  witnesses: string[];
  /** What the claimant says of it, or that nothing shows it. */
  remark?: string;
}

/** Each criterion with what shows it. Only a run that passed shows anything. */
export function viewCriteria(task: Task, claim: Claim, result: RecordedResult): CriterionView[] {
  if (result.outcome !== 'passed') return [];
  const { acceptance_criteria: texts, verification_steps, makers } = task;
  const passed = new Set(result.steps.filter(({ status }) => status === 'passed').map(({ name }) => name));
  const proving = verification_steps.filter(
    ({ name, soft, author }) => passed.has(name) && !soft && !makers.includes(author),
  );
  return texts.map((text, at) => {
    const number = at + 1;
    const said = claim.criteria?.filter((each) => each.number === number) ?? [];
    const unmet = said.find((each) => 'unmet' in each)?.unmet;
    const named = said.flatMap((each) => ('tests' in each ? each.tests : []));
    const tied = result.evidence?.criteria.find((each) => each.number === number)?.witnesses ?? [];
    const witnesses = [
      // With one criterion, whatever shows the change shows that one.
      ...(texts.length === 1 && tied.length === 0 && unmet === undefined ? (result.shown?.witnesses ?? []) : tied),
      ...proving.filter((step) => 'proves' in step && step.proves?.includes(number)).map(({ name }) => `step ${name}`),
    ];
    const lack =
      named.length > 0
        ? `No witness was seen among the tests that the claimant names: ${named.join('; ')}`
        : 'No witness is tied to it.';
    const remark =
      unmet === undefined ? (witnesses.length > 0 ? undefined : lack) : `The claimant says that it is unmet: ${unmet}`;
    return { text, witnesses: [...new Set(witnesses)], remark };
  });
}
