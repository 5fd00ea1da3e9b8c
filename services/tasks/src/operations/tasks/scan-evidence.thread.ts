import { parentPort } from 'node:worker_threads';
import { hashOf } from '@countersign/audit/chain';
import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { redact } from '@countersign/gates/redact';
import { scanEvidence } from '@countersign/gates/scan-evidence';
import type { Artifact } from '../../store/artifacts';

export interface ScanJob {
  evidence: { kind: string; text: string }[];
  settings: GateSettings;
}

export interface Scanned {
  findings: Finding[];
  /** The evidence, redacted. */
  artifacts: (Artifact & { kind: string })[];
}

parentPort?.on('message', async ({ evidence, settings }: ScanJob) => {
  const findings = await scanEvidence(evidence, settings);
  const artifacts = evidence.map(({ kind, text }) => {
    const content = new TextEncoder().encode(redact(text));
    return { kind, digest: hashOf(content), content };
  });
  parentPort?.postMessage(
    { findings, artifacts } satisfies Scanned,
    artifacts.map(({ content }) => content.buffer as ArrayBuffer),
  );
});
