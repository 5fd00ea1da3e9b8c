// The lines by which an agent's last message, or a pull request's description, fills in a claim.
import { isBlank } from '@countersign/contracts/blank';
import type { ClaimedCriteria, WrongTests } from '@countersign/contracts/kind';
import { limits } from '@countersign/contracts/limits';
import type { Task } from '@countersign/contracts/task';

export const HOW_TO_SAY = `Where one of these is true, put it on a line of its own in your last message:
- Not done yet: what is left. Nothing is then claimed. Say it when you stop to ask, or were asked for a test that fails.
- Only a refactor: what you restructured. Behaviour is the same, so no new test is needed.
- This test was wrong: \`its name\`: why. Say it for each existing test whose expectation you changed.`;

export const AS_LINES =
  'In your last message, write a line "Criterion 1: name of the test" for each test, and "Criterion 2 unmet: why" for a criterion that you did not meet.';

/** How an agent that makes no claim itself contests a counter-test, if its task has any. */
export const howToContest = ({ counter_tests: [first] = [] }: Task): string | undefined =>
  first && `To name a counter-test in wrong_tests, write a line "${first.name} is wrong: why" in your last message.`;

export interface Said {
  /** Why there is to be no claim. */
  notDone?: string;
  /** A line starts with "Done", which ends an earlier "not done yet". */
  isDone: boolean;
  fields: { kind?: 'refactor'; wrong_tests?: WrongTests; criteria?: ClaimedCriteria };
  /** The message without its lines about wrong tests and unmet criteria, which a gate would refuse as admissions. */
  rest: string;
}

const reasonOf = (text = ''): string => (isBlank(text) ? 'No reason was given.' : text.trim());

/** Agents write Markdown, so a line may be a heading or an item of a list, and its label may be bold. */
const MARKS = /^(?:[\s*_+•#-]|\d+[.)] )*/;
/** What ends a label: "Only a refactor would mend it" is no label. */
const THEN = String.raw`[*_]*\s*(?:$|[:.,;!(–—-][*_]*\s*(.*))`;
const labelled = (label: string): RegExp => new RegExp(`^(?:${label})${THEN}`, 'i');

const NOT_DONE = labelled('not (?:done yet|yet done)');
const BLOCKED = /^BLOCKED[*_]*:[*_]*\s*(.*)/;
const DONE = labelled('(?:all )?done');
const REFACTOR = labelled('only a refactor(?:ing)?');
const THIS_TEST = labelled('this test (?:was|is) wrong');
const NAME_AND_REASON = /^(?:`([^`]+)`|["“]([^"”]+)["”]|(.+?)(?=: | [–—-] |,? because ))[*_]*[\s:,–—-]*(.*)/;
const NAMED_TEST = /^(?:`?(counter-\d+)|(?:the )?test `([^`]+))[*_`]* (?:is|was) wrong[*_]*:[*_]*\s*(.*)/i;
const CRITERION = /^criterion (\d+)\b(.*)$/i;
const UNMET = /^[\s*:(–—-]*(?:is )?(?:unmet|not met)[*)]*\s*(?:$|[:,.–—-]\**(.*))/i;
const TESTS = /^\**:\**(.*)/;
/** A form that was filled in for the sake of it, as in "Not done yet: nothing". */
const DENIAL = /^(?:no|none|nothing(?: left)?|n\/a)[.*_]*$/i;

/** Each line as its writer's own words, or as nothing where it is quoted, code or a comment. */
function ownWords(lines: string[]): string[] {
  let closing: RegExp | undefined;
  let isInList = false;
  return lines.map((whole) => {
    const line = whole.slice(0, limits.textLength);
    if (closing) {
      if (closing.test(line)) closing = undefined;
      return '';
    }
    const words = line.replace(MARKS, '').trim();
    const fence = /^(?:`{3,}(?!.*`)|~{3,})/.exec(words)?.[0];
    if (fence) closing = new RegExp(`^\\s*${fence}+\\s*$`);
    else if (/<!--(?!.*-->)/.test(line) && words.startsWith('<')) closing = /-->/;
    if (/^ {0,3}\S/.test(line)) isInList = /^ *(?:[*+•-]|\d+[.)]) /.test(line);
    return /^(?: {4}|\t)/.test(line) && !isInList ? '' : words;
  });
}

/** What follows the label, if the line has it and means it. */
function after(label: RegExp, words: string): string | undefined {
  const [line, rest = ''] = label.exec(words) ?? [];
  return line === undefined || DENIAL.test(rest) ? undefined : rest.replace(/[*_]+$/, '');
}

function wrongTest(words: string): WrongTests[number] | undefined {
  const [, counter, named, why] = NAMED_TEST.exec(words) ?? [];
  const [, code, quoted, plain, because] = NAME_AND_REASON.exec(after(THIS_TEST, words) ?? '') ?? [];
  const [test, reason] = [counter?.toLowerCase() ?? named ?? code ?? quoted ?? plain ?? '', why ?? because ?? ''];
  return isBlank(test) || isBlank(reason) ? undefined : { test: test.trim(), reason };
}

/** A test's name may hold a comma, so a line names several only in backticks. */
function testsIn(text: string): string[] {
  const quoted = [...text.matchAll(/`([^`]+)`/g)].map(([, name = '']) => name);
  return (text.startsWith('`') ? quoted : [text]).filter((name) => !isBlank(name));
}

/** Adds what a line says of one of `count` criteria, and answers whether it calls that unmet, which outweighs any test. */
function noteCriterion(said: Map<number, ClaimedCriteria[number]>, words: string, count: number): boolean {
  const [, digits, rest = ''] = CRITERION.exec(words) ?? [];
  const number = Number(digits);
  if (!(number >= 1 && number <= count)) return false;
  const unmet = UNMET.exec(rest);
  const named = testsIn(TESTS.exec(rest)?.[1]?.trim() ?? '');
  const earlier = said.get(number) ?? { tests: [] };
  if (unmet) said.set(number, { number, unmet: reasonOf(unmet[1]) });
  else if (named.length > 0 && 'tests' in earlier)
    said.set(number, { number, tests: [...new Set([...earlier.tests, ...named])].slice(0, limits.testsPerCriterion) });
  return unmet !== null;
}

/** Reads a message about a task that has `criteriaCount` criteria. */
export function readClaimLines(message: string, criteriaCount = 0): Said {
  const lines = message.split(/\r\n?|\n/);
  const words = ownWords(lines);
  const criteria = new Map<number, ClaimedCriteria[number]>();
  const wrong = new Map<string, WrongTests[number]>();
  const rest = lines.filter((_, index) => {
    const line = words[index] ?? '';
    const test = wrong.size < limits.wrongTests ? wrongTest(line) : undefined;
    if (test) wrong.set(test.test, test);
    return !test && !noteCriterion(criteria, line, criteriaCount);
  });
  const has = (label: RegExp): boolean => words.some((line) => after(label, line) !== undefined);
  const reasons = words.map((line) => after(NOT_DONE, line) ?? after(BLOCKED, line));
  const at = reasons.findIndex((reason) => reason !== undefined);
  return {
    notDone: at < 0 ? undefined : reasonOf([reasons[at], ...lines.slice(at + 1)].join('\n')),
    isDone: has(DONE),
    fields: {
      ...(has(REFACTOR) && { kind: 'refactor' }),
      ...(wrong.size > 0 && { wrong_tests: [...wrong.values()] }),
      ...(criteria.size > 0 && { criteria: [...criteria.values()] }),
    },
    rest: rest.join('\n'),
  };
}
