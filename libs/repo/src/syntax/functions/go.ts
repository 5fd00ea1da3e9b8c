import { childIn, descendants, type SyntaxNode } from '../parse';
import { comparisons, type Dialect, isBlock, isComment, ownNodes, partsOf, reached } from './dialect';
import { constantsOf, write } from './go-constants';
import { insertAt } from './splice';

const functions = /^((function|method)_declaration|func_literal)$/;
const clause = /^(expression|type|communication|default)_case$/;
const isElseIf = ({ type, field }: SyntaxNode): boolean => type === 'if_statement' && field === 'alternative';

const namesOf = (declaration: SyntaxNode): SyntaxNode[] => declaration.children.filter(({ field }) => field === 'name');
const parametersOf = (node: SyntaxNode): SyntaxNode[] =>
  ['receiver', 'parameters'].flatMap((field) => partsOf(childIn(node, field)));

function resultTypes(node: SyntaxNode): (SyntaxNode | undefined)[] {
  const result = childIn(node, 'result');
  if (result?.type !== 'parameter_list') return result ? [result] : [];
  return partsOf(result).flatMap((part) =>
    Array.from({ length: namesOf(part).length || 1 }, () => childIn(part, 'type')),
  );
}

function nameOf(node: SyntaxNode): string | undefined {
  if (!functions.test(node.type)) return undefined;
  if (node.type !== 'func_literal') {
    const receiver = descendants(childIn(node, 'receiver') ?? node).find(({ type }) => type === 'type_identifier');
    return `${node.type === 'method_declaration' ? `${receiver?.text}.` : ''}${childIn(node, 'name')?.text}`;
  }
  const [value, binding] = [node.parent, node.parent?.parent];
  if (!value || !/^(var_spec|short_var_declaration|assignment_statement|keyed_element)$/.test(binding?.type ?? ''))
    return undefined;
  return partsOf(value).length === 1 ? partsOf(binding)[0]?.text.replaceAll('"', '') : undefined;
}

function declares(node: SyntaxNode): string | undefined {
  if (/^(package_clause|(import|const|var|type)_declaration)$/.test(node.type)) return '';
  if (!/^((const|var|type)_spec|type_alias|field_declaration|method_elem)$/.test(node.type)) return undefined;
  // A blank variable is there for what its value does, or for a check by the compiler.
  const name =
    namesOf(node)
      .map(({ text }) => text)
      .join() || node.text;
  return name === '_' && !childIn(node, 'type') ? undefined : name === '_' ? '' : name;
}

export const go: Dialect = {
  functions,
  nameOf,
  declares,
  isStep(node) {
    if (clause.test(node.type) || isElseIf(node)) return true;
    const listed = /^(block|statement_list|\w+_case)$/.test(node.parent?.type ?? '');
    return listed && node.named && !node.field && !isComment(node) && node.type !== 'statement_list';
  },
  isCodeless: (step) =>
    clause.test(step.type) ||
    /^(block|empty_statement|(const|type)_declaration)$/.test(step.type) ||
    (step.type === 'var_declaration' && !descendants(step).some(({ field }) => field === 'value')),
  head: (node) => parametersOf(node).flatMap(namesOf),
  provides: (node) => [
    `returns ${childIn(node, 'result')?.text}`,
    ...parametersOf(node).flatMap((part) =>
      namesOf(part).map(({ text }) => `${text} ${part.type} ${childIn(part, 'type')?.text}`),
    ),
  ],
  returnsNothing: ({ node }) => !resultTypes(node).length,
  logging: /^(\w+\.)*([skg]?log|logger|logrus)\.(Print|Trace|Debug|Info|Warn|Error)\w*\(/i,
  guard: comparisons,
  not: '!',
  fail: { statement: `panic("${reached}")`, expression: '' },
  leaveAt(place, { statement }, guard) {
    const branch = `if ${guard} { ${statement} }`;
    if (clause.test(place.type)) return undefined;
    if (isBlock(place)) return [insertAt(place.start + 1, ` ${branch};`)];
    return [insertAt(place.start, branch + (isElseIf(place) ? ' else ' : '; '))];
  },
  putBack({ node, body }, old, guard) {
    // In a function of its own the old body keeps its labels and named results, but is one call further from its caller.
    if (ownNodes(old.body).some(({ text }) => /^(recover|runtime\.Callers?)$/.test(text))) return undefined;
    const result = write(childIn(node, 'result'));
    const call = `func() ${result} ${write(old.body)}()`;
    return [insertAt(body.start + 1, ` if ${guard} { ${result ? `return ${call}` : `${call}; return`} };`)];
  },
  constants: (definition) => constantsOf(resultTypes(definition.node), definition),
  // The statement stays, because a variable or an import that only it uses must not go unused.
  remove: ({ start, end }) => [insertAt(start, `if ${comparisons.off} { `), insertAt(end, ' }')],
};
