import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { error } from '../findings';
import { contentWords, isVague } from '../text/meaning';
import { visible } from '../text/plain';
import { quoted } from '../text/public-text';
import { canFail } from './can-fail';
import { canonical } from './commands';
import { isCommand } from './shell';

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
