import { limits } from '@countersign/contracts/limits';
import type { ReportedResult, RunResult } from '@countersign/contracts/run';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { log } from '@countersign/runtime/log';
import { lentSecrets } from '../environment/claim-environment';
import type { Claimed } from '../review/counter-test-runs';
import type { Judge } from '../scans/judge';
import type { Remote } from '../scans/remote';
import { REPORT_BYTES } from '../worker/jobs';

/** The logs are shortened for this much of a diff, and no more. */
const LEAST_BYTES = 128 * 1024;
/** For the names of the task and the worker. */
const SPARE_BYTES = 1024;

/** Adds the diff, in the room that the result leaves in a report. A diff decides nothing, so a fault in it costs no verdict. */
export async function withDiff(
  result: RunResult,
  judge: Remote<Judge>,
  { source, change }: Claimed,
): Promise<ReportedResult> {
  // Of an inconclusive run only the reason is kept.
  if (result.outcome === 'inconclusive') return result;
  const { disclosures, findings, evidence } = result;
  const room = Math.min(limits.diffBytes, Math.max(LEAST_BYTES, REPORT_BYTES - SPARE_BYTES - jsonBytes(result)));
  try {
    const secrets = await lentSecrets(source, change);
    return { ...result, diff: await judge('diff', { disclosures, findings, evidence }, { bytes: room, secrets }) };
  } catch (err) {
    log.error({ err }, 'the diff of a claim could not be made');
    return result;
  }
}
