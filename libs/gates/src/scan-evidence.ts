import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { secretsInText } from './gates/secrets';
import { warningsInLog } from './gates/warnings';
import { inspectChanges } from './inspect-changes';
import { applyPolicy, type Sighting } from './policy';
import { parseUnifiedDiff } from './unified-diff';

interface Evidence {
  kind: string;
  text: string;
}

const LOG_KINDS = ['build', 'lint', 'test'];

/** Runs the gates on what a claim attached: a `diff`, a `build`, `lint` or `test` log, or any other text. */
export async function scanEvidence(evidence: Evidence[], settings: GateSettings): Promise<Finding[]> {
  // Diffs are read together, so that code which moves from one to another is not taken for new.
  const changes = evidence.filter(({ kind }) => kind === 'diff').flatMap(({ text }) => parseUnifiedDiff(text));
  return applyPolicy([...(await inspectChanges(changes, settings)), ...evidence.flatMap(inspectText)], settings);
}

function inspectText({ kind, text }: Evidence): Sighting[] {
  // A diff's changed and context lines belong to its files, where removing a secret is no finding.
  const own = kind === 'diff' ? text.replace(/^[ +-].*/gm, '') : text;
  return [...secretsInText(`evidence/${kind}`, own), ...(LOG_KINDS.includes(kind) ? warningsInLog(kind, text) : [])];
}
