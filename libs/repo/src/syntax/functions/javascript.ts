import { childIn, descendants, hasChild, type SyntaxNode } from '../parse';
import { type Constant, type Definition, type Dialect, partsOf, reached, unlikely } from './dialect';
import { inferKind, type Kind, ownNodes, returnedBy } from './infer-kind';
import { insertAt, replaceKeepingLines, type Splice } from './splice';

/** TypeScript would see through `true`, and report what follows as unreachable. */
const always = '"".length === 0';
const fail = `throw new Error("${reached}");`;

const functions = /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/;
const container = /^((abstract_)?class(_declaration)?|object|internal_module)$/;
const wrapper = /^(parenthesized|as|satisfies)_expression$/;
const clause = /^(switch_(case|default)|(else|catch|finally)_clause)$/;

const values: Record<Kind, string[]> = {
  number: [unlikely.number],
  string: [unlikely.string],
  boolean: ['true', 'false'],
  list: [`[${unlikely.string}]`],
  dict: [`{ countersign: ${unlikely.number} }`],
};

const isBlock = ({ type }: SyntaxNode): boolean => type === 'statement_block';
const isListed = (node: SyntaxNode): boolean =>
  /^(statement_block|switch_(case|default))$/.test(node.parent?.type ?? '');
const isConstructor = (node: SyntaxNode): boolean => childIn(node, 'name')?.text === 'constructor';
const returnType = (node: SyntaxNode): SyntaxNode | undefined => partsOf(childIn(node, 'return_type'))[0];
const parametersOf = (node: SyntaxNode): SyntaxNode[] =>
  [childIn(node, 'parameter') ?? partsOf(childIn(node, 'parameters'))].flat();

function boundName({ parent, field }: SyntaxNode): string | undefined {
  if (!parent) return undefined;
  if (wrapper.test(parent.type)) return boundName(parent);
  if (field !== 'value' && field !== 'right') return undefined;
  if (parent.type === 'export_statement') return 'default';
  if (!/^(variable_declarator|pair|assignment_expression|(public_)?field_definition)$/.test(parent.type))
    return undefined;
  const target = parent.children.find((child) => /^(name|key|left|property)$/.test(child.field ?? ''));
  return target?.text.replace(/^this\.|\.prototype\b|["']/g, '');
}

function returnsNothing({ node, body }: Definition): boolean {
  if (hasChild(node, '*')) return false;
  return /^(void|Promise<void>)$/.test(returnType(node)?.text ?? '') || !returnedBy(body).length;
}

/** Directives such as "use strict" count only at the very start. */
function atStart(body: SyntaxNode, statement: string): Splice {
  const statements = partsOf(body);
  const first = statements.findIndex(
    (node) => node.type !== 'expression_statement' || node.children[0]?.type !== 'string',
  );
  return after(statements.slice(0, first < 0 ? undefined : first).at(-1), body, statement);
}

const after = (previous: SyntaxNode | undefined, body: SyntaxNode, statement: string): Splice =>
  insertAt(
    previous?.end ?? body.start + 1,
    `${previous && !previous.text.endsWith(';') ? ';' : ''} if (${always}) { ${statement} }`,
  );

function valuesOfType(type: SyntaxNode | undefined): string[] {
  const [name, list] = partsOf(type);
  const [first, second] = partsOf(list);
  const listOf = (item?: SyntaxNode): string[] =>
    valuesOfType(item)
      .slice(0, 1)
      .map((value) => `[${value}]`);
  switch (type?.type) {
    case 'type_predicate':
      return values.boolean;
    case 'predefined_type':
      if (type.text === 'void') return ['undefined'];
      return /^(number|string|boolean)$/.test(type.text) ? values[type.text as Kind] : [];
    case 'readonly_type':
    case 'parenthesized_type':
    case 'union_type':
      return (
        partsOf(type)
          .map(valuesOfType)
          .find((found) => found.length) ?? []
      );
    case 'array_type':
      return listOf(name);
    case 'generic_type':
      if (name?.text === 'Promise') return valuesOfType(first);
      if (name?.text === 'Record')
        return valuesOfType(second)
          .slice(0, 1)
          .map((value) => `{ countersign: ${value} }`);
      return /^(Readonly)?Array$/.test(name?.text ?? '') ? listOf(first) : [];
    default:
      return [];
  }
}

function constants(definition: Definition, cast: (value: string) => string): Constant[] {
  const { node, body } = definition;
  const type = returnType(node);
  if (type?.text === 'never') return [];
  if (hasChild(node, '*')) {
    const yielded = ownNodes(body).flatMap((inner) => (inner.type === 'yield_expression' ? partsOf(inner) : []));
    const [value = unlikely.number] = values[inferKind(yielded) ?? 'number'];
    return [{ ...atStart(body, `yield ${cast(value)}; return ${cast('undefined')};`), shown: `{ yield ${value}; }` }];
  }

  const promised = !hasChild(node, 'async') && !!type?.text.startsWith('Promise<');
  if (isBlock(body) && !returnedBy(body).length && !promised && (!type || returnsNothing(definition))) {
    // A derived class's constructor throws if it returns before it has called `super`, which may be all that it is for.
    const callsSuper = partsOf(body).some(({ text }) => /^super\s*\(/.test(text));
    return callsSuper ? [] : [{ ...atStart(body, 'return;'), shown: '{}' }];
  }
  const typed = type && !/^(Promise<)?(any|unknown)>?$/.test(type.text);
  const known = typed ? valuesOfType(type) : values[inferKind(returnedBy(body)) ?? 'number'];
  return (known.length > 0 ? known : ['{}']).map((plain) => {
    const value = promised ? `Promise.resolve(${plain})` : plain;
    const splice = isBlock(body)
      ? atStart(body, `return ${cast(value)};`)
      : insertAt(body.start, `${always} ? ${cast(value)} : `);
    return { ...splice, shown: value === 'undefined' ? '{}' : `{ return ${value}; }` };
  });
}

const asBlock = (body: SyntaxNode): string => (isBlock(body) ? body.text : `{ return ${body.text}; }`);

const dialect = (typed: boolean): Dialect => ({
  functions,
  nameOf: (node) =>
    node.named && (functions.test(node.type) || container.test(node.type))
      ? (boundName(node) ?? childIn(node, 'name')?.text)
      : undefined,
  isStep(node) {
    if (clause.test(node.type)) return true;
    if (!/_(statement|declaration)$/.test(node.type) || node.parent?.type === 'labeled_statement') return false;
    return (
      isListed(node) || node.parent?.type === 'else_clause' || node.field === 'body' || node.field === 'consequence'
    );
  },
  head: (node) => [
    ...node.children.filter(({ type }) => /^(async|\*|get|set|static)$/.test(type)),
    ...parametersOf(node),
  ],
  provides: (node) => [
    `async ${hasChild(node, 'async')}, generator ${hasChild(node, '*')}`,
    ...parametersOf(node)
      .flatMap((parameter) => descendants(childIn(parameter, 'pattern') ?? childIn(parameter, 'left') ?? parameter))
      .flatMap(({ type, text }) => (/^(identifier|shorthand_property_identifier_pattern)$/.test(type) ? [text] : [])),
  ],
  returnsNothing,
  // What `console.log` writes is often a program's output.
  logging:
    /^(?!console\.log\()((\w+\.)*[_#]?(console|log|logger)\??\.(log|trace|debug|verbose|info|warn|error)|debug)\(/i,
  trap: ({ body }) =>
    isBlock(body) ? atStart(body, fail) : insertAt(body.start, `${always} ? (() => { ${fail} })() : `),
  trapBefore: (step) =>
    clause.test(step.type)
      ? undefined
      : insertAt(step.start, `if (${always}) { ${fail} } ${isListed(step) ? '' : 'else '}`),
  putBack({ node, body, source }, old) {
    // The new body stays in TypeScript, so that what only it uses is not reported as unused. But `super()` cannot be nested.
    const both = typed && !isConstructor(node);
    const text = both ? `{ if (${always}) ${asBlock(old.body)} else ${asBlock(body)} }` : asBlock(old.body);
    return replaceKeepingLines(source, body.start, body.end, text);
  },
  // A value of type `never` fits any declared type and leaves an inferred one as it was.
  constants: (definition) => constants(definition, (value) => (typed ? `${value} as never` : value)),
});

export const javascript = dialect(false);
export const typescript = dialect(true);
