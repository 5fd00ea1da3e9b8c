import type { RecordedResult, RecordedStep } from '@countersign/contracts/claim';
import type { Evidence } from '@countersign/contracts/evidence';
import type { Finding } from '@countersign/contracts/finding';

export const resultWith = (parts: Partial<RecordedResult>): RecordedResult => ({
  ...{ outcome: 'passed', worker: 'worker', steps: [], findings: [], disclosures: [] },
  ...parts,
});

export const findingWith = (parts: Partial<Finding>): Finding => ({
  ...{ code: 'untested_change', rule: 'line_never_ran', path: 'src/cart.js', line: 3, blocking: false },
  ...{ message: 'It is wrong.', remedy: 'Mend it.' },
  ...parts,
});

export const evidenceWith = (parts: Partial<Evidence>): Evidence => ({
  totals: { witnessed: 1, unnoticed: 0, ran: 0, never_ran: 0, not_examined: 0 },
  ...{ gaps: [], functions: [], statements: [], criteria: [], duration_ms: 0, suite_ms: 0 },
  ...parts,
});

export const stepFailing = (ids: string[], message = '1 is not 2'): RecordedStep => ({
  name: 'test',
  status: 'failed',
  tests: { passed: 1, failed: ids.length, skipped: 0, failures: ids.map((id) => ({ id, message })) },
});
