import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { admissionsInSummary } from './gates/admissions';
import { secretsInText } from './gates/secrets';
import { legible } from './misread-text';
import { applyPolicy } from './policy';

/** Reads a claim's summary for admissions of unfinished work and for secrets. Light enough to run inline. */
export const scanSummary = (summary: string, settings: GateSettings): Finding[] =>
  applyPolicy([...admissionsInSummary(legible(summary)), ...secretsInText('summary', summary)], settings);
