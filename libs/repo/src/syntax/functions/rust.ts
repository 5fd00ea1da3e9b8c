import { childIn, enclosing, type SyntaxNode } from '../parse';
import { ancestry, attributesOf, type Dialect, isComment, partsOf, reached, unlikely } from './dialect';
import { insertAt, replaceKeepingLines, type Splice } from './splice';

/** The lints for unreachable and unused code do not look at the condition, and it is allowed in a `const fn`. */
const fail = `if true { panic!("${reached}") }`;

const testAttribute = /^#!?\[\s*(cfg\s*\(\s*(all\s*\(\s*)?test\b|(\w+::)?test\b)/;
const isElseIf = ({ type, parent }: SyntaxNode): boolean => type === 'if_expression' && parent?.type === 'else_clause';
const innerAttributes = (node: SyntaxNode): SyntaxNode[] =>
  node.children.filter(({ type }) => type === 'inner_attribute_item');
const parametersOf = (node: SyntaxNode): SyntaxNode[] => partsOf(childIn(node, 'parameters'));
const returnType = (node: SyntaxNode): string => childIn(node, 'return_type')?.text ?? '()';
const modifiersOf = (node: SyntaxNode): SyntaxNode[] =>
  node.children.filter(({ type }) => type === 'function_modifiers');

const atStart = (body: SyntaxNode, text: string): Splice =>
  insertAt(innerAttributes(body).at(-1)?.end ?? body.start + 1, ` ${text}`);

function valuesOf(type: SyntaxNode | undefined): string[] {
  const text = type?.text.replace(/'\w+\s*|\s/g, '') ?? '()';
  if (text === '()') return ['()'];
  if (text === 'bool') return ['true', 'false'];
  if (text === 'char') return ["'~'"];
  if (text === '&str') return [unlikely.string];
  if (text === 'String' || text.endsWith('Cow<,str>')) return [`${unlikely.string}.into()`];
  if (text === '&[u8]') return [`b${unlikely.string}`];
  if (text.endsWith('fmt::Result')) return ['Ok(())'];
  if (/^[iu]8$/.test(text)) return ['113'];
  if (/^[iu](\d+|size)$/.test(text)) return [unlikely.number];
  if (/^f(32|64)$/.test(text)) return [`${unlikely.number}.5`];
  if (type?.type === 'tuple_type') {
    const items = partsOf(type).map((item) => valuesOf(item)[0]);
    return items.every(Boolean) ? [`(${items.join(', ')},)`] : [];
  }
  const inner = partsOf(childIn(type, 'type_arguments')).find((argument) => argument.type !== 'lifetime');
  const wrap = { Option: 'Some($)', Result: 'Ok($)', Vec: 'vec![$]' }[/^(?:\w+::)*(\w+)</.exec(text)?.[1] ?? ''];
  return inner && wrap ? valuesOf(inner).map((value) => wrap.replace('$', value)) : [];
}

export const rust: Dialect = {
  functions: /^function_item$/,
  nameOf(node) {
    if (node.type === 'impl_item') return childIn(node, 'type')?.text.replace(/<.*/s, '');
    return /^(function|mod|trait)_item$/.test(node.type) ? childIn(node, 'name')?.text : undefined;
  },
  isStep(node) {
    const listed =
      node.parent?.type === 'block' &&
      node.named &&
      !isComment(node) &&
      !/^(inner_attribute_item|label)$/.test(node.type);
    if (!listed && node.type !== 'match_arm' && !isElseIf(node)) return false;
    // A constant is worked out by the compiler, which a trap would stop.
    return enclosing(node, /^(function|const|static)_item$|^const_block$/)?.type === 'function_item';
  },
  head: (node) => parametersOf(node).map((parameter) => childIn(parameter, 'pattern') ?? parameter),
  provides: (node) => [
    `async ${modifiersOf(node).some(({ text }) => text.includes('async'))}, returns ${returnType(node)}`,
    ...parametersOf(node).map(({ text }) => text),
  ],
  returnsNothing: ({ node }) => returnType(node) === '()',
  logging: /^((log|tracing)::)?(trace|debug|info|warn|error)!\([^]*;$/,
  isTest: (node) =>
    ancestry(node).some((item) =>
      [...attributesOf(item), ...innerAttributes(item)].some(({ text }) => testAttribute.test(text)),
    ),
  trap: ({ body }) => atStart(body, fail),
  trapBefore(step) {
    if (isElseIf(step)) return insertAt(step.start, `${fail} else `);
    const value = step.type === 'match_arm' ? childIn(step, 'value') : undefined;
    if (!value) return insertAt((attributesOf(step).at(-1) ?? step).start, `${fail} `);
    return value.type === 'block'
      ? atStart(value, fail)
      : { start: value.start, end: value.end, text: `{ ${fail} ${value.text} }` };
  },
  putBack({ node, body, source }, old) {
    // The new body stays, so that what only it uses is not dead code, unless each body has a hidden type of its own.
    const alone = /\bimpl\b/.test(returnType(node)) || [body, old.body].some((block) => innerAttributes(block).length);
    return replaceKeepingLines(
      source,
      body.start,
      body.end,
      alone ? old.body.text : `{ if true ${old.body.text} else ${body.text} }`,
    );
  },
  constants: ({ node, body }) =>
    valuesOf(childIn(node, 'return_type')).map((value) => ({
      ...atStart(body, value === '()' ? 'if true { return; }' : `if true { return ${value}; }`),
      shown: value === '()' ? '{}' : `{ ${value} }`,
    })),
};
