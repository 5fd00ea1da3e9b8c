import type { RecordedResult } from '@countersign/contracts/claim';
import type { CounterTestResult } from '@countersign/contracts/counter-test';
import { COUNTER_TEST_OUTCOMES, counterTestsWith, isNewlyKept } from '@countersign/contracts/counter-test-outcomes';
import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from './decision';

export function keepCounterTests(decision: Decision, id: string, { counter_tests = [] }: RecordedResult): void {
  for (const { name, criterion, command, files, notes } of counter_tests.filter(isNewlyKept))
    decision.emit('counter_test.kept', id, { name, criterion, command, files, notes });
}

/** Starting over sheds a counter-test only with its criterion or its repository. A regression begins new work. */
export function inheritCounterTests(decision: Decision, id: string, before: Task): void {
  const { acceptance_criteria, repository } = decision.task(id);
  if (before.regression || repository?.name !== before.repository?.name) return;
  for (const test of before.counter_tests ?? []) {
    const criterion = acceptance_criteria.indexOf(before.acceptance_criteria[test.criterion - 1] ?? '') + 1;
    if (criterion > 0) decision.emit('counter_test.kept', id, { ...test, criterion });
  }
}

export const hasEveryCounterTest = ({ counter_tests: kept = [] }: Task, { counter_tests }: RecordedResult): boolean =>
  kept.every(({ name }) => counter_tests?.some((result) => result.kept && result.name === name));

/** Names the gap, if a counter-test rejects the claim. */
export function gapInCounterTests({ counter_tests }: RecordedResult): string | undefined {
  const failed = counterTestsWith('failed', counter_tests);
  if (failed.length === 0) return undefined;
  const names = failed.map(({ name, criterion }) => `${name} (criterion ${criterion})`).join(', ');
  return `The claim fails the reviewer’s ${names}. Mend the code: every later claim must pass ${failed.length > 1 ? 'them' : 'it'}. If a counter-test asks for something that its criterion does not, name it in wrong_tests, and a person will decide.`;
}

const sentence = ({ name, criterion, status }: CounterTestResult): string =>
  `The reviewer’s ${name} (criterion ${criterion}) rejected an earlier claim. This time it ${COUNTER_TEST_OUTCOMES[status]}.`;

/**
 * The counter-tests that once rejected a claim and that the open claim has neither passed nor failed. An earlier claim
 * of the same files counts too, so that luck does not get them through.
 */
export function counterTestDisclosures({ claims }: Task): Disclosure[] {
  const open = claims.at(-1)?.result;
  const ofTree = claims.flatMap(({ result }) => (result?.tree === open?.tree && result?.counter_tests) || []);
  const kept = ofTree.filter((result) => result.kept);
  const contested = counterTestsWith('contested', open?.counter_tests);
  const disclose = (
    code: Disclosure['code'],
    results: CounterTestResult[],
    more?: Partial<Disclosure>,
  ): Disclosure[] =>
    results.length > 0 ? [{ code, detail: [...new Set(results.map(sentence))].join('\n'), ...more }] : [];
  return [
    ...disclose(
      'tests_changed',
      [...contested, ...counterTestsWith('not_run', kept)],
      contested.length > 0 ? { contested: contested.map(({ name }) => name) } : {},
    ),
    ...disclose('flaky', counterTestsWith('flaky', kept)),
  ];
}
