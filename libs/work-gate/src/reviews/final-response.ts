import type { FinalResponse } from '@countersign/contracts/work-gate/after-editing';
import type { GradedCheck } from '@countersign/contracts/work-gate/receipt';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { canonical, unfitCheck } from '../checks/commands';
import { evidenceReport, judgeChecks, type Results, weighEvidence } from '../checks/evidence';
import { readStatements, type Said, type Statements } from '../checks/statements';
import { contractInForce } from '../contract-terms';
import type { Facts } from '../facts';
import { entriesOf, error, missing, report, warning } from '../findings';
import { contentWords, plain, sentencesOf } from '../text/meaning';
import { holdsSecret } from '../text/public-text';

const CHANGE =
  /\b(?:add|fix|chang|updat|remov|delet|renam|mov|replac|refactor|implement|creat|rewr[io]t|wr[io]t|introduc|extract|upgrad|bump|migrat|correct|regenerat|adjust|switch|revert|document|edit|modifi|patch|convert|swapp?|port|simplifi)(?:e|e?s|ed|ing|ten)?\b|\b(?:made|built|split|now|no longer|instead of|rather than)\b|\w\.[a-z]{1,5}\b/;
const ASSUMPTIONS = /\b(?:assum|presum|suppos|took it|take it|taken? for granted|rel(?:y|ies|ied) on|provided that)/;
const REMAINING =
  /\b(?:remain|left\b|next\b|follow[ -]?up|outstanding|to ?do\b|still (?:to|needs?|open)|not (?:yet )?done|yet\b|later\b|limitation|caveat|nothing (?:else|more|further)|no (?:further|more|open)|that(?: is|'s) (?:all|everything)|open (?:item|question|issue)|out of scope)/;
const CAUSE =
  /\broot cause\b|\bcaused by\b|\bthe (?:cause|culprit) (?:was|is)\b|\b(?:bug|crash|failure|problem|issue) was (?:due to|because)\b/;
const HEDGE =
  /\b(?:likely|probabl|possibl|perhaps|suspect|may\b|might|seem|appears|unknown|unclear|guess|believe|think|not (?:yet )?(?:know|found|sure))/;
const PROOF =
  /\b(?:reproduc|repro\b|trace|logs?\b|bisect|profil|debugger|confirmed|measured|evidence|shown? by|showed|regression test|failed (?:before|without)|fails without)/;
const ABOUT_CHECKS = /\b(?:pass|fail|green|assum|remain|ran\b|skipped)/;

function judgeAccount(response: FinalResponse, text: string): ReviewFinding[] {
  const sentences = sentencesOf(text);
  const findings: ReviewFinding[] = [];
  const unsaid = (topic: string, remedy: string): ReviewFinding =>
    warning(
      `${topic}_not_stated`,
      'message',
      `It does not seem to say anything of ${topic.replace('_', ' ')}.`,
      remedy,
    );
  if (!CHANGE.test(text)) {
    const rest = sentences.filter((sentence) => !ABOUT_CHECKS.test(sentence)).join(' ');
    const severity = contentWords(rest).size < 2 ? 'error' : 'warning';
    findings.push({ ...unsaid('changes', 'Say what you changed, and in which files.'), severity });
  }
  if (!response.assumptions && !ASSUMPTIONS.test(text)) {
    findings.push(unsaid('assumptions', 'Say what you assumed, or that you assumed nothing.'));
  }
  if (!response.remaining && !REMAINING.test(text)) {
    findings.push(unsaid('remaining_work', 'Say what is left to do, or that nothing is.'));
  }
  const assertsCause = sentences.some((sentence) => CAUSE.test(sentence) && !HEDGE.test(sentence));
  if (assertsCause && !PROOF.test(text) && contentWords(response.root_cause_evidence).size < 2) {
    const remedy = 'Say what shows it, such as a reproduction or a trace, or call it a guess.';
    findings.push(warning('root_cause_unsupported', 'message', 'It asserts a cause with no evidence.', remedy));
  }
  return findings;
}

function judgeStatement(command: string, said: Said | undefined, result: GradedCheck | undefined): ReviewFinding[] {
  const remedy = 'Name the command, and say whether it passed, failed, was skipped or was not run.';
  if (!said) return [error('check_not_reported', command, 'The message does not say how this check ended.', remedy)];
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
    ...required.flatMap((command) => judgeStatement(command, statements.said.get(command), results.get(command))),
  ];
  for (const [command, result] of results) {
    // "All tests pass" is not said of an optional check that was left out, but its own command is.
    if (text.includes(plain(command)) && !required.includes(command) && statements.said.get(command) === 'passed') {
      findings.push(...judgeStatement(command, 'passed', result));
    }
  }
  if (statements.admitsFailure) {
    const remedy = 'Saying so is right, but the work is not done. Fix the failure, or report a blocker.';
    findings.push(error('failure_reported', 'message', 'It says that a check failed.', remedy));
  }
  if (holdsSecret(message)) {
    findings.push(error('secret_found', 'message', 'It holds a credential.', 'Take it out, and have it rotated.'));
  }
  return [findings, withClaims(results, statements)];
}

export function reviewFinalResponse(response: FinalResponse, facts: Facts): ReviewReport {
  const recorded = weighEvidence(response, facts);
  const named = [...contractInForce(undefined, facts).checks, ...entriesOf(response.required_checks).map(canonical)];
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
