import { childIn, descendants, type SyntaxNode } from '../parse';
import { ancestry, partsOf, within } from './dialect';

export type Kind = 'number' | 'string' | 'boolean' | 'list' | 'dict';

const scope = /^(\w*function(_(declaration|expression|definition))?|method_definition|lambda)$/;

const byType: [RegExp, Kind][] = [
  [/^(number|integer|float)$/, 'number'],
  [/^((template_|concatenated_)?string)$/, 'string'],
  [/^(true|false|comparison_operator|not_operator)$/, 'boolean'],
  [/^(array|list|list_comprehension)$/, 'list'],
  [/^(object|dictionary|dictionary_comprehension)$/, 'dict'],
];

const byOperator: [RegExp, Kind][] = [
  [/^([!=]==?|[<>]=?|!|in|instanceof)$/, 'boolean'],
  [/^(-|\/\/?|\*\*|<<|>>>?|~)$/, 'number'],
  [/^typeof$/, 'string'],
];

const byCallee: [RegExp, Kind][] = [
  [/^(Number|parse(Int|Float)|Math\.\w+|len|int|float|sum|round|abs)$|\.(indexOf|count)$/, 'number'],
  [
    /^(String|str|repr|JSON\.stringify|json\.dumps)$|\.(join|trim\w*|[lr]?strip|replace(All)?|format|lower|upper|to(String|Fixed|LowerCase|UpperCase)|pad(Start|End))$/,
    'string',
  ],
  [
    /^(Boolean|bool|isinstance|hasattr|callable|any|all)$|\.(test|includes|has|some|every|(starts|ends)[wW]ith|is([A-Z_]\w*|digit|alpha|alnum|space))$/,
    'boolean',
  ],
  [/^(list|sorted|Array\.from|Object\.(keys|values|entries))$|\.(map|flatMap|filter|split|sort|toSorted)$/, 'list'],
  [/^(dict|Object\.fromEntries)$/, 'dict'],
];

/** What lies in a function's body and not in a function under it. */
export const ownNodes = (body: SyntaxNode): SyntaxNode[] => within(body, ({ type }) => scope.test(type));

/** The expressions that a body in JavaScript or Python returns. */
export const returnedBy = (body: SyntaxNode): SyntaxNode[] =>
  /^(statement_)?block$/.test(body.type)
    ? ownNodes(body).flatMap((node) =>
        node.type === 'return_statement' ? partsOf(node).filter(({ type }) => type !== 'none') : [],
      )
    : [body];

/** The first kind that is plain from one of the expressions, following names a few steps within the file. */
export function inferKind(expressions: (SyntaxNode | undefined)[], steps = 3): Kind | undefined {
  for (const expression of expressions) {
    const kind = expression && kindOf(expression, steps);
    if (kind) return kind;
  }
  return undefined;
}

const lookUp = (table: [RegExp, Kind][], text = ''): Kind | undefined => table.find(([key]) => key.test(text))?.[1];

function kindOf(node: SyntaxNode, steps: number): Kind | undefined {
  const parts = partsOf(node);
  const operator = childIn(node, 'operator')?.text;
  switch (node.type) {
    case 'parenthesized_expression':
      return inferKind(parts, steps);
    case 'ternary_expression':
      return inferKind(parts.slice(1), steps);
    case 'conditional_expression':
      return inferKind([parts[0], parts[2]], steps);
    case 'member_expression':
      return /^(length|size)$/.test(parts.at(-1)?.text ?? '') ? 'number' : undefined;
    case 'identifier':
      return steps ? inferKind(valuesOf(node), steps - 1) : undefined;
    case 'call':
    case 'call_expression':
      return lookUp(byCallee, parts[0]?.text) ?? (steps ? inferKind(resultsOf(node), steps - 1) : undefined);
  }
  if (!operator) return lookUp(byType, node.type);
  if (/^(&&|and)$/.test(operator)) return inferKind(parts.slice(1), steps);
  const known = lookUp(byOperator, operator);
  if (known) return known;
  const kinds = parts.map((part) => kindOf(part, steps));
  const sequence = kinds.find((kind) => kind === 'string' || kind === 'list');
  return sequence ?? (/^[*%]$/.test(operator) ? 'number' : kinds.find(Boolean));
}

/** What the function around a name assigns to it. */
function valuesOf(name: SyntaxNode): (SyntaxNode | undefined)[] {
  const around = ancestry(name).find(({ type }) => scope.test(type));
  return (around ? descendants(around) : [])
    .filter(({ type, children }) => /^(variable_declarator|assignment)$/.test(type) && children[0]?.text === name.text)
    .map((binding) => childIn(binding, 'value') ?? childIn(binding, 'right'));
}

/** What a function at the top of the file returns to this call. */
function resultsOf(call: SyntaxNode): SyntaxNode[] {
  const callee = partsOf(ancestry(call).at(-1))
    .map((node) => childIn(node, 'declaration') ?? node)
    .find((node) => scope.test(node.type) && childIn(node, 'name')?.text === call.children[0]?.text);
  const body = childIn(callee, 'body');
  return body ? returnedBy(body) : [];
}
