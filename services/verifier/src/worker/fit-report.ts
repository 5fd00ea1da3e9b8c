import type { RunReport, StepResult } from '@countersign/contracts/run';
import { ITEM_BYTES } from '@countersign/messaging/batcher';
import { excerpt } from '../steps/log';

/** Leaves room for the call around the report. */
const MAX_BYTES = ITEM_BYTES - 4096;

const fits = (report: RunReport): boolean => Buffer.byteLength(JSON.stringify(report)) <= MAX_BYTES;

/** Halves texts and lists until the report fits one NATS message. Outcome, statuses and disclosure codes all stay. */
export function fitReport(report: RunReport): RunReport {
  let fitted = report;
  for (let size = 32 * 1024; size >= 16 && !fits(fitted); size /= 2) fitted = shorten(report, size);
  return fitted;
}

function shorten(report: RunReport, size: number): RunReport {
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
  const { findings, disclosures, review } = report;
  return {
    ...report,
    reason: cut(report.reason),
    changed_files: report.changed_files && few(report.changed_files),
    steps: report.steps.map(shortenStep),
    findings: few(findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking))).map((finding) => ({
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
