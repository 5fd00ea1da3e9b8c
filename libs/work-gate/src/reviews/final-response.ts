import type { FinalResponse } from '@countersign/contracts/work-gate/after-editing';
import type { GradedCheck } from '@countersign/contracts/work-gate/receipt';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { canonical } from '../checks/commands';
import { evidenceReport, judgeChecks, type Results, weighEvidence } from '../checks/evidence';
import { readStatements, type Statements } from '../checks/statements';
import { unfitCheck } from '../checks/unfit-check';
import { contractInForce } from '../contract-terms';
import type { Facts } from '../facts';
import { entriesOf, error, missing, report, warning } from '../findings';
import { assertsBareCause, tellsOfAssumptions, tellsOfChange, tellsOfRemainingWork } from '../text/account';
import { contentWords } from '../text/meaning';
import { plain } from '../text/plain';
import { holdsSecret } from '../text/public-text';

const unsaid = (topic: string, remedy: string): ReviewFinding =>
  warning(`${topic}_not_stated`, 'message', `It does not seem to say anything of ${topic.replace('_', ' ')}.`, remedy);

function judgeAccount(response: FinalResponse, text: string): ReviewFinding[] {
  const findings: ReviewFinding[] = [];
  const change = tellsOfChange(text);
  if (change !== 'yes') {
    const severity = change === 'no' ? 'error' : 'warning';
    findings.push({ ...unsaid('changes', 'Say what you changed, and in which files.'), severity });
  }
  if (!response.assumptions && !tellsOfAssumptions(text)) {
    findings.push(unsaid('assumptions', 'Say what you assumed, or that you assumed nothing.'));
  }
  if (!response.remaining && !tellsOfRemainingWork(text)) {
    findings.push(unsaid('remaining_work', 'Say what is left to do, or that nothing is.'));
  }
  if (assertsBareCause(text) && contentWords(response.root_cause_evidence).size < 2) {
    const remedy = 'Say what shows it, such as a reproduction or a trace, or call it a guess.';
    findings.push(warning('root_cause_unsupported', 'message', 'It asserts a cause with no evidence.', remedy));
  }
  return findings;
}

/** Wording that cannot be read is no fault of the work: beside a recorded pass, only silence about checks is an error. */
function judgeStatement(command: string, statements: Statements, result: GradedCheck | undefined): ReviewFinding[] {
  const said = statements.said.get(command);
  const remedy = 'Name the command, and say whether it passed, failed, was skipped or was not run.';
  if (!said) {
    const finding = statements.speaksOfChecks && result?.status === 'passed' ? warning : error;
    return [finding('check_not_reported', command, 'The message does not seem to say how this check ended.', remedy)];
  }
  if (said === 'named')
    return [warning('check_outcome_unclear', command, 'The message names it, with no clear outcome.', remedy)];
  if (!result || (said === 'passed') === (result.status === 'passed')) return [];
  const message = `The message says ${said}, but the record says ${result.status}. ${result.reason}`;
  return [
    error('contradicts_record', command, message, 'Say what really happened, or run it again for a new receipt.'),
  ];
}

/** A check with no record is what the message says of it, and no more than claimed. */
function withClaims(results: Results, { said }: Statements): Results {
  const all = new Map(results);
  for (const [command, status] of said) {
    if (all.has(command) || status === 'named') continue;
    all.set(command, { command, status, grade: 'claimed', reason: 'Only the message says so.' });
  }
  return all;
}

export function judgeResponse(
  response: FinalResponse,
  required: string[],
  results: Results,
): [ReviewFinding[], Results] {
  const { message = '' } = response;
  if (contentWords(message).size < 2) {
    return [
      [missing('message', 'Say what changed, how each check ended, what you assumed and what remains.')],
      results,
    ];
  }
  const commands = [...new Set([...required, ...results.keys()])];
  const text = canonical(plain(message));
  const statements = readStatements(message, commands);
  const findings = [
    ...judgeAccount(response, text),
    ...required.flatMap((command) => judgeStatement(command, statements, results.get(command))),
  ];
  for (const [command, result] of results) {
    // "All tests pass" is not said of an optional check that was left out, but its own command is.
    if (text.includes(plain(command)) && !required.includes(command) && statements.said.get(command) === 'passed') {
      findings.push(...judgeStatement(command, statements, result));
    }
  }
  if (statements.admitsFailure) {
    const remedy =
      'If so, the work is not done: fix it, or report a blocker. If it is over, end by saying that the check passes.';
    findings.push(error('failure_reported', 'message', 'It says that a check failed.', remedy));
  } else if (statements.hintsAtFailure) {
    const remedy = 'If a check fails now, fix it or report a blocker.';
    findings.push(warning('failure_mentioned', 'message', 'It speaks of a failure as well as of a pass.', remedy));
  }
  if (holdsSecret(message)) {
    findings.push(error('secret_found', 'message', 'It holds a credential.', 'Take it out, and have it rotated.'));
  }
  return [findings, withClaims(results, statements)];
}

export function reviewFinalResponse(response: FinalResponse, facts: Facts): ReviewReport {
  const named = [...contractInForce(undefined, facts).checks, ...entriesOf(response.required_checks).map(canonical)];
  const recorded = weighEvidence(response, named, facts);
  const ran = [...recorded].filter(([, { status }]) => status === 'passed').map(([command]) => command);
  const required = [...new Set(named.length > 0 ? named : ran)];
  const [findings, results] = judgeResponse(response, required, recorded);
  return report(
    'review_agent_final_response',
    [
      ...(required.length === 0 ? [missing('required_checks', 'List the checks that had to pass.')] : []),
      ...required.flatMap((command) => unfitCheck(command, 'required_checks')),
      ...findings,
      ...judgeChecks(required, results),
    ],
    evidenceReport(required, results),
  );
}
