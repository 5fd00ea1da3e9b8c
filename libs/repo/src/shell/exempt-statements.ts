import type { SyntaxNode } from '../syntax/parse';
import { wordsOfCommand } from './commands';
import { inBackground, type Pipeline, pipelinesOf, statementsIn } from './pipelines';

export interface ExemptStatement {
  statement: SyntaxNode;
  pipelines: Pipeline[];
}

/** A quick look that spares most commands the parser. */
export const mayHaveExemptStatements = (script: string): boolean =>
  /&&|!\s/.test(script) && /[;\n]/.test(script.trim());

export const hasSeveralLines = (script: string): boolean => script.trim().includes('\n');

/**
 * The statements whose failure bash would pass over even under `set -e`: `a && b` when `a` fails, and `! a`.
 * One line that reads `$?` deals with failures itself, and has none.
 */
export function exemptStatements(script: SyntaxNode): ExemptStatement[] {
  if (!hasSeveralLines(script.text) && script.text.includes('$?')) return [];
  return unconditional(script, true)
    .map((statement) => ({ statement, pipelines: pipelinesOf(statement) }))
    .filter(({ pipelines }) => isExempt(pipelines));
}

function isExempt(pipelines: Pipeline[]): boolean {
  const last = pipelines.at(-1);
  return !!last && (last.negated || (last.after === '&&' && !last.stages.some(jumps)));
}

/** `a && exit 1` and `a && break` are conditions, since nothing would follow them if `a` had to pass. */
function jumps(command: SyntaxNode): boolean {
  if (command.type !== 'compound_statement')
    return /^(exit|return|break|continue)$/.test(wordsOfCommand(command)[0] ?? '');
  return statementsIn(command).some(jumps);
}

/** The statements under a node that are no part of a condition, and whose status does not become the node's own. */
function unconditional(node: SyntaxNode, statusCounts: boolean): SyntaxNode[] {
  const body = bodyOf(node);
  const passesOn = node.type === 'subshell' || node.parent?.type === 'function_definition';
  const lastCounts = passesOn || (statusCounts && node.type !== 'do_group');
  const nested = node.children.filter(({ type, field }) => field === 'body' || isBranch(type));
  return [
    ...body.flatMap((statement) => {
      if (inBackground(statement)) return [];
      const counts = lastCounts && statement === body.at(-1);
      const last = pipelinesOf(statement).at(-1);
      const inner = last && !last.negated ? last.stages.flatMap((stage) => unconditional(stage, counts)) : [];
      return counts || statement.hasError ? inner : [...inner, statement];
    }),
    ...nested.flatMap((child) => unconditional(child, statusCounts)),
  ];
}

/** The statements that a node runs one after another, without its condition or pattern. */
function bodyOf(node: SyntaxNode): SyntaxNode[] {
  const statements = statementsIn(node).filter(({ type }) => !isBranch(type));
  if (/^(program|subshell|compound_statement|do_group|else_clause)$/.test(node.type)) return statements;
  const opening = node.children.find(({ type }) => type === (node.type === 'case_item' ? ')' : 'then'));
  return opening ? statements.filter(({ start }) => start >= opening.end) : [];
}

const isBranch = (type: string): boolean => /^(elif_clause|else_clause|case_item)$/.test(type);
