import { childIn, descendants, type SyntaxNode } from '../parse';
import { type Dialect, isComment, partsOf, reached, unlikely } from './dialect';
import { insertAt } from './splice';

/** Neither the compiler nor `go vet` looks at the condition, so what follows still counts as reachable and used. */
const fail = `if true { panic("${reached}") }`;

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

function valuesOf(type: SyntaxNode | undefined): string[] {
  const [first, second] = partsOf(type);
  const text = type?.text.replace(/\s+/g, ' ') ?? '';
  if (text === 'bool') return ['true', 'false'];
  if (/^(string|any|interface ?\{\})$/.test(text)) return [unlikely.string];
  if (/^(u?int8|byte)$/.test(text)) return ['113'];
  if (/^(u?int\d*|uintptr|float\d+|rune|time\.Duration)$/.test(text)) return [unlikely.number];
  // This is an error that needs no import.
  if (text === 'error') return ['nil', 'struct{ error }{}'];
  if (type?.type === 'pointer_type') return [`new(${text.slice(1)})`];
  const [item] = first ? valuesOf(first) : [];
  const [value] = second ? valuesOf(second) : [];
  if (type?.type === 'slice_type' && item) return [`${text}{${item}}`];
  return type?.type === 'map_type' && item && value ? [`${text}{${item}: ${value}}`] : [];
}

function constantBodies(node: SyntaxNode): string[] {
  const results = resultTypes(node).map(valuesOf);
  if (results.some((values) => !values.length)) return [];
  if (results.length === 1) return results.flat().map((value) => `return ${value}`);
  return [`return ${results.map(([value]) => value).join(', ')}`.trim()];
}

export const go: Dialect = {
  functions,
  nameOf,
  isStep(node) {
    if (clause.test(node.type) || isElseIf(node)) return true;
    const listed = /^(block|statement_list|\w+_case)$/.test(node.parent?.type ?? '');
    return listed && node.named && !node.field && !isComment(node) && node.type !== 'statement_list';
  },
  head: (node) => parametersOf(node).flatMap(namesOf),
  provides: (node) => [
    `returns ${childIn(node, 'result')?.text}`,
    ...parametersOf(node).flatMap((part) =>
      namesOf(part).map(({ text }) => `${text} ${part.type} ${childIn(part, 'type')?.text}`),
    ),
  ],
  returnsNothing: ({ node }) => !resultTypes(node).length,
  logging: /^(\w+\.)*([skg]?log|logger|logrus)\.(Print|Trace|Debug|Info|Warn|Error)\w*\(/i,
  trap: ({ body }) => insertAt(body.start + 1, ` ${fail};`),
  trapBefore: (step) =>
    clause.test(step.type) ? undefined : insertAt(step.start, fail + (isElseIf(step) ? ' else ' : '; ')),
  putBack({ node, body }, old) {
    // The new body stays in a function that is never called, because an import that only it uses must not go unused.
    const head = ['parameters', 'result'].map((field) => childIn(node, field)?.text ?? '').join(' ');
    return { start: body.start, end: body.end, text: `{ _ = func${head} ${body.text}; ${old.body.text.slice(1)}` };
  },
  constants: ({ node, body }) =>
    constantBodies(node).map((text) => ({
      ...insertAt(body.start + 1, ` if true { ${text} };`),
      shown: text === 'return' ? '{}' : `{ ${text} }`,
    })),
};
