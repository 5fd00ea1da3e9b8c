import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Observation } from '@countersign/proof/report';
import { buildFailureIn } from '@countersign/proof/tests/causes';
import { parsersFor } from '../../scans/threads';
import type { Execution } from '../../steps/steps';
import { type Ended, WrittenReports } from './written-reports';

const isHeard = ({ kind }: Observation): boolean => kind === 'test' || kind === 'broken' || kind === 'started';

/**
 * The results that a run left in reports. A runner that was heard from has no results but its own: any other report
 * may be a file that one of its tests wrote, and its TAP may count a file without tests as a test.
 */
export async function reportedResults(run: Ended): Promise<Observation[]> {
  const { step, folder, execution, seen } = run;
  const reports = new WrittenReports(run, (await lstat(join(folder.directory, 'settings.json'))).ctimeMs);
  const ofRunners = await reports.ofRunners();
  const known = [...ofRunners, ...notAmong([...seen, ...ofRunners], await reports.named())];
  if ([...seen, ...known].some(isHeard)) return withBuildFailure(known, execution);
  const printed = await parsersFor(execution.stdout.length)('tap', execution.stdout);
  // A command step may be a linter, whose report lists only what is wrong.
  const isSought = printed.length === 0 && step.type === 'test' && !step.report;
  return withBuildFailure(isSought ? await reports.found() : printed, execution);
}

/** One module's tests may have run before another did not compile. Its tests were then not reached, and are not gone. */
function withBuildFailure(results: Observation[], { exitCode, log }: Execution): Observation[] {
  const message = exitCode !== 0 && results.length > 0 ? buildFailureIn(log) : undefined;
  return message ? [...results, { kind: 'broken', unit: '', message }] : results;
}

/** A step's report may hold the very tests that a runner has told of, under other ids. */
function notAmong(heard: Observation[], filed: Observation[]): Observation[] {
  if (!heard.some(isHeard)) return filed;
  const titleOf = (name: string): string => name.split(/ > |::/).at(-1) ?? '';
  const seen = new Set(
    heard.flatMap((each) => (each.kind === 'test' ? [titleOf(each.name), each.name.replaceAll(' > ', ' ')] : [])),
  );
  return filed.filter((each) => each.kind === 'test' && !seen.has(titleOf(each.name).trim()));
}
