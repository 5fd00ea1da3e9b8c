import { excerpt } from './excerpt';
import { blockingFirst } from './finding';
import type { RunResult, StepResult } from './run';

const SMALLEST = 8;

const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Halves texts and lists until the result fits. Its outcome, every status and every disclosure's code stay. */
export function shortenResult<Result extends RunResult>(result: Result, maxBytes: number): Result {
  let fitted = result;
  for (let size = 32 * 1024; size >= SMALLEST && jsonBytes(fitted) > maxBytes; size /= 2)
    fitted = shorten(result, size);
  return fitted;
}

function shorten<Result extends RunResult>(result: Result, size: number): Result {
  const cut = <Text extends string | undefined>(text: Text): Text => (text && excerpt(text, size)) as Text;
  const few = <Item>(items: Item[]): Item[] => items.slice(0, Math.ceil(size / 16));
  const shortenStep = ({ tests, ...step }: StepResult): StepResult => ({
    ...step,
    expected: cut(step.expected),
    actual: cut(step.actual),
    log: cut(step.log),
    notes: step.notes && few(step.notes).map(cut),
    tests: tests && {
      ...tests,
      failures: few(tests.failures).map(({ id, message }) => ({ id: cut(id), message: cut(message) })),
    },
  });
  const { findings, disclosures, review } = result;
  return {
    ...result,
    reason: cut(result.reason),
    changed_files: result.changed_files && few(result.changed_files),
    steps: result.steps.map(shortenStep),
    findings: few(blockingFirst(findings)).map((finding) => ({
      ...finding,
      path: cut(finding.path),
      message: cut(finding.message),
    })),
    disclosures: [...new Set(disclosures.map(({ code }) => code))]
      .flatMap((code) => few(disclosures.filter((disclosure) => disclosure.code === code)))
      .map((disclosure) => ({ ...disclosure, detail: cut(disclosure.detail) })),
    review: review && {
      ...review,
      notes: cut(review.notes),
      criteria: review.criteria.map((each) => ({ ...each, criterion: cut(each.criterion), notes: cut(each.notes) })),
    },
  };
}
