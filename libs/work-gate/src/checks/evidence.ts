import type { Evidence } from '@countersign/contracts/work-gate/after-editing';
import type { GradedCheck, Receipt } from '@countersign/contracts/work-gate/receipt';
import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import type { Facts } from '../facts';
import { error, warning } from '../findings';
import { publicText } from '../text/public-text';
import { canonical } from './commands';
import { gradeReceipt } from './grade';
import { linksOf } from './shell';
import { readStatements } from './statements';

/** The result that counts for each check, by canonical command. */
export type Results = Map<string, GradedCheck>;

type Dated = GradedCheck & { time: number };

const RAN_HERE = 'Countersign ran it on the claim. To review newer work, give its commit.';
const STRENGTH = ['unverifiable', 'claimed', 'supplied', 'resolvable', 'independent'];
const strongestFirst = (a: GradedCheck, b: GradedCheck): number =>
  STRENGTH.indexOf(b.grade) - STRENGTH.indexOf(a.grade);

/** A result other than a pass stands until a usable pass is known to be later. */
function standing(results: Dated[]): Dated | undefined {
  const passes = results.filter(({ status }) => status === 'passed');
  const usable = passes.filter(({ grade }) => grade !== 'unverifiable');
  const open = results.filter(({ status, time }) => status !== 'passed' && !usable.some((pass) => pass.time > time));
  const strongest = passes.toSorted(strongestFirst)[0];
  return open.find(({ status }) => status === 'failed') ?? open[0] ?? strongest;
}

/** A pass of `a && b` is a pass of each, and the other way round. It is worth as much as its weakest part. */
function impliedPass(command: string, results: Results): GradedCheck | undefined {
  const passes = [...results].filter(([, { status }]) => status === 'passed');
  const sources = linksOf(command).map((link) => passes.find(([ran]) => linksOf(ran).includes(link))?.[1]);
  if (!sources.every((source) => source !== undefined)) return undefined;
  const weakest = sources.toSorted(strongestFirst).at(-1);
  return weakest && { ...weakest, command };
}

/** Grades the receipts. What Countersign ran itself replaces any receipt for the same command. */
export function weighEvidence(given: Evidence, required: string[], facts: Facts): Results {
  const commit = given.commit ?? facts.claimed_commit;
  const graded = (receipt: Receipt): Dated => ({
    command: canonical(receipt.command),
    status: receipt.status,
    ...(receipt.summary && { summary: publicText(receipt.summary) }),
    ...gradeReceipt(receipt, commit, facts),
    time: Date.parse(receipt.recorded_at ?? ''),
  });
  const receipts = (given.receipts ?? []).map(graded);
  const results: Results = new Map();
  for (const command of new Set(receipts.map(({ command }) => command))) {
    const result = standing(receipts.filter((receipt) => receipt.command === command));
    if (result) results.set(command, result);
  }
  const ran = facts.task?.claim?.results ?? [];
  const failuresLast = ran.toSorted((a, b) => b.status.localeCompare(a.status));
  for (const { command, status } of failuresLast) {
    results.set(canonical(command), { command, status, grade: 'independent', reason: RAN_HERE });
  }
  for (const command of required) {
    const result = results.get(command) ?? impliedPass(command, results);
    if (result) results.set(command, result);
  }
  return results;
}

const RECORD_IT = 'Run it, and add a receipt with this exact command, its status, source and recorded_at.';

function judgeRequired(command: string, result: GradedCheck | undefined): ReviewFinding[] {
  if (!result) return [error('check_missing', command, 'This required check has no receipt.', RECORD_IT)];
  if (result.status === 'failed') return [];
  if (result.status !== 'passed') {
    const message = `This required check was ${result.status.replace('_', ' ')}. ${result.reason}`;
    return [error(`check_${result.status}`, command, message, RECORD_IT)];
  }
  if (result.grade === 'unverifiable') return [error('receipt_unverifiable', command, result.reason, RECORD_IT)];
  if (result.grade === 'claimed') return [warning('check_only_claimed', command, result.reason, RECORD_IT)];
  return [];
}

function judgeOutcome(command: string, { status, reason, summary }: GradedCheck): ReviewFinding[] {
  const remedy = 'Fix the cause and run it again, or report a blocker.';
  if (status === 'failed') return [error('check_failed', command, `This check failed. ${reason}`, remedy)];
  if (status !== 'passed' || !summary || !readStatements(`${command}: ${summary}`, [command]).admitsFailure) return [];
  return [error('receipt_contradictory', command, 'Its status is passed, and its summary tells of a failure.', remedy)];
}

/** Every required check must have passed, and no check at all may have failed. */
export function judgeChecks(required: string[], results: Results): ReviewFinding[] {
  const failures = [...results].flatMap(([command, result]) => judgeOutcome(command, result));
  return [...failures, ...required.flatMap((command) => judgeRequired(command, results.get(command)))];
}

export function evidenceReport(
  required: string[],
  results: Results,
): { checks: GradedCheck[]; evidence_present: boolean } {
  const isRecorded = (command: string): boolean =>
    ['supplied', 'resolvable', 'independent'].includes(results.get(command)?.grade ?? '');
  return {
    checks: [...results.values()].map(({ command, status, grade, reason, summary }) => ({
      command: publicText(command),
      status,
      grade,
      reason,
      ...(summary && { summary }),
    })),
    evidence_present: required.length > 0 && required.every(isRecorded),
  };
}
