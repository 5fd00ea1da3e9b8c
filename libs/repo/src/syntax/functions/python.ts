import { childIn, descendants, enclosing, hasChild, type SyntaxNode } from '../parse';
import { type Definition, type Dialect, isComment, partsOf, reached, unlikely } from './dialect';
import { inferKind, type Kind, ownNodes, returnedBy } from './infer-kind';
import { insertAt, replaceKeepingLines, type Splice } from './splice';

const fail = `raise RuntimeError("${reached}")`;
const clause = /^(elif|else|except|except_group|finally|case)_clause$/;
const compound = /^((if|for|while|try|with|match)_statement|\w+_definition)$/;

const values: Record<Kind, string[]> = {
  number: [unlikely.number],
  string: [unlikely.string],
  boolean: ['True', 'False'],
  list: [`[${unlikely.string}]`],
  dict: [`{${unlikely.string}: ${unlikely.number}}`],
};

const byAnnotation: [RegExp, string[]][] = [
  [/^(int|float)$/, values.number],
  [/^str$/, values.string],
  [/^bytes$/, [`b${unlikely.string}`]],
  [/^(bool$|Type(Guard|Is)\[)/, values.boolean],
  [/^([lL]ist|Sequence|Iterable)\[(int|float)\]$/, [`[${unlikely.number}]`]],
  [/^([lL]ist|Sequence|Iterable)(\[(str|Any)\])?$/, values.list],
  [/^[sS]et(\[(str|Any)\])?$/, [`{${unlikely.string}}`]],
  [/^([dD]ict|Mapping)\[str,str\]$/, [`{${unlikely.string}: ${unlikely.string}}`]],
  [/^([dD]ict|Mapping)(\[str,(int|float|Any|object)\])?$/, values.dict],
];

const indentOf = ({ start }: SyntaxNode, source: string): string =>
  /^[ \t]*/.exec(source.slice(source.lastIndexOf('\n', start - 1) + 1, start))?.[0] ?? '';

const yieldsOf = (body: SyntaxNode): SyntaxNode[] =>
  ownNodes(body).filter(({ type, named }) => named && type === 'yield');
const returnsNothing = ({ body }: Definition): boolean => !returnedBy(body).length && !yieldsOf(body).length;
const colonOf = (node: SyntaxNode): number => node.children.find(({ type }) => type === ':')?.end ?? node.end;

/** A compound statement cannot share its line, so only there does a line get added. */
const before = (step: SyntaxNode, source: string, statement: string): Splice =>
  insertAt(step.start, statement + (compound.test(step.type) ? `\n${indentOf(step, source)}` : '; '));

function atStart({ body, source }: Definition, statement: string): Splice {
  const [first = body] = partsOf(body);
  const isDocstring = first.type === 'expression_statement' && first.children[0]?.type === 'string';
  return isDocstring ? insertAt(first.end, `; ${statement}`) : before(first, source, statement);
}

function constantBodies(definition: Definition): string[] {
  const { node, body } = definition;
  const yields = yieldsOf(body);
  if (yields.length) return [`yield ${values[inferKind(yields.flatMap(partsOf)) ?? 'number'][0]}; return`];
  if (returnsNothing(definition)) return ['return'];
  const annotation = childIn(node, 'return_type')
    ?.text.replace(/\s|["']|\b\w+\./g, '')
    .replace(/^Optional\[(.*)\]$/, '$1')
    .replace(/^None\||\|None$/, '');
  const found =
    annotation && !/^(Any|object)$/.test(annotation)
      ? byAnnotation.find(([pattern]) => pattern.test(annotation))?.[1]
      : values[inferKind(returnedBy(body)) ?? 'number'];
  return /^(NoReturn|Never)$/.test(annotation ?? '') ? [] : (found ?? ['object()']).map((value) => `return ${value}`);
}

export const python: Dialect = {
  functions: /^function_definition$/,
  nameOf: (node) => (/^(function|class)_definition$/.test(node.type) ? childIn(node, 'name')?.text : undefined),
  isStep: (node) => clause.test(node.type) || (node.parent?.type === 'block' && node.named && !isComment(node)),
  head: (node) => node.children.filter(({ type }) => type === 'async' || type === 'parameters'),
  provides: (node) => [
    `async ${hasChild(node, 'async')}`,
    ...partsOf(childIn(node, 'parameters')).flatMap((parameter) => {
      const name = descendants(parameter).find(({ type }) => type === 'identifier');
      return name ? [(/^\**/.exec(parameter.text)?.[0] ?? '') + name.text] : [];
    }),
  ],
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
  trap: (definition) => atStart(definition, fail),
  trapBefore(step, source) {
    if (step.type === 'elif_clause') return insertAt(step.start, `elif True: ${fail}\n${indentOf(step, source)}`);
    return clause.test(step.type) ? undefined : before(step, source, fail);
  },
  putBack({ node, body, source }, old) {
    // Indenting the old body anew would change the strings in it that span lines.
    if (!indentOf(old.node, old.source).startsWith(indentOf(node, source))) return undefined;
    return replaceKeepingLines(source, colonOf(node), body.end, old.source.slice(colonOf(old.node), old.body.end));
  },
  constants: (definition) =>
    constantBodies(definition).map((text) => ({
      ...atStart(definition, text),
      shown: text === 'return' ? 'pass' : text,
    })),
};
