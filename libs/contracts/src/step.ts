import { z } from 'zod';
import { type Expectation, parseExpectation, withCommit } from './expectation';
import { limits } from './limits';
import { Digest, list, nonBlank, RelativePath, seconds, Text, VariableName } from './scalars';

export const Provenance = z.enum(['real', 'synthetic', 'none']);

const fields = z.strictObject({
  type: z.enum(['http', 'command', 'test']),
  command: Text.describe('A URL, a shell command, or a test path or command. `{{commit}}` is the claimed commit.'),
  name: nonBlank(limits.nameLength).optional(),
  expect: z
    .union([Text, list(Text, 50)])
    .optional()
    .describe('status_code:N, contains:TEXT, regex:PATTERN, json:POINTER=VALUE, or a list that must all hold.'),
  soft: z.boolean().optional().describe('Informs, and never blocks.'),
  timeout: seconds(limits.stepSeconds).optional(),
  within: seconds(limits.stepSeconds).optional().describe('Try again until it passes, for this long.'),
  hidden: z.boolean().optional().describe('A maker learns only the name and whether it passed.'),
  files: z.record(RelativePath, z.string()).optional().describe('Laid into the checkout before the step runs.'),
  report: RelativePath.optional().describe(
    'A file, folder or glob of JUnit, TRX or TAP reports that the command writes.',
  ),
  coverage: RelativePath.optional().describe('An LCOV or Cobertura file that the command writes.'),
  must_pass: list(Text).optional().describe('Only these tests must turn green; other old failures are tolerated.'),
  proves: list(z.int().positive(), limits.criteria)
    .optional()
    .describe('The criteria that this step shows, counted from 1.'),
  checkout: z.boolean().optional().describe('False runs a command outside the checkout.'),
  network: z.boolean().optional(),
  env: list(VariableName, 100).optional(),
  provenance: Provenance.optional().describe('Where the data that this step checks comes from.'),
});
export type Step = z.infer<typeof fields>;

/** `index` counts all the steps of the task or repository, from 0. */
export const nameOfStep = ({ name }: { name?: string }, index: number): string => name ?? `step-${index + 1}`;

export const expectationsOf = (step: Step): string[] => [step.expect ?? []].flat();

const SAMPLE_COMMIT = '0'.repeat(40);

/** What a valid step expects, whatever the commit. */
export const parsedExpectationsOf = (step: Step): Expectation[] =>
  expectationsOf(step).map((text) => parseExpectation(withCommit(text, SAMPLE_COMMIT)));

const NOT_FOR: Record<Step['type'], (keyof Step)[]> = {
  http: ['files', 'report', 'coverage', 'must_pass', 'network', 'env'],
  command: ['report', 'must_pass'],
  test: [],
};

function checkStep(step: Step, context: z.RefinementCtx): void {
  const mistake = (field: keyof Step, message: string): void =>
    context.addIssue({ code: 'custom', path: [field], message });

  for (const field of NOT_FOR[step.type]) {
    if (step[field] !== undefined) mistake(field, `does not apply to a step of type ${step.type}`);
  }
  const target = withCommit(step.command, SAMPLE_COMMIT);
  if (step.type === 'http' && !(/^https?:\/\//i.test(target) && URL.canParse(target))) {
    mistake('command', 'must be an http or https URL');
  }
  const [lowest, highest] = step.type === 'http' ? [100, 599] : [0, 255];
  for (const text of expectationsOf(step)) {
    try {
      const expectation = parseExpectation(withCommit(text, SAMPLE_COMMIT));
      if (expectation.kind === 'status_code' && (expectation.code < lowest || expectation.code > highest)) {
        mistake('expect', `status_code must be from ${lowest} to ${highest} for a step of type ${step.type}`);
      }
    } catch (error) {
      mistake('expect', (error as Error).message);
    }
  }
}

export const Step = fields.superRefine(checkStep);

const signed = {
  name: z.string(),
  author: z.string(),
  of_repository: z.boolean().optional().describe('The task took it from the repository.'),
  required: z.boolean().optional().describe('It is one of the repository’s required steps.'),
  by_maker: z.boolean().optional().describe('In a combination: a maker wrote it for their own task.'),
};

/** A step as the contract holds it. All of a hidden step but its name is stored apart, under `digest`. */
export const ContractStep = z.union([
  fields
    .pick({ soft: true, provenance: true })
    .extend({ ...signed, hidden: z.literal(true), digest: Digest, bytes: z.int() }),
  fields.extend(signed),
]);
export type ContractStep = z.infer<typeof ContractStep>;
