import { childIn, descendants, enclosing, hasChild, type SyntaxNode } from '../parse';
import { constantsFor, type Literals, withoutChosenClass } from './constant-of-shape';
import {
  type Constant,
  type Definition,
  type Dialect,
  type Exit,
  isBlock,
  partsOf,
  reached,
  returnedBy,
} from './dialect';
import { onOneLine } from './one-line';
import { insertAt, type Splice } from './splice';
import type { Shape } from './spot';

/** TypeScript would see through `true`, and report what follows as unreachable. A bundler would drop it. */
const guard = { on: '"".length === 0', off: '"".length === 1' };
const fail = `throw new Error("${reached}");`;

const functions = /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/;
const container = /^((abstract_)?class(_declaration)?|object|internal_module)$/;
const wrapper = /^(parenthesized|as|satisfies)_expression$/;
const clause = /^(switch_(case|default)|(else|catch|finally)_clause)$/;
const pattern = /^((array|object|rest|pair|(object_)?assignment)_pattern|(required|optional)_parameter)$/;
const endsInSemicolon =
  /^((expression|return|throw|break|continue|debugger|do)_statement|(lexical|variable|type_alias)_declaration|\w*field_definition|\w+_signature)$/;

const literals: Literals = {
  truths: ['true', 'false'],
  bytes: (text) => `Buffer.from(${text})`,
  other: '{}',
  function: (result) => `(() => ${result})`,
  promise: (value) => `Promise.resolve(${value})`,
  set: (item) => `new Set([${item}])`,
  map: (dict) => `new Map(Object.entries(${dict}))`,
  instance({ name }, fields) {
    // The class may have no name in this file.
    const known = /^_*[A-Z][\w$]*$/.test(name) ? `(typeof ${name} === "function" ? ${name} : Object)` : 'Object';
    return `new Proxy({ ${[`constructor: ${known}`, ...fields].join(', ')} }, { getPrototypeOf: () => ${known}.prototype ?? null })`;
  },
  tuple: (items) => `[${items.join(', ')}]`,
  dict: (entries) => `{ ${entries.join(', ')} }`,
};

const isDirective = ({ type, children }: SyntaxNode): boolean =>
  type === 'expression_statement' && children[0]?.type === 'string';
const isSuperCall = ({ text }: SyntaxNode): boolean => /^super\s*\(/.test(text);
const isExports = (node: SyntaxNode | undefined): boolean => /^(module\.)?exports\b/.test(node?.text ?? '');
const isListed = (node: SyntaxNode): boolean =>
  /^(statement_block|switch_(case|default))$/.test(node.parent?.type ?? '');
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

function declares(node: SyntaxNode): string | undefined {
  const { type, parent } = node;
  if (type === 'export_statement') return childIn(node, 'value') ? 'default' : '';
  if (/^(import_statement|(lexical|variable)_declaration)$/.test(type)) return '';
  if (type === 'variable_declarator' && /^require\(/.test(childIn(node, 'value')?.text ?? '')) return '';
  if (type === 'expression_statement') {
    const [inner] = partsOf(node);
    const [left, right] = inner?.type === 'assignment_expression' ? partsOf(inner) : [];
    if (inner?.type === 'internal_module' || (isExports(left) && right?.type === 'identifier')) return '';
    return isExports(left) || functions.test(right?.type ?? '') ? left?.text : undefined;
  }
  const isExported = parent?.type === 'object' && isExports(childIn(parent.parent, 'left'));
  if (isExported || parent?.type === 'enum_body') return (node.children[0] ?? node).text;
  return /^(\w+_(declaration|declarator|definition)|internal_module)$/.test(type)
    ? (childIn(node, 'name') ?? childIn(node, 'property'))?.text
    : undefined;
}

function scopeOf(identifier: SyntaxNode): SyntaxNode | undefined {
  let node = identifier;
  while (node.parent && pattern.test(node.parent.type)) {
    if (node.field === 'right' || (node.field === 'value' && node.parent.type !== 'pair_pattern')) return undefined;
    node = node.parent;
  }
  const { parent, field } = node;
  if (!parent) return undefined;
  const hoisted = (): SyntaxNode | undefined => enclosing(parent, functions) ?? enclosing(parent, /^program$/);
  const block = (): SyntaxNode | undefined =>
    enclosing(parent, /^(statement_block|switch_body|for_statement|program)$/);
  if (parent.type === 'formal_parameters') return parent.parent;
  if (field === 'parameter') return parent;
  if (parent.type === 'for_in_statement' && field === 'left')
    return hasChild(parent, 'var') ? hoisted() : childIn(parent, 'kind') && parent;
  if (/^(import_(clause|specifier)|namespace_import)$/.test(parent.type))
    return field === 'name' && childIn(parent, 'alias') ? undefined : block();
  if (field !== 'name') return undefined;
  if (parent.type === 'variable_declarator')
    return parent.parent?.type === 'variable_declaration' ? hoisted() : block();
  // Outside strict mode a function that is declared in a block is seen in all of the function around it.
  if (functions.test(parent.type)) return parent.type.endsWith('declaration') ? hoisted() : parent;
  return parent.type.endsWith('declaration') ? block() : undefined;
}

/** Directives such as "use strict" count only at the very start. */
function directivesOf(body: SyntaxNode): SyntaxNode[] {
  const statements = partsOf(body);
  const first = statements.findIndex((node) => !isDirective(node));
  return statements.slice(0, first < 0 ? undefined : first);
}

const after = (previous: SyntaxNode | undefined, body: SyntaxNode, text: string): Splice =>
  insertAt(previous?.end ?? body.start + 1, `${previous && !previous.text.endsWith(';') ? ';' : ''} ${text}`);

function leaveAt(place: SyntaxNode, { statement, expression }: Exit, condition: string): Splice[] | undefined {
  const branch = `if (${condition}) { ${statement} }`;
  if (clause.test(place.type)) return undefined;
  if (isBlock(place)) return [after(directivesOf(place).at(-1), place, branch)];
  if (place.parent?.type === 'arrow_function') return [insertAt(place.start, `${condition} ? ${expression} : `)];
  return [insertAt(place.start, `${branch} ${isListed(place) ? '' : 'else '}`)];
}

/** Each body has a block of its own, where the other's `let` and `const` cannot hide a name. */
function putBack({ node, body }: Definition, old: Definition, condition: string, typed: boolean): Splice[] | undefined {
  const isRebound = (node.type === 'arrow_function') !== (old.node.type === 'arrow_function');
  if (isRebound && descendants(old.body).some(({ text }) => text === 'this' || text === 'arguments')) return undefined;
  // TypeScript does not let `super()` be nested, so both bodies must be the same as far as that.
  const [shared = [], oldShared = []] = [body, old.body].map((block) =>
    partsOf(block).slice(0, typed && isBlock(block) ? partsOf(block).findIndex(isSuperCall) + 1 : 0),
  );
  if (shared.map(({ text }) => text).join() !== oldShared.map(({ text }) => text).join()) return undefined;

  const write = (part: SyntaxNode): string => onOneLine(part, ({ type }) => endsInSemicolon.test(type));
  const statements = isBlock(old.body)
    ? old.body.text.includes('@ts-')
      ? old.source.slice(oldShared.at(-1)?.end ?? old.body.start + 1, old.body.end - 1)
      : partsOf(old.body).slice(oldShared.length).map(write).join(' ')
    : `return ${write(old.body)};`;
  if (isBlock(body))
    return [
      after(shared.at(-1) ?? directivesOf(body).at(-1), body, `if (${condition}) { ${statements} } else {`),
      insertAt(body.end - 1, '}'),
    ];
  const called = `(${hasChild(node, 'async') ? 'async ' : ''}() => { ${statements} })()`;
  return [insertAt(body.start, `${condition} ? ${isBlock(old.body) ? called : `(${write(old.body)})`} : `)];
}

function shapeOfType(type: SyntaxNode | undefined): Shape | undefined {
  const parts = partsOf(type);
  const [name, list] = parts;
  const [first, second] = partsOf(list);
  switch (type?.type) {
    case 'type_predicate':
      return 'boolean';
    case 'function_type':
      return 'function';
    case 'predefined_type':
      return (['number', 'string', 'boolean'] as const).find((plain) => plain === type.text);
    case 'readonly_type':
    case 'parenthesized_type':
    case 'union_type': {
      const [only, ...others] = parts.filter(({ text }) => !/^(null|undefined)$/.test(text));
      return others.length ? undefined : shapeOfType(only);
    }
    case 'array_type':
      return { list: [shapeOfType(name) ?? 'other'] };
    case 'tuple_type':
      return { tuple: parts.map((item) => shapeOfType(item) ?? 'other') };
    case 'generic_type':
      if (/^(Promise|(Async)?(Generator|Iterable(Iterator)?))$/.test(name?.text ?? '')) return shapeOfType(first);
      if (/^(Readonly)?Set$/.test(name?.text ?? '')) return { set: [shapeOfType(first) ?? 'other'] };
      if (/^(Readonly)?Map$/.test(name?.text ?? '')) return { map: { countersign: shapeOfType(second) ?? 'number' } };
      if (name?.text === 'Record') return { dict: { countersign: shapeOfType(second) ?? 'number' } };
      return /^(Readonly)?Array$/.test(name?.text ?? '') ? { list: [shapeOfType(first) ?? 'other'] } : undefined;
    default:
      return undefined;
  }
}

function constants(definition: Definition, seen: Shape[], cast: (value: string) => string): Constant[] {
  const { node, body } = definition;
  const type = returnType(node);
  // A constant is a correct hash code.
  if (type?.text === 'never' || childIn(node, 'name')?.text === 'hashCode') return [];
  if (hasChild(node, '*'))
    return constantsFor(literals, shapeOfType(type) ?? 'number', []).map(({ code: item }) => ({
      statement: `yield ${cast(item)}; return ${cast('undefined')};`,
      expression: '',
      value: '',
      shown: `{ yield ${item}; }`,
    }));

  const promised = !hasChild(node, 'async') && !!type?.text.startsWith('Promise<');
  const isVoid = returnsNothing(definition);
  if (isVoid && isBlock(body) && !promised && !type && !returnedBy(body).length) {
    // A derived class's constructor throws if it returns before it has called `super`, which may be all that it is for.
    if (partsOf(body).some(isSuperCall)) return [];
    // A constructor that returns at once leaves its fields unassigned.
    const breaksTypes = childIn(node, 'name')?.text === 'constructor';
    return [{ statement: 'return;', expression: '', value: '', shown: '{}', breaksTypes }];
  }
  const declared = /^(Async)?(Generator|Iterable)/.test(type?.text ?? '') ? { list: [] } : shapeOfType(type);
  const settled = seen.map((shape) =>
    promised && typeof shape === 'object' && 'promise' in shape ? shape.promise : shape,
  );
  const values = constantsFor(literals, declared, withoutChosenClass(body, settled));
  return (isVoid ? [{ code: 'undefined', shown: 'undefined' }] : values).map(({ code, shown }) => {
    const [result = '', value = ''] = [code, shown].map((plain) => (promised ? literals.promise(plain) : plain));
    // The compiler may not know the class of an instance, or a collection.
    const breaksTypes = /\bnew (Proxy|Map|Set)\(/.test(code);
    const exit = { statement: `return ${cast(result)};`, expression: cast(result), breaksTypes };
    return value === 'undefined'
      ? { ...exit, value: '', shown: '{}' }
      : { ...exit, value, shown: `{ return ${value}; }` };
  });
}

const dialect = (typed: boolean): Dialect => ({
  functions,
  nameOf: (node) =>
    node.named && (functions.test(node.type) || container.test(node.type))
      ? (boundName(node) ?? childIn(node, 'name')?.text)
      : undefined,
  declares,
  isStep(node) {
    if (clause.test(node.type)) return true;
    if (!/_(statement|declaration)$/.test(node.type) || node.parent?.type === 'labeled_statement') return false;
    return (
      isListed(node) || node.parent?.type === 'else_clause' || node.field === 'body' || node.field === 'consequence'
    );
  },
  isCodeless: (step) =>
    clause.test(step.type) ||
    /^(try|empty)_statement$/.test(step.type) ||
    isDirective(step) ||
    (/^(lexical|variable)_declaration$/.test(step.type) && !partsOf(step).some((part) => childIn(part, 'value'))),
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
  scopeOf,
  returnsNothing,
  // What `console.log` writes is often a program's output.
  logging:
    /^(?!console\.log\()((\w+\.)*[_#]?(console|log|logger)\??\.(log|trace|debug|verbose|info|warn|error)|debug)\(/i,
  isTest: (node) => node.type === 'if_statement' && childIn(node, 'condition')?.text === '(import.meta.vitest)',
  guard,
  not: '!',
  fail: { statement: fail, expression: `(() => { ${fail} })()` },
  leaveAt,
  putBack: (now, old, condition) => putBack(now, old, condition, typed),
  // A value of type `never` fits any declared type and leaves an inferred one as it was.
  constants: (definition, seen) => constants(definition, seen, (value) => (typed ? `${value} as never` : value)),
  uncheck: (source) => (typed ? [insertAt(/^#!.*\n/.exec(source)?.[0].length ?? 0, '// @ts-nocheck\n')] : []),
  // The statement stays, so that what only it uses is not reported as unused.
  remove: ({ start }) => [insertAt(start, `if (${guard.on}) {} else `)],
});

export const javascript = dialect(false);
export const typescript = dialect(true);
