import type { CounterTestResult } from './counter-test';
import { isNewlyKept } from './counter-test-outcomes';
import type { Disclosure } from './disclosure';
import { excerpt } from './excerpt';
import { blockingFirst, type Finding } from './finding';
import type { RunResult, StepResult } from './run';
import type { TrialResult } from './trial';

const SMALLEST = 8;

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Halves texts and lists until the result fits. Its outcome, every status and every disclosure's code stay. */
export const shortenResult = <Result extends RunResult>(result: Result, maxBytes: number): Result =>
  fit(result, maxBytes, shorten);

export const shortenDisclosures = (disclosures: Disclosure[], maxBytes: number): Disclosure[] =>
  fit(disclosures, maxBytes, disclosuresAt);

/** The settings and the remedies stay whole, since a part of either would be wrong. */
export const shortenTrial = (result: TrialResult, maxBytes: number): TrialResult => fit(result, maxBytes, trialAt);

function fit<Value>(value: Value, maxBytes: number, at: (value: Value, size: number) => Value): Value {
  let fitted = value;
  for (let size = 32 * 1024; size >= SMALLEST && jsonBytes(fitted) > maxBytes; size /= 2) fitted = at(value, size);
  return fitted;
}

const itemsAt = (size: number): number => Math.ceil(size / 16);

const cutTo =
  (size: number) =>
  <Text extends string | undefined>(text: Text): Text =>
    (text && excerpt(text, size)) as Text;

const fewAt =
  (size: number) =>
  <Item>(items: Item[]): Item[] =>
    items.slice(0, itemsAt(size));

function stepAt({ tests, ...step }: StepResult, size: number): StepResult {
  const [cut, few] = [cutTo(size), fewAt(size)];
  return {
    ...step,
    expected: cut(step.expected),
    actual: cut(step.actual),
    log: cut(step.log),
    notes: step.notes && few(step.notes).map(cut),
    tests: tests && {
      ...tests,
      failures: few(tests.failures).map(({ id, message }) => ({ id: cut(id), message: cut(message) })),
    },
  };
}

function trialAt(result: TrialResult, size: number): TrialResult {
  const [cut, few] = [cutTo(size), fewAt(size)];
  return {
    ...result,
    steps: result.steps.map((step) => stepAt(step, size)),
    notes: few(result.notes).map(cut),
    obstacles: few(result.obstacles).map((each) => ({ ...each, detail: cut(each.detail) })),
  };
}

/** A list of paths or tests is kept whole or dropped, since a part of it could be accepted as if it were all. */
function disclosuresAt(disclosures: Disclosure[], size: number): Disclosure[] {
  return [...new Set(disclosures.map(({ code }) => code))].flatMap((code) => {
    const all = disclosures.filter((disclosure) => disclosure.code === code);
    const whole = (names?: string[]): string[] | undefined =>
      all.length <= itemsAt(size) && jsonBytes(names ?? []) <= 4 * size ? names : undefined;
    return all.slice(0, itemsAt(size)).map(({ detail, paths, tests }) => ({
      code,
      detail: excerpt(detail, size),
      paths: whole(paths),
      tests: whole(tests),
    }));
  });
}

function shorten<Result extends RunResult>(result: Result, size: number): Result {
  const [cut, few] = [cutTo(size), fewAt(size)];
  const shortenFindings = (findings: Finding[]): Finding[] =>
    few(blockingFirst(findings)).map((each) => ({ ...each, path: cut(each.path), message: cut(each.message) }));
  const shortenCounterTest = (test: CounterTestResult): CounterTestResult => ({
    ...test,
    output: cut(test.output),
    notes: cut(test.notes),
    // The task takes from here the tests that it keeps, so those stay whole.
    ...(!isNewlyKept(test) && {
      command: cut(test.command),
      files: jsonBytes(test.files ?? {}) <= 4 * size ? test.files : undefined,
    }),
  });
  const { findings, disclosures, shown, evidence, flaky_on_base, review } = result;
  return {
    ...result,
    reason: cut(result.reason),
    changed_files: result.changed_files && few(result.changed_files),
    red: result.red && { ...result.red, detail: cut(result.red.detail) },
    stacked: result.stacked && { ...result.stacked, work: few(result.stacked.work) },
    steps: result.steps.map((step) => stepAt(step, size)),
    findings: shortenFindings(findings),
    disclosures: disclosuresAt(disclosures, size),
    shown: shown && { ...shown, witnesses: few(shown.witnesses).map(cut), not_shown: few(shown.not_shown).map(cut) },
    evidence: evidence && {
      ...evidence,
      gaps: shortenFindings(evidence.gaps),
      functions: few(evidence.functions).map((each) => ({ ...each, path: cut(each.path), name: cut(each.name) })),
      statements: few(evidence.statements).map((each) => ({
        ...each,
        path: cut(each.path),
        lines: few(each.lines),
        mutant: cut(each.mutant),
      })),
      criteria: evidence.criteria.map(({ number, witnesses }) => ({ number, witnesses: few(witnesses).map(cut) })),
    },
    // An id that was cut would name no test.
    flaky_on_base: flaky_on_base && few(flaky_on_base.filter((id) => cut(id) === id)),
    mended: result.mended && few(result.mended.filter((id) => cut(id) === id)),
    counter_tests: result.counter_tests?.map(shortenCounterTest),
    review: review && {
      ...review,
      notes: cut(review.notes),
      criteria: review.criteria.map((each) => ({ ...each, criterion: cut(each.criterion), notes: cut(each.notes) })),
    },
  };
}
