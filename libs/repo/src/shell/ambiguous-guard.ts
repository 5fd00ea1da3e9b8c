import { descendants, type SyntaxNode } from '../syntax/parse';
import { wordsOfCommand } from './commands';
import { exemptStatements } from './exempt-statements';
import { parseScript } from './parse-script';
import type { Pipeline } from './pipelines';

/**
 * Says what is wrong with a script that has a guard such as `[ -d x ] && rm -r x` before its end. Its author may
 * mean that `x` must exist or that it need not, and either reading would misjudge the claims of those who meant the other.
 */
export async function ambiguousGuard(script: string): Promise<string | undefined> {
  const { root, text } = await parseScript(script);
  const guard = exemptStatements(root).find(
    ({ statement, pipelines }) => isGuard(pipelines) && !toleratesFailure(root, statement),
  );
  if (!guard) return undefined;
  const line = text.slice(0, guard.statement.start).split('\n').length;
  return `line ${line} has the form "TEST && COMMAND", which does not say whether a false TEST is a failure. If it is not, write "if TEST; then COMMAND; fi". If it is, write "TEST && COMMAND || exit 1"`;
}

const isGuard = (pipelines: Pipeline[]): boolean => isTest(pipelines[0]) && !pipelines.every(isTest);

function isTest(pipeline: Pipeline | undefined): boolean {
  const [command, ...piped] = pipeline?.stages ?? [];
  if (!command || piped.length > 0) return false;
  const [program = '', option] = wordsOfCommand(command);
  const looksUpProgram = /^(which|type|hash)$/.test(program) || (program === 'command' && option === '-v');
  return looksUpProgram || /^(test|\[\[?)$/.test(program) || command.text.startsWith('((');
}

/** Whether the latest `set` before the statement that speaks of `-e` turns it off. */
function toleratesFailure(root: SyntaxNode, statement: SyntaxNode): boolean {
  const signs = descendants(root)
    .filter(({ end }) => end <= statement.start)
    .flatMap(
      (node) => /^set (?:.* )?([-+])(?:[a-z]*e|[a-z]*o errexit)/.exec(wordsOfCommand(node).join(' '))?.[1] ?? [],
    );
  return signs.at(-1) === '+';
}
