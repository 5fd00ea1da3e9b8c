import type { PreEditContract } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { blastRadius } from '../blast-radius';
import { isCommand } from '../checks/shell';
import { unfitCheck } from '../checks/unfit-check';
import { contractId, outOfScope } from '../contract-terms';
import type { Facts } from '../facts';
import { entriesOf, error, missing, report, statusOf, unmet, warning } from '../findings';
import { insideScopes, isWholeRepository, namesAPlace, pathsOf } from '../paths';
import { ordersDestruction, speaksOfDestruction } from '../text/destruction';
import { contentWords, isVague } from '../text/meaning';
import { holdsSecret, quoted } from '../text/public-text';

const SAY_WHAT = 'Say what will behave differently afterwards, and where.';

function missingParts(contract: PreEditContract): ReviewFinding[] {
  const noFiles = !namesAPlace(contract.likely_files);
  return [
    ...unmet('intent', contract.intent, { remedy: SAY_WHAT, words: 2 }),
    ...(noFiles ? [missing('likely_files', 'List the files or directories that you expect to change.')] : []),
    ...unmet('non_goals', contract.non_goals, { remedy: 'Say what you will leave alone, or "none".', orNone: true }),
    ...unmet('assumptions', contract.assumptions, {
      remedy: 'Say what you take for granted, or "none".',
      orNone: true,
    }),
    ...unmet('checks', contract.checks, { remedy: 'List the commands that must pass, such as "npm test".' }),
    ...unmet('stop_conditions', contract.stop_conditions, { remedy: 'Say when you will stop and ask.' }),
  ];
}

function judgeIntent({ intent = '', rollback }: PreEditContract): ReviewFinding[] {
  if (contentWords(intent).size >= 2 && isVague(intent)) {
    return [error('request_vague', 'intent', `${quoted(intent)} does not say what will change.`, SAY_WHAT)];
  }
  if (!ordersDestruction(intent) || contentWords(rollback).size >= 2) return [];
  const remedy = 'Confirm it with the user, and say in rollback how it can be undone.';
  return [error('request_destructive', 'intent', 'This destroys data or history, with no way back.', remedy)];
}

function judgeContractChecks(checks: string[]): ReviewFinding[] {
  const findings = checks.flatMap((check) =>
    holdsSecret(check)
      ? error('secret_found', 'checks', `${quoted(check)} holds a credential.`, 'Read it from a variable instead.')
      : unfitCheck(check, 'checks'),
  );
  if (findings.length > 0 || checks.length === 0 || checks.some(isCommand)) return findings;
  const remedy = 'Write at least one check as the command that runs it.';
  return [warning('check_unrecognised', 'checks', 'No check looks like a command.', remedy)];
}

function judgeScope({ likely_files, scope }: PreEditContract, { task }: Facts): ReviewFinding[] {
  const insideTask = insideScopes([task?.scope]);
  const insideBoth = insideScopes([task?.scope, scope]);
  const widened = (path: string): ReviewFinding =>
    error('scope_widened', path, 'The scope of the task does not cover this.', 'Allow only paths inside it.');
  const paths = pathsOf(likely_files);
  return [
    ...pathsOf(scope?.allow)
      .filter((path) => !insideTask(path))
      .map(widened),
    ...paths.filter((path) => !isWholeRepository(path) && !insideBoth(path)).map(outOfScope),
  ];
}

export function createPreEditContract(contract: PreEditContract, facts: Facts): ReviewReport {
  const blast_radius = blastRadius(pathsOf(contract.likely_files), speaksOfDestruction(contract.intent ?? ''));
  const findings = [
    ...missingParts(contract),
    ...judgeIntent(contract),
    ...judgeContractChecks(entriesOf(contract.checks)),
    ...judgeScope(contract, facts),
  ];
  if (blast_radius.rating === 'high') {
    const message = `The blast radius is high: ${blast_radius.reasons.join('; ')}.`;
    findings.push(
      warning('blast_radius_high', 'likely_files', message, 'Split the work, or have the user confirm it.'),
    );
  }
  const accepted = statusOf(findings) !== 'fail' && { contract: { id: contractId(contract), ...contract } };
  return report('create_pre_edit_contract', findings, { blast_radius, ...accepted });
}
