import { oneLine } from '@countersign/client/inert';
import type { Output } from '@countersign/contracts/operations';
import type { WorkGateTool } from '@countersign/contracts/operations/work-gate';
import type { McpRecommendation, PlannedInstall } from '@countersign/contracts/work-gate/mcp-install';
import type { Assessment, ReviewReport } from '@countersign/contracts/work-gate/report';
import type { CompletenessAudit, SequenceReceipt } from '@countersign/contracts/work-gate/sequence';
import { table } from '../output';

export type Answer = Output<WorkGateTool>;

const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

function renderAssessment(answer: Assessment & Partial<ReviewReport & PlannedInstall>): string {
  const { status, findings, findings_omitted, review, contract, blast_radius, checks = [], plan } = answer;
  const entries = findings.map(({ severity, code, where, message, remedy }) =>
    [`${severity}  ${code}  ${where}`, `  ${message}`, `  → ${remedy}`].map(oneLine).join('\n'),
  );
  const graded = checks.map(({ command, status, grade, reason }) => [command, status, grade, reason]);
  return paragraphs(
    ...entries,
    findings_omitted !== undefined && `${findings_omitted} more findings are left out.`,
    table(['CHECK', 'STATUS', 'GRADE', 'WHY'], graded, ''),
    contract && `Contract ${contract.id}, with a ${blast_radius?.rating} blast radius.`,
    plan && `${plan.path} would hold:\n${JSON.stringify(plan.config, null, 2)}`,
    !!plan?.variables?.length && `Set ${plan.variables.join(', ')} in the environment.`,
    `${review ?? 'install plan'}: ${status}`,
  );
}

function renderSequence(answer: CompletenessAudit & Partial<SequenceReceipt>): string {
  const { gates = [], gaps, classification, task_id, next_review, signature, issued_at } = answer;
  const rows = gates.map(({ review, status, inputs_present, evidence_present, time }) => [
    review,
    status,
    ...[inputs_present, evidence_present].map((present) => (present ? 'yes' : 'no')),
    time,
  ]);
  return paragraphs(
    table(['REVIEW', 'STATUS', 'INPUTS', 'EVIDENCE', 'TIME'], rows, ''),
    gaps.map(({ review, problem }) => `${review} ${problem}.`).join('\n'),
    signature && `Signed at ${issued_at} with the key ${signature.public_key}`,
    `${task_id ?? 'self-reported'}: ${classification}${next_review ? `; run ${next_review} next` : ''}`,
  );
}

function renderRecommendation({ servers, ruled_out, questions }: McpRecommendation): string {
  const rows = servers.map(({ id, package: name, version, purpose }) => [id, `${name}@${version}`, purpose]);
  return paragraphs(
    table(['SERVER', 'PACKAGE', 'PURPOSE'], rows, 'No server is recommended.'),
    ruled_out.length > 0 && `Ruled out: ${ruled_out.join(', ')}.`,
    ...questions,
  );
}

export function renderAnswer(answer: Answer): string {
  if ('findings' in answer) return renderAssessment(answer);
  return 'classification' in answer ? renderSequence(answer) : renderRecommendation(answer);
}

export const isRefusal = (answer: Answer): boolean =>
  ('status' in answer && answer.status === 'fail') ||
  ('classification' in answer && answer.classification !== 'complete');
