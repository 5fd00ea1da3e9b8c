import type { SyntaxNode } from '../syntax/parse';

export interface Pipeline {
  /** What joins it to the pipeline before. */
  after?: '&&' | '||';
  negated: boolean;
  /** Simple commands, groups, loops and the like, without their redirections. */
  stages: SyntaxNode[];
}

/** The statements directly inside a script, a group, a branch or a loop's body. */
export const statementsIn = (block: SyntaxNode): SyntaxNode[] =>
  block.children.filter(({ named, type }) => named && type !== 'comment');

export function inBackground(statement: SyntaxNode): boolean {
  const siblings = statement.parent?.children ?? [];
  return siblings[siblings.indexOf(statement) + 1]?.type === '&';
}

/** A statement as bash reads it: pipelines, joined from the left by `&&` and `||`. */
export function pipelinesOf(statement: SyntaxNode): Pipeline[] {
  let current: Pipeline = { negated: false, stages: [] };
  const pipelines = [current];
  for (const part of flattened(statement)) {
    if (part.type === '&&' || part.type === '||') {
      pipelines.push((current = { after: part.type, negated: false, stages: [] }));
    } else if (part.type === '!') current.negated = !current.negated;
    else if (part.named) current.stages.push(part);
    // The grammar takes `! { a; }` for two statements, of which the second is the command `}`.
    if (part.type === 'command' && /^(\}|fi|done|esac)(\s|$)/.test(part.text)) current.negated = true;
  }
  return pipelines;
}

/** The grammar nests these differently from bash around a redirection or a `!`, so only their order is kept. */
function flattened(node: SyntaxNode): SyntaxNode[] {
  if (/^(list|pipeline|negated_command|redirected_statement)$/.test(node.type)) return node.children.flatMap(flattened);
  if (node.type === 'heredoc_redirect') {
    const following = node.children.filter(
      ({ field, type }) => type === 'pipeline' || /operator|right/.test(field ?? ''),
    );
    return following.flatMap(flattened);
  }
  return node.type === 'comment' || node.type.endsWith('_redirect') ? [] : [node];
}
