import type { Step } from '@countersign/contracts/step';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { type Observation, parseObservations } from '@countersign/proof/report';
import { readCoverageFile } from '../runners/coverage/coverage-file';
import { parseGoMarks } from '../runners/coverage/go-marks';
import { readReport } from '../runners/reports/read-report';
import { TestFiles } from '../runners/reports/test-files';
import { parseTap } from '../runners/tap';
import { type Comparison, type Ending, Expectations } from '../steps/expectations';

/** Results come back to the event loop, where each costs some microseconds. */
const MOST_TESTS = 500_000;

function bounded(observations: Observation[]): Observation[] {
  if (observations.filter(({ kind }) => kind === 'test').length <= MOST_TESTS) return observations;
  throw new Inconclusive(`The step gave over ${MOST_TESTS} results. Its assigner must split it into several.`);
}

const testFiles = new WeakMap<string[], TestFiles>();

/** Whatever reads what a step printed or wrote, which can be as long as the step likes. */
export const parsers = {
  observations: (lines: string): Observation[] => bounded(parseObservations(lines)),
  tap: (output: string): Observation[] => bounded(parseTap(output)),
  goMarks: parseGoMarks,
  coverage: readCoverageFile,

  report(path: string, bytes: Uint8Array, paths: string[]): Observation[] | undefined {
    const files = testFiles.get(paths) ?? new TestFiles(paths);
    testFiles.set(paths, files);
    const results = readReport(path, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), files);
    return results && bounded(results);
  },

  comparison: (step: Step, commit: string | undefined, ending: Ending, secrets?: string[]): Comparison =>
    new Expectations(step, commit).check(ending, secrets),
};
