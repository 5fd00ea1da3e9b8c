import { descendants, enclosing, hasChild, type SyntaxNode } from '../syntax/parse';
import { parseScript } from './parse-script';
import { wordsOf } from './words';

export interface ShellCommand {
  /** The program and its arguments, without quotes, escapes and leading assignments. `$(< file)` has none. */
  words: string[];
  /** The targets of its `<` redirections, and of those of a loop or a group that it stands in. */
  inputs: string[];
  /** The commands of one pipeline share this number with those that are substituted into it. */
  statement: number;
  /** Whether it stands in `$(…)`, backticks or `<(…)`. */
  substituted: boolean;
}

const substitution = /^(command|process)_substitution$/;
const simpleCommand = /^(command|(declaration|unset|test)_command)$/;

/** Every simple command of a script, in source order. Of a script with a syntax error, it gives those that parse. */
export async function commandsIn(script: string): Promise<ShellCommand[]> {
  const statements = new Map<SyntaxNode, number>();
  return descendants((await parseScript(script)).root)
    .filter(
      (node) => simpleCommand.test(node.type) || (substitution.test(node.type) && hasChild(node, 'file_redirect')),
    )
    .map((node) => {
      const statement = statementOf(node);
      if (!statements.has(statement)) statements.set(statement, statements.size);
      return {
        words: wordsOfCommand(node),
        inputs: redirectsOf(node, true)
          .filter((redirect) => hasChild(redirect, '<'))
          .flatMap((redirect) => wordsOf(destinations(redirect)).slice(0, 1)),
        statement: statements.get(statement) ?? 0,
        substituted: substitution.test(node.type) || enclosing(node, substitution) !== undefined,
      };
    });
}

/** The words of one simple command in a tree. */
export function wordsOfCommand(node: SyntaxNode): string[] {
  if (!simpleCommand.test(node.type)) return [];
  const own = node.children.filter(
    ({ field, type }) => type !== 'comment' && (node.type !== 'command' || field === 'name' || field === 'argument'),
  );
  // The grammar takes the arguments that follow a redirection for more of its targets.
  const trailing = redirectsOf(node, false).flatMap((redirect) => wordsOf(destinations(redirect)).slice(1));
  return [...wordsOf(own), ...trailing];
}

const destinations = (redirect: SyntaxNode): SyntaxNode[] =>
  redirect.children.filter(({ field }) => field === 'destination');

const ownRedirects = (node: SyntaxNode): SyntaxNode[] =>
  node.children.flatMap((child) => {
    if (child.type === 'heredoc_redirect') return ownRedirects(child);
    return child.type === 'file_redirect' ? [child] : [];
  });

/** The grammar hangs a redirection on the whole list or pipeline, where bash gives it to the last command. */
function redirectsOf(command: SyntaxNode, inherited: boolean): SyntaxNode[] {
  const redirects = ownRedirects(command);
  let last = true;
  for (let node = command; node.parent && !substitution.test(node.type); node = node.parent) {
    const { type, children } = node.parent;
    if (type === 'list' || type === 'pipeline') last &&= children.at(-1) === node;
    else if (type === 'redirected_statement') redirects.push(...(last ? ownRedirects(node.parent) : []));
    else if (type === 'negated_command') continue;
    else if (inherited) last = true;
    else break;
  }
  return redirects;
}

/** The outermost pipeline, command or assignment that holds the node. */
function statementOf(command: SyntaxNode): SyntaxNode {
  let statement = command;
  for (let node = command; node.parent; node = node.parent) {
    const { type } = node.parent;
    if (simpleCommand.test(type) || /^(pipeline|variable_assignment)$/.test(type)) statement = node.parent;
    // What follows `<<END &&` is a statement of its own, though the grammar puts it inside the redirection.
    if (node.field === 'right' && type === 'heredoc_redirect') break;
    if (node.field === 'redirect' && type === 'redirected_statement') statement = statementOf(redirected(node.parent));
  }
  return statement;
}

/** The command that a statement's redirections belong to. */
function redirected(statement: SyntaxNode): SyntaxNode {
  let node = statement.children[0] ?? statement;
  while (node.type === 'list' || node.type === 'negated_command') node = node.children.at(-1) ?? statement;
  return node;
}
