import type { Finding, GateSettings } from '@countersign/contracts/finding';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { secretsInText } from './gates/secrets';
import { warningsInLog } from './gates/warnings';
import { inspectChanges } from './inspect-changes';
import { legible } from './misread-text';
import { applyPolicy, foremost, MOST_FINDINGS, type Sighting } from './policy';
import { lengthOf, parseUnifiedDiff } from './unified-diff';

interface Evidence {
  kind: string;
  text: string;
}

const LOG_KINDS = ['build', 'lint', 'test'];
const BATCH_LENGTH = 1024 * 1024;
/** What a hunk costs to hold beyond its text, in characters' worth. */
const HUNK_LENGTH = 100;

/** Runs the gates on what a claim attached: a `diff`, a `build`, `lint` or `test` log, or any other text. */
export async function scanEvidence(evidence: Evidence[], settings: GateSettings): Promise<Finding[]> {
  let findings = applyPolicy(evidence.flatMap(inspectText), settings);
  for (const changes of batchesOfHunks(evidence)) {
    findings = foremost([...applyPolicy(await inspectChanges(changes, settings), settings), ...findings]);
    if (findings[MOST_FINDINGS - 1]?.blocking) break;
  }
  return findings;
}

/** Hunks are read together, so that code which moves is not taken for new, but only as many as memory allows. */
function* batchesOfHunks(evidence: Evidence[]): Generator<ChangedFile[]> {
  let batch: ChangedFile[] = [];
  let length = 0;
  for (const { text } of evidence.filter(({ kind }) => kind === 'diff')) {
    for (const hunk of parseUnifiedDiff(legible(text))) {
      batch.push(hunk);
      length += lengthOf(hunk) + HUNK_LENGTH;
      if (length < BATCH_LENGTH) continue;
      yield batch;
      [batch, length] = [[], 0];
    }
  }
  if (batch.length > 0) yield batch;
}

function inspectText({ kind, text }: Evidence): Sighting[] {
  // A diff's changed and context lines belong to its files, where removing a secret is no finding.
  const own = kind === 'diff' ? legible(text).replace(/^[ +-].*/gm, '') : text;
  return [...secretsInText(`evidence/${kind}`, own), ...(LOG_KINDS.includes(kind) ? warningsInLog(kind, text) : [])];
}
