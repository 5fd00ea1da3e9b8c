import type { GradedCheck, Receipt } from '@countersign/contracts/work-gate/receipt';
import type { CiRun, Facts } from '../facts';
import { freshness, notFresh } from '../freshness';
import { quoted } from '../text/public-text';

type Judgement = Pick<GradedCheck, 'grade' | 'reason'> & Partial<Pick<GradedCheck, 'status'>>;

const unverifiable = (reason: string): Judgement => ({ grade: 'unverifiable', reason });

/** The id of the run that a CI receipt points to, when it could be one. */
export function ciRunId({ source, run_id = '' }: Receipt): string | undefined {
  const id = String(run_id).trim();
  return source === 'ci' && /^[\w.-]+$/.test(id) && /\d/.test(id) ? id : undefined;
}

function judgeCiRun(run: CiRun, commit: string | undefined, { now, claimed_commit }: Facts): Judgement {
  if (run.lookup === 'not_found') return unverifiable('The repository has no such run.');
  if (run.lookup === 'unavailable') return { grade: 'resolvable', reason: `The run was not looked up: ${run.reason}` };
  const name = `The run of ${quoted(run.workflow)}`;
  if (commit && run.commit !== commit) return unverifiable(`${name} was on another commit, ${run.commit}.`);
  if (run.conclusion === null) return { ...unverifiable(`${name} has not finished.`), status: 'not_run' };
  if (run.conclusion !== 'success') {
    return { ...unverifiable(`${name} ended as ${quoted(run.conclusion)}.`), status: 'failed' };
  }
  const age = freshness(run.time, now);
  if (age !== 'fresh') return unverifiable(`${name} ${notFresh[age]}.`);
  if (run.commit !== claimed_commit)
    return { grade: 'resolvable', reason: `${name} passed, on a commit not yet claimed.` };
  return { grade: 'independent', reason: `${name} passed on the claimed commit.` };
}

export function gradeReceipt(receipt: Receipt, commit: string | undefined, facts: Facts): Judgement {
  const { source, recorded_at } = receipt;
  if (commit && receipt.commit && receipt.commit !== commit) return unverifiable('It is for another commit.');
  const age = recorded_at === undefined ? undefined : freshness(recorded_at, facts.now);
  if (age && age !== 'fresh') return unverifiable(`It ${notFresh[age]}.`);
  if (source === 'ci') {
    const id = ciRunId(receipt);
    const run = id && facts.ci_runs?.get(id);
    if (run) return judgeCiRun(run, commit, facts);
    if (id || age) return { grade: 'resolvable', reason: 'A CI receipt that has not been looked up.' };
    return unverifiable('A CI receipt needs a run_id or a recorded_at.');
  }
  if (age) return { grade: 'supplied', reason: 'A fresh record from the caller.' };
  if (source || receipt.run_id !== undefined) return unverifiable('Outside CI, a receipt needs a recorded_at.');
  return { grade: 'claimed', reason: 'It has no recorded_at.' };
}
