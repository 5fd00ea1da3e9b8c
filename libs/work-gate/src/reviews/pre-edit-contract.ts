import type { PreEditContract } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { blastRadius } from '../blast-radius';
import { isCommand, unfitCheck } from '../checks/commands';
import { contractId, outOfScope } from '../contract-terms';
import type { Facts } from '../facts';
import { entriesOf, error, missing, report, statusOf, unmet, warning } from '../findings';
import { insideScopes, isWholeRepository, namesAPlace, pathsOf } from '../paths';
import { contentWords, isVague } from '../text/meaning';
import { holdsSecret, quoted } from '../text/public-text';
import { stanceOn } from '../text/stance';

const SAY_WHAT = 'Say what will behave differently afterwards, and where.';
const DESTROY = '(?:drop|truncate|wipe|erase|purge|destroy|delete)';
/** A feature that deletes some data, such as expired records, is ordinary work. */
const DESTRUCTIVE = new RegExp(
  [
    String.raw`\brm -(?:rf|fr)\b|\bforce[ -]push|\bpush (?:-f|--force)\b|\breset --hard\b|\brewrite (?:the )?(?:git )?history\b`,
    String.raw`\b${DESTROY} (?:(?!from |in )\w+ ){0,4}?(?:tables?|databases?|backups?|buckets?|repository)(?= ?(?:$|,|and\b|in\b|on\b|from\b|then\b))`,
    String.raw`\b${DESTROY} (?:everything|(?:the )?(?:all|every|production) (?:\w+ ){0,2}?(?:data|records?|users?|files?|accounts?|tests?))\b`,
    String.raw`\b(?:drop|truncate) table\b|\bremove all (?:\w+ ){0,2}?tests\b`,
  ].join('|'),
);

/** Said as an order, it is the work itself. Anywhere else it may be a feature, or the very thing to be prevented. */
const ORDERED = new RegExp(
  String.raw`(?<=(?:^ ?|[,:] |\b(?:and|then|please|just|(?:i|we)(?: will|'ll| must| need to| want to)) )(?:run |git ){0,2})(?:${DESTRUCTIVE.source})`,
);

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
  if (stanceOn(intent, ORDERED) !== 'wanted' || contentWords(rollback).size >= 2) return [];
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
  const destructive = stanceOn(contract.intent ?? '', DESTRUCTIVE) === 'wanted';
  const blast_radius = blastRadius(pathsOf(contract.likely_files), destructive);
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
