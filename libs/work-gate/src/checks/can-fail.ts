import { wordsOfCommand } from '@countersign/repo/shell/commands';
import { inBackground, pipelinesOf, statementsIn } from '@countersign/repo/shell/pipelines';
import { descendants, type SyntaxNode } from '@countersign/repo/syntax/parse';
import { TOOLS } from './commands';
import { parseShell } from './shell';

/** Arguments are spelt out, since a check may be a sentence: "exit code is 2", "date column shows the day". */
const ALWAYS_SUCCEEDS =
  /^(?:(?:echo|printf)(?: .*)?|true|:|exit 0|sleep [\d.]+[smh]?|cd \S+|(?:pwd|whoami|date|ls|cat)(?: [+-]\S*)*)$/s;
/** It ends the script on a failure, whatever comes after. */
const STOPS_EARLY = /^set -\w*e|^exit\b(?! 0)/;

/** Whether the exit status of a script, run by a plain shell, can be a failure. What is not understood can. */
export function canFail(text: string): boolean {
  const script = parseShell(text).root;
  const stopsEarly = descendants(script).some((node) => STOPS_EARLY.test(wordsOfCommand(node).join(' ')));
  return script.hasError || stopsEarly || blockCanFail(script);
}

/** `&&` and `||` bind from the left. Any stage of a pipeline counts, as under `pipefail`. */
function blockCanFail(block: SyntaxNode): boolean {
  const last = statementsIn(block).at(-1);
  if (!last || inBackground(last)) return !last;
  return pipelinesOf(last).reduce((before, { after, negated, stages }) => {
    const own = negated || stages.some(commandCanFail);
    return after === '||' ? before && own : before || own;
  }, false);
}

function commandCanFail(command: SyntaxNode): boolean {
  if (command.type === 'subshell' || command.type === 'compound_statement') return blockCanFail(command);
  const [path = '', ...rest] = wordsOfCommand(command);
  const program = path.replace(/^(?:\/usr)?\/bin\//, '');
  if (/^(?:ba|z)?sh$/.test(program) && /^-l?c$/.test(rest[0] ?? '')) return canFail(rest[1] ?? '');
  if (TOOLS.has(program) && rest.join(' ') === '--version') return false;
  // `cat < file` fails when there is no such file.
  const readsFile = program === 'cat' && command.parent?.type === 'redirected_statement';
  return readsFile || !ALWAYS_SUCCEEDS.test([program, ...rest].join(' '));
}
