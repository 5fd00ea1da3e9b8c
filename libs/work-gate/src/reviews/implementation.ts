import type { Implementation } from '@countersign/contracts/work-gate/after-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { evidenceReport, judgeChecks, weighEvidence } from '../checks/evidence';
import { type ContractInForce, contractInForce, contractNeeded, outOfScope } from '../contract-terms';
import type { Facts } from '../facts';
import { error, missing, report, warning } from '../findings';
import { covers, isWholeRepository, namesAPlace, pathsOf } from '../paths';
import { contentWords } from '../text/meaning';

/** Files that Countersign saw change count whether or not the caller lists them. */
export function judgeChanges(work: Implementation, contract: ContractInForce, { task }: Facts): ReviewFinding[] {
  const listed = namesAPlace(work.changed_files) ? pathsOf(work.changed_files) : [];
  const changed = new Set([...listed, ...(task?.claim?.changed_files ?? [])]);
  if (changed.size === 0) return [missing('changed_files', 'List every file that changed.')];
  const reasoned = (work.decisions ?? []).filter(({ reason }) => contentWords(reason).size >= 2);
  const decided = covers(reasoned.flatMap(({ paths }) => pathsOf(paths)).filter((path) => !isWholeRepository(path)));
  return [...changed].flatMap((path) => {
    if (!contract.permits(path)) return outOfScope(path);
    if (contract.foresees?.(path) ?? true) return [];
    if (decided(path)) {
      return warning('scope_grew', path, 'It changed by a decision made after the contract.', 'Tell the user why.');
    }
    const remedy = 'Restore it, or add a decision that names it and says why it had to change.';
    return error('file_outside_contract', path, 'It changed, and the contract does not foresee it.', remedy);
  });
}

export function reviewImplementation(work: Implementation, facts: Facts): ReviewReport {
  const contract = contractInForce(work.contract, facts);
  const results = weighEvidence(work, contract.checks, facts);
  const findings = [
    ...contractNeeded(contract),
    ...contract.findings,
    ...judgeChanges(work, contract, facts),
    ...judgeChecks(contract.checks, results),
  ];
  return report('review_implementation_against_contract', findings, evidenceReport(contract.checks, results));
}
