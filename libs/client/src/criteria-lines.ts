import type { ClaimedCriteria } from '@countersign/contracts/kind';
import { limits } from '@countersign/contracts/limits';
import { isBlank } from '@countersign/contracts/scalars';

export const AS_LINES =
  'In your last message, write a line "Criterion 1: name of the test" for each test, and "Criterion 2 unmet: why" for a criterion that you did not meet.';

/** Agents write Markdown, so the line may be an item of a list, and its label may be bold. */
const LINE = /^(?:[\s*+-]|\d+[.)] )*criterion (\d+)\b(.*)$/i;
const UNMET = /^[\s*:(–—-]*(?:is )?(?:unmet|not met)[*)]*\s*(?:$|[:,.–—-]\**(.*))/i;
const TESTS = /^\**:\**(.*)/;
const QUOTED = /`([^`]+)`/g;

/** A test's name may hold a comma, so a line names several only in backticks. */
function testsIn(text: string): string[] {
  const quoted = [...text.matchAll(QUOTED)].map(([, name = '']) => name);
  return (text.startsWith('`') ? quoted : [text]).filter((name) => !isBlank(name));
}

/**
 * Reads what a message says of a task's `count` criteria, as a claim takes it. Unmet outweighs any test. `rest` is the
 * message without its lines about unmet criteria, which a gate would refuse in a summary as an admission.
 */
export function readCriteriaLines(message: string, count: number): { criteria?: ClaimedCriteria; rest: string } {
  const said = new Map<number, ClaimedCriteria[number]>();
  const rest: string[] = [];
  for (const line of message.split(/\r?\n/)) {
    const [, digits, after = ''] = LINE.exec(line.slice(0, limits.textLength)) ?? [];
    const number = Number(digits);
    const known = number >= 1 && number <= count;
    const unmet = known && UNMET.exec(after);
    if (unmet) {
      const [, reason = ''] = unmet;
      said.set(number, { number, unmet: isBlank(reason) ? 'No reason was given.' : reason.trim() });
      continue;
    }
    rest.push(line);
    const named = known ? testsIn(TESTS.exec(after)?.[1]?.trim() ?? '') : [];
    const earlier = said.get(number) ?? { tests: [] };
    if (named.length > 0 && 'tests' in earlier)
      said.set(number, {
        number,
        tests: [...new Set([...earlier.tests, ...named])].slice(0, limits.testsPerCriterion),
      });
  }
  return { criteria: said.size > 0 ? [...said.values()] : undefined, rest: rest.join('\n') };
}
