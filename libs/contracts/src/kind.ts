import { z } from 'zod';
import { limits } from './limits';
import { list, Text } from './scalars';

/** What a task asks for, which decides what a claim on it must show. */
export const Kind = z.enum(['fix', 'feature', 'refactor', 'tests', 'docs', 'chore', 'any']);
export type Kind = z.infer<typeof Kind>;

/** What a maker calls their change. */
export const ClaimedKind = Kind.exclude(['any']);

export const WrongTests = list(
  z.strictObject({
    test: Text.describe('Its id, title, suite or file, as in `must_pass`.'),
    reason: Text.describe('Why the test was wrong, and not the code.'),
  }),
  limits.wrongTests,
);
export type WrongTests = z.infer<typeof WrongTests>;

const number = z.int().positive().describe('Which of the acceptance criteria, counted from 1.');

export const ClaimedCriteria = list(
  z.union(
    [
      z.strictObject({
        number,
        tests: list(Text, limits.testsPerCriterion).min(1).describe('Tests that show it, named as in `must_pass`.'),
      }),
      z.strictObject({ number, unmet: Text.describe('Why it is not met.') }),
    ],
    'must be {number, tests: [names]} or {number, unmet: reason}, where number counts the criteria from 1',
  ),
  limits.criteria,
);
export type ClaimedCriteria = z.infer<typeof ClaimedCriteria>;

/** What a run that passed has shown of the change. */
export const Shown = z.object({
  kind: ClaimedKind.describe('What the change was judged as.'),
  word_of: z
    .enum(['assigner', 'maker', 'diff', 'default'])
    .describe('Who said so. `default` is a fix: no kind was given, or the change does not fit the one that was.'),
  witnesses: z
    .array(z.string())
    .describe('The first tests and steps that go from red to green because of the claim’s code.'),
  not_shown: z.array(z.string()).describe('What this run could not establish, in sentences.'),
});
export type Shown = z.infer<typeof Shown>;
