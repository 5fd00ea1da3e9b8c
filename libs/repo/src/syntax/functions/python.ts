import { childIn, descendants, enclosing, hasChild, type SyntaxNode } from '../parse';
import { constantsFor, type Literals, withoutChosenClass } from './constant-of-shape';
import {
  comparisons,
  type Constant,
  type Definition,
  type Dialect,
  type Exit,
  isBlock,
  isComment,
  ownNodes,
  partsOf,
  reached,
  returnedBy,
} from './dialect';
import { insertAt, type Splice } from './splice';
import type { Shape } from './spot';

const error = `RuntimeError("${reached}")`;
const clause = /^(elif|else|except|except_group|finally|case)_clause$/;
const scope = /^((function|class)_definition|lambda|module)$/;
const pattern = /^(pattern_list|(tuple|list|(list_|dictionary_)?splat)_pattern|tuple|list|expression_list)$/;

const literals: Literals = {
  truths: ['True', 'False'],
  bytes: (text) => `b${text}`,
  other: 'object()',
  function: (result) => `(lambda *_, **__: ${result})`,
  promise: (value) => `__import__("asyncio").sleep(0, ${value})`,
  set: (item) => `{${item}}`,
  map: (dict) => dict,
  instance({ name, module = '' }, fields) {
    // `isinstance` believes `__class__`. A class that is local to a function cannot be found.
    const found = name
      .split('.')
      .reduce(
        (holder, part) => `getattr(${holder}, ${JSON.stringify(part)}, object)`,
        `__import__("sys").modules.get(${JSON.stringify(module)})`,
      );
    // A parameter may well be called `type`.
    return `__import__("builtins").type("countersign", (), {${[`"__class__": ${found}`, ...fields].join(', ')}})()`;
  },
  tuple: (items) => `(${items.join(', ')}${items.length === 1 ? ',' : ''})`,
  dict: (entries) => `{${entries.join(', ')}}`,
};

const lineUpTo = ({ start }: SyntaxNode, source: string): string =>
  source.slice(source.lastIndexOf('\n', start - 1) + 1, start);
const indentOf = (node: SyntaxNode, source: string): string => /^[ \t]*/.exec(lineUpTo(node, source))?.[0] ?? '';
const startsLine = (node: SyntaxNode, source: string): boolean => !lineUpTo(node, source).trim();
const deeper = (indent: string): string => indent + (indent.includes('\t') ? '\t' : '    ');

const isGenerator = (body: SyntaxNode): boolean => ownNodes(body).some(({ type }) => type === 'yield');
const returnsNothing = ({ body }: Definition): boolean => !returnedBy(body).length && !isGenerator(body);
const isDocstring = ({ type, children }: SyntaxNode): boolean =>
  type === 'expression_statement' && /^(concatenated_)?string$/.test(children[0]?.type ?? '');
const isOuterDeclaration = ({ type }: SyntaxNode): boolean => /^(global|nonlocal)_statement$/.test(type);

/** A docstring counts only at the very start, and `global` only before its name is used. */
const startOf = (body: SyntaxNode): SyntaxNode | undefined =>
  partsOf(body).find((node) => !isDocstring(node) && !isOuterDeclaration(node));

/** An `if` cannot share its line, so this moves what follows down, and a block off the line of its colon. */
function insertLines(
  block: SyntaxNode,
  step: SyntaxNode | undefined,
  source: string,
  write: (indent: string) => string,
): Splice[] {
  const [first = block] = partsOf(block);
  const isInline = !startsLine(first, source);
  const indent = isInline ? deeper(indentOf(block.parent ?? block, source)) : indentOf(first, source);
  const lineBreak = `\n${indent}`;
  const lines = step
    ? insertAt(step.start, (startsLine(step, source) ? '' : lineBreak) + write(indent) + lineBreak)
    : insertAt((partsOf(block).at(-1) ?? block).end, lineBreak + write(indent));
  return isInline && step !== first ? [insertAt(first.start, lineBreak), lines] : [lines];
}

function leaveAt(place: SyntaxNode, exit: Exit, guard: string, source: string): Splice[] | undefined {
  const { type, start, parent = place } = place;
  const branch = `if ${guard}: ${exit.statement}`;
  if (parent.type === 'lambda') return [insertAt(start, `${exit.expression} if ${guard} else `)];
  if (type === 'elif_clause') return [insertAt(start, `el${branch}\n${indentOf(place, source)}`)];
  if (clause.test(type)) return undefined;
  return isBlock(place)
    ? insertLines(place, startOf(place), source, () => branch)
    : insertLines(parent, place, source, () => branch);
}

/** A line that starts inside a string is part of its value, and stays as it is. */
function indented({ body, source }: Definition, indent: string): string {
  const [start = body] = partsOf(body).filter((node) => !isDocstring(node));
  const strings = descendants(body).filter(({ type, text }) => type === 'string' && text.includes('\n'));
  const was = indentOf(start, source);
  return source.slice(start.start, body.end).replace(/\n[ \t]*/g, (space, offset: number) => {
    const at = start.start + offset;
    return strings.some((string) => string.start < at && at < string.end)
      ? space
      : `\n${indent}${space.slice(1 + was.length)}`;
  });
}

function putBack({ body, source }: Definition, old: Definition, guard: string): Splice[] | undefined {
  if (isBlock(body) !== isBlock(old.body) || isGenerator(body) !== isGenerator(old.body)) return undefined;
  if (!isBlock(body)) return [insertAt(body.start, `(${old.body.text}) if ${guard} else `)];
  const start = startOf(body);
  const late = ownNodes(body).filter((node) => isOuterDeclaration(node) && node.start > (start?.start ?? body.end));
  const mentioned = new Set(descendants(old.body).map(({ text }) => text));
  if (late.flatMap(partsOf).some(({ text }) => mentioned.has(text))) return undefined;
  return insertLines(body, start, source, (indent) => {
    const inner = deeper(indent);
    return `if ${guard}:\n${inner}${indented(old, inner)}\n${inner}return`;
  });
}

function scopeOf(identifier: SyntaxNode): SyntaxNode | undefined {
  let node = identifier;
  while (node.parent && pattern.test(node.parent.type)) node = node.parent;
  const { parent, field } = node;
  if (!parent) return undefined;
  const { type } = parent;
  if (/^(lambda_)?parameters$/.test(type)) return parent.parent;
  if (type.endsWith('_parameter')) return node === parent.children[0] ? parent.parent?.parent : undefined;
  if (type === 'for_in_clause') return field === 'left' ? parent.parent : undefined;
  const isImported = type === 'dotted_name' && parent.field === 'name' && parent.parent?.type !== 'aliased_import';
  const isCaptured =
    parent.parent?.type === 'case_pattern' && /^(dotted_name|case_pattern)$/.test(type) && parent.children.length === 1;
  const binds =
    (field === 'left' && /^((augmented_)?assignment|for_statement)$/.test(type)) ||
    (field === 'name' && /^(named_expression|\w+_definition)$/.test(type)) ||
    /^(as_pattern_target|delete_statement)$/.test(type) ||
    field === 'alias' ||
    isCaptured ||
    (isImported && node === parent.children[0]);
  const found = binds ? enclosing(parent, scope) : undefined;
  if (found?.type !== 'function_definition' || !/\b(global|nonlocal) /.test(found.text)) return found;
  const outer = ownNodes(found).filter(isOuterDeclaration).flatMap(partsOf);
  return outer.some(({ text }) => text === identifier.text) ? undefined : found;
}

function declares(node: SyntaxNode): string | undefined {
  if (/^((future_)?import_(from_)?statement|decorated_definition)$/.test(node.type)) return '';
  if (node.type.endsWith('_definition')) return childIn(node, 'name')?.text;
  if (node.type !== 'expression_statement') return undefined;
  if (node.text.startsWith('__all__')) return '';
  const left = node.children[0]?.type === 'assignment' ? childIn(node.children[0], 'left') : undefined;
  return /^(identifier|pattern_list)$/.test(left?.type ?? '') ? left?.text : undefined;
}

/** Takes an annotation without its spaces, quotes and modules. */
function shapeOfType(written: string): Shape | undefined {
  const plain = written.replace(/^Optional\[(.*)\]$/, '$1').replace(/^None\||\|None$/, '');
  const [, name = '', inside] = /^(\w+)(?:\[([^|]*)\])?$/.exec(plain) ?? [];
  const itemOf = (text: string): Shape => shapeOfType(text) ?? 'other';
  if (name === 'int') return 'number';
  if (name === 'float') return 'float';
  if (/^[sS]et$/.test(name)) return { set: inside ? [itemOf(inside)] : [] };
  if (name === 'str') return 'string';
  if (name === 'bytes') return 'bytes';
  if (/^(bool|TypeGuard|TypeIs)$/.test(name)) return 'boolean';
  if (/^([lL]ist|Sequence)$/.test(name)) return { list: inside ? [itemOf(inside)] : [] };
  if (/^([dD]ict|Mapping)$/.test(name))
    return { dict: { countersign: shapeOfType(inside?.replace(/^\w+,/, '') ?? '') ?? 'number' } };
  if (!/^[tT]uple$/.test(name) || !inside || inside.includes('[')) return undefined;
  return { tuple: inside.replace(',...', '').split(',').map(itemOf) };
}

function constants(definition: Definition, seen: Shape[]): Constant[] {
  const { node, body } = definition;
  const type = childIn(node, 'return_type')?.text.replace(/\s|["']|\b\w+\./g, '') ?? '';
  // A constant is a correct hash, and a correct hint.
  if (/^(NoReturn|Never)$/.test(type) || /^__(hash|length_hint)__$/.test(childIn(node, 'name')?.text ?? '')) return [];
  if (isGenerator(body))
    return constantsFor(literals, shapeOfType(/^\w+\[(\w+)[,\]]/.exec(type)?.[1] ?? '') ?? 'number', []).map(
      ({ code: item }) => {
        const statement = `yield ${item}; return`;
        return { statement, expression: '', value: '', shown: statement };
      },
    );
  if (returnsNothing(definition)) return [{ statement: 'return', expression: '', value: '', shown: 'pass' }];
  return constantsFor(literals, shapeOfType(type), withoutChosenClass(body, seen)).map(({ code, shown }) => ({
    statement: `return ${code}`,
    expression: code,
    value: shown,
    shown: `return ${shown}`,
  }));
}

export const python: Dialect = {
  functions: /^(function_definition|lambda)$/,
  nameOf: (node) => (/^(function|class)_definition$/.test(node.type) ? childIn(node, 'name')?.text : undefined),
  declares,
  isStep: (node) => clause.test(node.type) || (node.parent?.type === 'block' && node.named && !isComment(node)),
  isCodeless: (step) =>
    (clause.test(step.type) && step.type !== 'elif_clause') ||
    step.type === 'try_statement' ||
    isOuterDeclaration(step) ||
    isDocstring(step),
  head: (node) => node.children.filter(({ type, field }) => type === 'async' || field === 'parameters'),
  provides: (node) => [
    `async ${hasChild(node, 'async')}`,
    ...partsOf(childIn(node, 'parameters')).flatMap((parameter) => {
      const name = descendants(parameter).find(({ type }) => type === 'identifier');
      return name ? [(/^\**/.exec(parameter.text)?.[0] ?? '') + name.text] : [];
    }),
  ],
  scopeOf,
  returnsNothing,
  logging: /^(\w+\.)*_*(log|logger|logging)\.(debug|info|warn|warning|error|exception|critical|log)\(/i,
  isAbstract(node) {
    const owner = enclosing(node, /^(class|function)_definition$/);
    return (
      /\bProtocol\b/.test(childIn(owner, 'superclasses')?.text ?? '') ||
      partsOf(node.parent).some(
        ({ type, text }) => type === 'decorator' && /^@(\w+\.)?(abstract\w+|overload)\b/.test(text),
      )
    );
  },
  guard: comparisons,
  not: 'not ',
  fail: { statement: `raise ${error}`, expression: `(_ for _ in ()).throw(${error})` },
  leaveAt,
  putBack,
  constants,
  remove: ({ start, end, text }) => [{ start, end, text: `(${text.replace(/[^\n]/g, '')})` }],
};
