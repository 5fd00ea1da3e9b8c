import type { Session } from '@countersign/contracts/work-gate/after-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { evidenceReport, judgeChecks, weighEvidence } from '../checks/evidence';
import { type ContractInForce, contractInForce, contractNeeded } from '../contract-terms';
import type { Facts } from '../facts';
import { entriesOf, error, missing, report, statusOf, unmet, warning } from '../findings';
import { contentWords } from '../text/meaning';
import { holdsSecret } from '../text/public-text';
import { judgeResponse } from './final-response';
import { judgeChanges } from './implementation';
import { createPreEditContract } from './pre-edit-contract';

const NOTE_LINES = 10;

function judgeNote(note: string, index: number): ReviewFinding[] {
  const where = `memory[${index}]`;
  if (holdsSecret(note))
    return [error('secret_found', where, 'This note holds a credential.', 'Keep only where it is found.')];
  if (contentWords(note).size > 0 && note.split('\n').length <= NOTE_LINES) return [];
  return [warning('memory_not_useful', where, 'This note says nothing, or is a log.', 'Keep one lasting fact a note.')];
}

/** A task's contract was reviewed when it was recorded. Any other is reviewed now. */
function judgeContract({ contract: given }: Session, inForce: ContractInForce, facts: Facts): ReviewFinding[] {
  if (facts.task || !given || inForce.findings.length > 0) return [...contractNeeded(inForce), ...inForce.findings];
  const { id, ...content } = given;
  return createPreEditContract(content, facts).findings;
}

export function reviewSession(session: Session, facts: Facts): ReviewReport {
  const contract = contractInForce(session.contract, facts);
  const recorded = weighEvidence(session, contract.checks, facts);
  const { final_response: message, memory } = session;
  const [response, results] = judgeResponse({ ...session, message }, contract.checks, recorded);
  const sections = Object.entries({
    intent: unmet('intent', session.intent, { remedy: 'Say what the user asked for.', words: 2 }),
    contract: judgeContract(session, contract, facts),
    changed_files: judgeChanges(session, contract, facts),
    verification:
      recorded.size === 0
        ? [missing('receipts', 'Give a receipt for each check of the contract.')]
        : judgeChecks(contract.checks, recorded),
    ...(memory && { memory: entriesOf(memory).flatMap(judgeNote) }),
    final_response: response.map((found) =>
      found.where === 'message' ? { ...found, where: 'final_response' } : found,
    ),
  });
  return report(
    'review_agent_session',
    sections.flatMap(([, findings]) => findings),
    {
      ...evidenceReport(contract.checks, results),
      sections: Object.fromEntries(sections.map(([name, findings]) => [name, statusOf(findings)])),
    },
  );
}
