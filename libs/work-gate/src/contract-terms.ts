import { createHash } from 'node:crypto';
import type { ContractGiven, PreEditContract } from '@countersign/contracts/work-gate/before-editing';
import type { ContractTerms } from '@countersign/contracts/work-gate/gate-run';
import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import { canonical } from './checks/commands';
import { unfitCheck } from './checks/unfit-check';
import type { Facts } from './facts';
import { entriesOf, error, missing } from './findings';
import { covers, insideScopes, namesAPlace, pathsOf } from './paths';

export const contractId = (contract: PreEditContract): string =>
  createHash('sha256').update(canonicalJson(contract)).digest('hex');

export interface ContractInForce {
  /** Canonical commands. */
  checks: string[];
  /** Whether the contract expects this file to change. Absent when there is no contract. */
  foresees?: (path: string) => boolean;
  /** Whether the scopes of the task and of the contract let this file change. */
  permits: (path: string) => boolean;
  findings: ReviewFinding[];
}

const MAKE_ONE = 'Call create_pre_edit_contract. Pass its contract here, or use the same task_id for both.';

function findingsOn(given: ContractGiven | undefined, { task }: Facts): ReviewFinding[] {
  if (!given) return [];
  const { id, ...content } = given;
  const agreed = task?.contract?.id ?? id;
  if (agreed && agreed !== contractId(content)) {
    const remedy = 'Pass the contract unchanged, or make a new one with create_pre_edit_contract.';
    return [error('contract_altered', 'contract', 'This is not the contract that was agreed.', remedy)];
  }
  const checks = entriesOf(given.checks);
  if (checks.length === 0 || !namesAPlace(given.likely_files)) return [missing('contract', MAKE_ONE)];
  return checks.flatMap((check) => unfitCheck(check, 'contract.checks'));
}

/** On a task only the recorded contract counts, so a caller cannot bring an easier one. */
export function contractInForce(given: ContractGiven | undefined, facts: Facts): ContractInForce {
  const terms: Partial<ContractTerms> | undefined = facts.task ? facts.task.contract : given;
  return {
    checks: [...new Set(entriesOf(terms?.checks).map(canonical))],
    foresees: terms && covers(pathsOf(terms.likely_files)),
    permits: insideScopes([facts.task?.scope, terms?.scope]),
    findings: findingsOn(given, facts),
  };
}

export const contractNeeded = ({ foresees }: ContractInForce): ReviewFinding[] =>
  foresees ? [] : [missing('contract', MAKE_ONE)];

export const outOfScope = (path: string): ReviewFinding =>
  error(
    'out_of_scope',
    path,
    'The scope does not let this path change.',
    'Leave it as it is. Only the assigner can widen the scope of a task.',
  );
