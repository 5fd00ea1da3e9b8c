import type { WrongTests } from '@countersign/contracts/kind';
import { limits } from '@countersign/contracts/limits';
import { isBlank } from '@countersign/contracts/scalars';
import type { Task } from '@countersign/contracts/task';

/** Agents write Markdown, so the line may be an item of a list, and the name may be bold or in backticks. */
const LINE = /^(?:[\s*+`-]|\d+[.)] )*(counter-\d+)[*`]* is wrong\**:\**(.*)$/i;

/** How an agent that makes no claim itself contests a counter-test, if its task has any. */
export const howToContest = ({ counter_tests: [first] = [] }: Task): string | undefined =>
  first && `To name a counter-test in wrong_tests, write a line "${first.name} is wrong: why" in your last message.`;

/** The counter-tests that a message contests, as a claim takes them. */
export function readContests(
  message: string,
  { counter_tests = [] }: Pick<Task, 'counter_tests'>,
): WrongTests | undefined {
  const lines = message.split(/\r?\n/).map((line) => LINE.exec(line.slice(0, limits.textLength)) ?? []);
  const contests = counter_tests.flatMap(({ name }) => {
    const [, , reason = ''] = lines.findLast(([, said]) => said?.toLowerCase() === name) ?? [];
    return isBlank(reason) ? [] : { test: name, reason: reason.trim() };
  });
  return contests.length > 0 ? contests : undefined;
}
