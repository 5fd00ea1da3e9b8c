import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { CounterTest, CounterTestResult } from '@countersign/contracts/counter-test';
import { contestedCriteria, counterTestsWith } from '@countersign/contracts/counter-test-outcomes';
import type { WrongTests } from '@countersign/contracts/kind';
import { isNamed } from '@countersign/proof/tests/identity';
import type { Ask } from './ask-reviewer';
import type { CounterTestRuns } from './counter-test-runs';
import { type Material, promptFor, secondPromptFor } from './prompt';
import { type Judged, readAnswer, readSecondAnswer, UnreadableAnswer, type WrittenTest } from './read-answer';

const newId = (): string => randomBytes(8).toString('hex');

/** Runs the tests that rejected earlier claims. A maker contests one by its name, one of its files or a test in it. */
export async function runKept(
  kept: CounterTest[],
  runs: CounterTestRuns,
  wrong: WrongTests = [],
): Promise<CounterTestResult[]> {
  const results: CounterTestResult[] = [];
  for (const test of kept) {
    const { status, output, failures = [] } = await runs.run(test);
    const ids = [test.name, ...Object.keys(test.files ?? {}), ...failures.map(({ id }) => id)];
    const isContested = status === 'failed' && wrong.some((each) => ids.some((id) => isNamed({ id }, each.test)));
    results.push({ ...test, kept: true, status: isContested ? 'contested' : status, output });
  }
  return results;
}

/** Names the tests that are worth running. Another test of a contested criterion would strike the maker for the contest. */
function newTests(written: WrittenTest[], kept: CounterTestResult[]): CounterTest[] {
  const last = Math.max(0, ...kept.map(({ name }) => Number(/\d+$/.exec(name)?.[0] ?? 0)));
  return written
    .filter(({ criterion }) => !contestedCriteria(kept).includes(criterion))
    .filter(({ command, files }) => !kept.some((old) => old.command === command && isDeepStrictEqual(old.files, files)))
    .map((test, index) => ({ name: `counter-${last + index + 1}`, ...test }));
}

/** Asks the reviewer, runs the tests that it wrote, and asks again unless they all bear out what it said. */
export async function reviewClaim(
  material: Material,
  ask: Ask,
  runs: CounterTestRuns | undefined,
): Promise<{ judged: Judged; results: CounterTestResult[] }> {
  const criteria = material.review.acceptance_criteria;
  const firstId = newId();
  const { tests, ...first } = await ask({
    prompt: promptFor(firstId, material),
    read(message, clean) {
      const answer = readAnswer(message, { id: firstId, criteria }, clean);
      if (!runs && answer.tests.length > 0)
        throw new UnreadableAnswer('/counter_tests: the task has no repository to run them in');
      return answer;
    },
  });
  const results: CounterTestResult[] = [];
  for (const test of newTests(tests, material.result.counter_tests ?? [])) {
    const { status, output } = await (runs as CounterTestRuns).runNew(test);
    results.push({ ...test, status, output });
  }
  if (results.every(({ status, criterion }) => status === 'passed' && first.criteria[criterion - 1]?.status === 'met'))
    return { judged: first, results };

  // The claim's code has run since, and may have found the first id in a test.
  const id = newId();
  const failed = counterTestsWith('failed', results).map(({ name }) => name);
  const { decisions, judged = first } = await ask({
    prompt: secondPromptFor(id, material, first, results),
    read: (message, clean) => readSecondAnswer(message, { id, criteria }, failed, clean),
  });
  const decided = (result: CounterTestResult): CounterTestResult => {
    const decision = decisions.get(result.name);
    return decision ? { ...result, status: decision.stands ? 'failed' : 'withdrawn', notes: decision.notes } : result;
  };
  const final = results.map(decided);
  return { judged: withTestsStoodBy(judged, final), results: final };
}

/** A reviewer that stands by a failing test has found its criterion unmet, whatever status it left there. */
function withTestsStoodBy(judged: Judged, results: CounterTestResult[]): Judged {
  const criteria = judged.criteria.map((entry, index) => {
    const test = counterTestsWith('failed', results).find(({ criterion }) => criterion === index + 1);
    return test && entry.status !== 'unmet'
      ? { ...entry, status: 'unmet' as const, notes: `${test.name} fails.` }
      : entry;
  });
  return { ...judged, criteria };
}
