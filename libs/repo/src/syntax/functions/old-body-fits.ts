import { childIn, descendants, type SyntaxNode } from '../parse';
import { ancestry, isComment, partsOf, within } from './dialect';
import type { FunctionFile, NamedFunction } from './read-functions';

/** The names that each scope of a file declares. */
type Scopes = Map<SyntaxNode, Set<string>>;

/** What follows Python's dot, or names an argument, is no variable. */
const isVariable = ({ type, field, parent }: SyntaxNode): boolean =>
  /^(identifier|shorthand_property_identifier(_pattern)?)$/.test(type) &&
  field !== 'attribute' &&
  !(field === 'name' && parent?.type === 'keyword_argument');

function scopesOf({ root, dialect }: FunctionFile): Scopes {
  const scopes: Scopes = new Map();
  for (const node of descendants(root)) {
    const scope = isVariable(node) || node.type === 'type_identifier' ? dialect.scopeOf?.(node) : undefined;
    if (scope) scopes.set(scope, (scopes.get(scope) ?? new Set<string>()).add(node.text));
  }
  return scopes;
}

/** A method does not see the names of its class in Python. */
const declaring = (scopes: Scopes, node: SyntaxNode, name: string): SyntaxNode | undefined =>
  ancestry(node).find((scope) => scope.type !== 'class_definition' && scopes.get(scope)?.has(name));

/** The variables in a body that belong to something outside its function. */
const freeIn = (scopes: Scopes, { node, body }: NamedFunction): SyntaxNode[] =>
  descendants(body).filter((variable) => {
    if (!isVariable(variable)) return false;
    const scope = declaring(scopes, variable, variable.text);
    return !scope || scope.start < node.start || scope.end > node.end || !scope.parent;
  });

/** The names that the base declared or imported outside its functions, and that the file no longer has. */
function lostNames(base: FunctionFile, file: FunctionFile): string[] {
  const closed = new Set(base.functions.map(({ body }) => body));
  const wordsOf = (nodes: SyntaxNode[]): string[] =>
    nodes
      .filter((node) => !node.children.length && !isComment(node) && node.named)
      .flatMap(({ text }) => text.match(/[\w$]+/g) ?? []);
  const present = new Set(wordsOf(descendants(file.root)));
  const outside = within(base.root, (node) => closed.has(node) || node.field === 'parameters' || isComment(node));
  return wordsOf(outside).filter((word) => !present.has(word));
}

/** Whether a call that suited the old head may have too few or too many arguments for the new one. */
function breaksCalls(old: NamedFunction, now: NamedFunction): boolean {
  const [olds = [], news = []] = [old, now].map(({ node }) => partsOf(childIn(node, 'parameters')));
  const required = (parameters: SyntaxNode[]): number =>
    parameters.filter(({ text }) => !/^[*/.]|\?:|=(?!>)/.test(text)).length;
  return news.length < olds.length || required(news) > required(olds);
}

/**
 * Tells whether a function's old body can run under its new head, beside its new body. A test that fails because that
 * lacks a name, or finds another thing under it, has shown nothing about the change.
 */
export function oldBodyFits(
  base: FunctionFile,
  file: FunctionFile,
  earlier: Map<NamedFunction, NamedFunction>,
): (old: NamedFunction, now: NamedFunction) => boolean {
  const { dialect } = file;
  const [was, is] = [scopesOf(base), scopesOf(file)];
  const calledOtherwise = [...earlier]
    .filter(([now, old]) => breaksCalls(old, now))
    .flatMap(([{ name }]) => /[\w$]+(?=(\.(constructor|__init__))?$)/.exec(name)?.[0] ?? []);
  const lost = new Set([...lostNames(base, file), ...calledOtherwise]);

  return (old, now) => {
    const provided = dialect.provides(now.node);
    const isLostOrHidden = (variable: SyntaxNode): boolean =>
      !!is.get(now.node)?.has(variable.text) ||
      (!!declaring(was, variable, variable.text) && !declaring(is, now.node, variable.text));
    return (
      old.spelling !== now.spelling &&
      dialect.provides(old.node).every((need) => provided.includes(need)) &&
      !descendants(old.body).some(({ type, text }) => type.includes('identifier') && lost.has(text)) &&
      !freeIn(was, old).some(isLostOrHidden) &&
      !freeIn(is, now).some(({ text }) => was.get(old.node)?.has(text))
    );
  };
}
