import { describeClaimed } from '@countersign/contracts/criteria';
import type { Disclosure } from '@countersign/contracts/disclosure';
import { excerpt } from '@countersign/contracts/excerpt';
import type { ClaimedCriteria } from '@countersign/contracts/kind';
import type { Task } from '@countersign/contracts/task';
import { type Decision, invalid } from './decision';
import { triesAtTheWork } from './lineage';
import type { NewStep } from './steps';

const REASON_BYTES = 1000;

function requireCriterion(number: number, { length }: string[], pointer: string): void {
  if (number > length) invalid(pointer, `there is no criterion ${number}: the task has ${length}, counted from 1`);
}

export function checkClaimedCriteria(claimed: ClaimedCriteria, criteria: string[]): void {
  claimed.forEach(({ number }, index) => {
    const pointer = `/criteria/${index}/number`;
    requireCriterion(number, criteria, pointer);
    if (claimed.findIndex((other) => other.number === number) < index)
      invalid(pointer, `criterion ${number} is given twice. Give all its tests, or why it is unmet, in one entry`);
  });
}

export function checkProves(steps: NewStep[], criteria: string[]): void {
  steps.forEach(({ proves }, step) =>
    proves?.forEach((number, index) =>
      requireCriterion(number, criteria, `/verification_steps/${step}/proves/${index}`),
    ),
  );
}

/** The criteria that the open claim, or an earlier claim of the same files, says are unmet. */
export function unmetCriteria(decision: Decision, task: Task): Disclosure | undefined {
  const { criteria, result } = task.claims.at(-1) ?? {};
  if (!criteria && result?.tree === undefined) return undefined;
  const said = new Map<number, string>();
  const note = (who: string, number: number, unmet: string): void => {
    const words = describeClaimed({ number, unmet: excerpt(unmet, REASON_BYTES) }).replace(/\s+/g, ' ');
    if (number > 0 && !said.has(number)) said.set(number, `${who} that ${words}`);
  };
  for (const each of criteria ?? []) if ('unmet' in each) note('The claimant says', each.number, each.unmet);
  for (const { acceptance_criteria, claims } of result?.tree === undefined ? [] : triesAtTheWork(decision, task)) {
    for (const each of claims.flatMap((claim) => (claim.result?.tree === result?.tree && claim.criteria) || [])) {
      if (!('unmet' in each)) continue;
      // An assigner who starts over may have dropped the criterion, or put it elsewhere in the list.
      const number = task.acceptance_criteria.indexOf(acceptance_criteria[each.number - 1] ?? '') + 1;
      note('An earlier claim of the same files said', number, each.unmet);
    }
  }
  if (said.size === 0) return undefined;
  return { code: 'criteria_unproven', detail: [...said.values()].join('\n'), unmet: [...said.keys()] };
}
