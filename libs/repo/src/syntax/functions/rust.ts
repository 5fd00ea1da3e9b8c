import { childIn, enclosing, type SyntaxNode } from '../parse';
import { attributesOf, comparisons, type Dialect, isBlock, isComment, partsOf, reached } from './dialect';
import { onOneLine } from './one-line';
import { rustConstants } from './rust-constants';
import { insertAt, type Splice } from './splice';

const testAttribute = /^#!?\[\s*(cfg\s*\(\s*(all\s*\(\s*)?test\b|(\w+::)?test\b)/;
const isElseIf = ({ type, parent }: SyntaxNode): boolean => type === 'if_expression' && parent?.type === 'else_clause';
const isArmValue = ({ field, parent }: SyntaxNode): boolean => field === 'value' && parent?.type === 'match_arm';
const innerAttributes = (node: SyntaxNode): SyntaxNode[] =>
  node.children.filter(({ type }) => type === 'inner_attribute_item');
const parametersOf = (node: SyntaxNode): SyntaxNode[] => partsOf(childIn(node, 'parameters'));
/** A closure leaves its type to be inferred. */
const returnType = (node: SyntaxNode): string =>
  childIn(node, 'return_type')?.text ?? (node.type === 'closure_expression' ? '_' : '()');
const modifiersOf = (node: SyntaxNode): SyntaxNode[] =>
  node.children.filter(({ type }) => type === 'function_modifiers');

const atStart = (body: SyntaxNode, text: string): Splice =>
  insertAt(innerAttributes(body).at(-1)?.end ?? body.start + 1, ` ${text}`);

export const rust: Dialect = {
  functions: /^(function_item|closure_expression)$/,
  nameOf(node) {
    if (node.type === 'impl_item') return childIn(node, 'type')?.text.replace(/<.*/s, '');
    return /^(function|mod|trait)_item$/.test(node.type) ? childIn(node, 'name')?.text : undefined;
  },
  declares(node) {
    if (/^(use_declaration|extern_crate_declaration|visibility_modifier)$/.test(node.type)) return '';
    if (node.type === 'impl_item') return `${childIn(node, 'trait')?.text} for ${childIn(node, 'type')?.text}`;
    return /^(\w+_item|macro_definition|field_declaration|enum_variant|associated_type)$/.test(node.type)
      ? childIn(node, 'name')?.text
      : undefined;
  },
  isStep(node) {
    const listed =
      node.parent?.type === 'block' &&
      node.named &&
      !isComment(node) &&
      !/^(inner_attribute_item|label)$/.test(node.type);
    if (!listed && node.type !== 'match_arm' && !isElseIf(node) && !(isArmValue(node) && !isBlock(node))) return false;
    // A constant is worked out by the compiler, which a trap would stop.
    return !/^(const|static)/.test(
      enclosing(node, /^((function|const|static)_item|const_block|closure_expression)$/)?.type ?? 'const',
    );
  },
  isCodeless(step) {
    const { type } = step.type === 'expression_statement' ? (step.children[0] ?? step) : step;
    if (type === 'let_declaration') return !childIn(step, 'value');
    return /^(match_arm|(unsafe_)?block|unit_expression|empty_statement|use_declaration|macro_definition|\w+_item)$/.test(
      type,
    );
  },
  head: (node) => parametersOf(node).map((parameter) => childIn(parameter, 'pattern') ?? parameter),
  provides: (node) => [
    `async ${modifiersOf(node).some(({ text }) => text.includes('async'))}, returns ${returnType(node)}`,
    ...parametersOf(node).map(({ text }) => text),
  ],
  returnsNothing: ({ node }) => returnType(node) === '()',
  logging: /^((log|tracing)::)?(trace|debug|info|warn|error)!\([^]*;$/,
  isTest: (node) =>
    [...(node.type.endsWith('_item') ? attributesOf(node) : []), ...innerAttributes(node)].some(({ text }) =>
      testAttribute.test(text),
    ),
  guard: comparisons,
  not: '!',
  fail: { statement: `panic!("${reached}")`, expression: '' },
  leaveAt(place, { statement }, guard) {
    const branch = `if ${guard} { ${statement} }`;
    if (place.type === 'match_arm') return undefined;
    if (isBlock(place)) return [atStart(place, branch)];
    if (isElseIf(place)) return [insertAt(place.start, `${branch} else `)];
    if (place.parent && isBlock(place.parent))
      return [insertAt((attributesOf(place).at(-1) ?? place).start, `${branch} `)];
    return [insertAt(place.start, `{ ${branch} `), insertAt(place.end, ' }')];
  },
  putBack({ node, body }, old, guard) {
    // Behind `impl` each body would have a hidden type of its own.
    if (/\bimpl\b/.test(returnType(node)) || innerAttributes(old.body).length) return undefined;
    const text = onOneLine(old.body, () => false);
    const branch = `if ${guard} ${isBlock(old.body) ? text : `{ ${text} }`} else {`;
    return isBlock(body)
      ? [atStart(body, branch), insertAt(body.end - 1, '}')]
      : [insertAt(body.start, `${branch} `), insertAt(body.end, ' }')];
  },
  constants: rustConstants,
  // The statement stays, so that what only it uses is not reported as unused.
  remove: ({ start, end }) => [insertAt(start, `if ${comparisons.off} { `), insertAt(end, ' }')],
};
