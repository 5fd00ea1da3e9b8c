import type { GateRun, ReviewName, ReviewStatus } from '@countersign/contracts/work-gate/gate-run';
import type { Assessment, ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { contentWords, saysNone } from './text/meaning';
import { publicText } from './text/public-text';

const REPORTED_FINDINGS = 200;

const finding =
  (severity: ReviewFinding['severity']) =>
  (code: string, where: string, message: string, remedy: string): ReviewFinding => ({
    code,
    severity,
    where,
    message,
    remedy,
  });

export const error = finding('error');
export const warning = finding('warning');

export const missing = (where: string, remedy: string): ReviewFinding =>
  error('part_missing', where, 'This part is missing, or says nothing.', remedy);

export const entriesOf = (value: string | string[] | undefined): string[] =>
  [value ?? []].flat().filter((entry) => entry.trim() !== '');

export interface Need {
  remedy: string;
  /** How many words that say something it takes. The default is one. */
  words?: number;
  /** "None" is an answer. */
  orNone?: boolean;
}

export function unmet(where: string, value: string | string[] | undefined, need: Need): ReviewFinding[] {
  const entries = entriesOf(value);
  if (need.orNone && entries.some(saysNone)) return [];
  return contentWords(entries.join(' ')).size < (need.words ?? 1) ? [missing(where, need.remedy)] : [];
}

export function statusOf(findings: ReviewFinding[]): ReviewStatus {
  if (findings.some(({ severity }) => severity === 'error')) return 'fail';
  return findings.length > 0 ? 'warn' : 'pass';
}

export function assess(findings: ReviewFinding[]): Assessment {
  const omitted = findings.length - REPORTED_FINDINGS;
  return {
    status: statusOf(findings),
    findings: findings
      .toSorted((a, b) => a.severity.localeCompare(b.severity))
      .slice(0, REPORTED_FINDINGS)
      .map((found) => ({ ...found, where: publicText(found.where) })),
    ...(omitted > 0 && { findings_omitted: omitted }),
  };
}

export function report(
  review: ReviewName,
  findings: ReviewFinding[],
  extras: Partial<ReviewReport> = {},
): ReviewReport {
  const inputs_present = !findings.some(({ code }) => code === 'part_missing');
  return { review, ...assess(findings), inputs_present, evidence_present: inputs_present, ...extras };
}

/** What a task keeps of a report. */
export function toGateRun({
  review,
  status,
  inputs_present,
  evidence_present,
  findings,
  contract,
}: ReviewReport): GateRun {
  const run = {
    review,
    status,
    inputs_present,
    evidence_present,
    codes: [...new Set(findings.map(({ code }) => code))],
  };
  if (!contract) return run;
  const { id, likely_files, checks, scope } = contract;
  return {
    ...run,
    contract: { id, likely_files: entriesOf(likely_files), checks: entriesOf(checks), ...(scope && { scope }) },
  };
}
