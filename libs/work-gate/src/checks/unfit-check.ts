import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { error } from '../findings';
import { contentWords, isVague } from '../text/meaning';
import { visible } from '../text/plain';
import { quoted } from '../text/public-text';
import { canonical, isCommand, TOOLS } from './commands';

/** Arguments are spelt out, since a check may be a sentence: "exit code is 2", "date column shows the day". */
const ALWAYS_SUCCEEDS =
  /^(?:(?:echo|printf)(?: .*)?|true|:|exit 0|sleep [\d.]+[smh]?|cd \S+|(?:pwd|whoami|date|ls|cat)(?: [+-]\S*)*)$/;
const IN_A_SHELL = /^(?:ba|z)?sh -l?c (['"])(.*)\1$/s;
const INNERMOST_GROUP = /\(([^(){}]*)\)|\{ ([^(){}]*)\}/;
/** It ends the script on a failure, whatever comes after. */
const STOPS_EARLY = /\bset -\w*e|\bexit\b(?! 0)/;

function commandCanFail(text: string): boolean {
  const command = text.trim().replace(/^(?:[A-Z_]+=\S* )*(?:(?:\/usr)?\/bin\/)?/, '');
  const [, askedForVersion = ''] = /^(\S+) --version$/.exec(command) ?? [];
  return !TOOLS.has(askedForVersion) && !ALWAYS_SUCCEEDS.test(command);
}

/** `&&` and `||` bind from the left. Any stage of a pipeline counts, as under `pipefail`. */
function listCanFail(list: string): boolean {
  const [first = '', ...rest] = list.split(/(?=&&|\|\|)/);
  const pipelineCanFail = (pipeline: string): boolean => pipeline.split('|').some(commandCanFail);
  return rest.reduce((before, link) => {
    const own = pipelineCanFail(link.slice(2));
    return link.startsWith('&&') ? before || own : before && own;
  }, pipelineCanFail(first));
}

/** Whether a shell script's exit status can be a failure. What is not understood can. */
function canFail(script: string): boolean {
  const inner = IN_A_SHELL.exec(script)?.[2];
  if (inner !== undefined) return canFail(inner);
  const bare = script.replace(/"[^"]*"|'[^']*'/g, 'text').replace(/(?:^| )#.*/gm, '');
  if (STOPS_EARLY.test(bare)) return true;
  const flat = bare.replace(INNERMOST_GROUP, (_, subshell?: string, block?: string) =>
    canFail(subshell ?? block ?? '') ? 'check' : 'true',
  );
  if (flat !== bare) return canFail(flat);
  const last = bare.split(/[;\n]/).findLast((statement) => statement.trim() !== '');
  return last === undefined || (!/[^&]& ?$/.test(last) && listCanFail(last));
}

/** Why a text cannot serve as a check, if it cannot. */
export function unfitCheck(check: string, where: string): ReviewFinding[] {
  const command = canonical(visible(check));
  const remedy = 'Name a command that fails when the work is wrong, such as the test command.';
  if (!canFail(command)) {
    return [error('check_cannot_fail', where, `${quoted(check)} succeeds whatever the code does.`, remedy)];
  }
  if (contentWords(command).size === 0 || (isVague(command) && !isCommand(command))) {
    return [error('check_not_runnable', where, `${quoted(check)} is nothing that can be run.`, remedy)];
  }
  return [];
}
