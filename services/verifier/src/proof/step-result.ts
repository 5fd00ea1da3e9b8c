import type { StepResult } from '@countersign/contracts/run';
import { testsWith } from '@countersign/proof/report';
import type { Judgement } from './judge-step';
import type { StepRun } from './step-run';
import { counted } from './wording';

const LISTED_FAILURES = 20;
const MESSAGE_BYTES = 1500;

/** Redacts and bounds a text that quotes a run. */
export const cleaned = (run: StepRun, text: string): string => run.clean?.(text, MESSAGE_BYTES) ?? text;

export function toResult(name: string, { run, shortfall, failures, notes }: Judgement): StepResult {
  const clean = (text: string): string => cleaned(run, text);
  const [passed = 0, skipped = 0] = (['passed', 'skipped'] as const).map(
    (status) => testsWith(run.report, status).length,
  );
  const failed = Math.max(failures.length, testsWith(run.report, 'failed').length);
  const success = run.report
    ? { expected: 'the tests pass', actual: `${counted(passed, 'test')} passed` }
    : run.summary;
  const { expected = '', actual = '' } = shortfall ?? success ?? {};
  const listed = failures
    .slice(0, LISTED_FAILURES)
    .map(({ id, message }) => ({ id: clean(id), message: clean(message) }));
  const allNotes = [...run.notes, ...notes.map(clean)];
  return {
    name,
    status: shortfall ? 'failed' : 'passed',
    expected: clean(expected),
    actual: clean(actual),
    ...((run.report || failed > 0) && { tests: { passed, failed, skipped, failures: listed } }),
    ...(allNotes.length > 0 && { notes: allNotes }),
    ...(run.log && { log: run.log }),
  };
}
