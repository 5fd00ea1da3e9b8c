import { childIn, type SyntaxNode } from '../parse';
import { ancestry, type Constant, type Definition, partsOf, returnedBy, unlikely } from './dialect';
import { onOneLine } from './one-line';
import { insertAt } from './splice';

const endsInSemicolon = ({ type, named, parent }: SyntaxNode): boolean =>
  (named && parent?.type === 'statement_list') ||
  (/^(field_declaration|(method|type)_elem)$/.test(type) && parent?.type !== 'type_arguments') ||
  (/^((const|var|type)_spec|type_alias)$/.test(type) && parent?.children.at(-1)?.type === ')');

export const write = (node: SyntaxNode | undefined): string => (node ? onOneLine(node, endsInSemicolon) : '');

/** What the file says that a named type is. */
const underlying = (type: SyntaxNode): SyntaxNode | undefined =>
  childIn(
    partsOf(ancestry(type).at(-1))
      .flatMap((node) => (node.type === 'type_declaration' ? partsOf(node) : []))
      .find((spec) => childIn(spec, 'name')?.text === type.text),
    'type',
  );

function plainValuesOf(text: string): string[] | undefined {
  if (text === 'bool') return ['true', 'false'];
  if (/^(string|any|interface ?\{\})$/.test(text)) return [unlikely.string];
  if (/^(u?int8|byte)$/.test(text)) return ['113'];
  return /^(u?int\d*|uintptr|float\d+|rune|time\.Duration)$/.test(text) ? [unlikely.number] : undefined;
}

function valuesOf(type: SyntaxNode | undefined): string[] {
  const text = write(type);
  // This is an error that needs no import.
  if (text === 'error') return ['nil', 'struct{ error }{}'];
  if (type?.type === 'pointer_type') return [`new(${text.slice(1)})`];
  const items = (): string =>
    partsOf(type)
      .map((part) => valuesOf(part)[0])
      .join(': ');
  if (/^(slice|map)_type$/.test(type?.type ?? '')) return [`${text}{${items()}}`];
  const named = type?.type === 'type_identifier' && !plainValuesOf(text) ? underlying(type) : undefined;
  return plainValuesOf(named?.text ?? text) ?? [named?.type === 'struct_type' ? `${text}{}` : `*new(${text})`];
}

function isZero(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  if (/^(expression_list|literal_(value|element))$/.test(node.type)) return partsOf(node).every(isZero);
  if (/^(composite_literal|keyed_element)$/.test(node.type) || node.text.startsWith('&'))
    return isZero(partsOf(node).at(-1));
  return /^(nil|false|0|0\.0|""|\*?new\([\w.]+\)|make\(\[\][^,]*, 0\b.*\))$/.test(node.text);
}

/** A test for "not the zero value" checks nothing, so a type of which only the name is known gets filled as the code runs. */
function filled(type: string, reflect: string, mayEmbed: boolean): string {
  const cases = [
    'v.CanInt(): v.SetInt(113)',
    'v.CanUint(): v.SetUint(113)',
    'v.CanFloat(): v.SetFloat(113)',
    `v.Kind() == ${reflect}.String: v.SetString(${unlikely.string})`,
    `v.Kind() == ${reflect}.Slice && depth < 3: v.Set(${reflect}.MakeSlice(v.Type(), 1, 1)); fill(v.Index(0), depth+1)`,
    `v.Kind() == ${reflect}.Map && depth == 0: v.Set(${reflect}.MakeMap(v.Type())); key, item := ${reflect}.New(v.Type().Key()).Elem(), ${reflect}.New(v.Type().Elem()).Elem(); fill(key, 1); fill(item, 1); v.SetMapIndex(key, item)`,
    `v.Kind() == ${reflect}.Func && depth == 0: v.Set(${reflect}.MakeFunc(v.Type(), func([]${reflect}.Value) []${reflect}.Value { panic(${unlikely.string}) }))`,
    `v.Kind() == ${reflect}.Array: for i := 0; i < v.Len(); i++ { fill(v.Index(i), depth) }`,
    `v.Kind() == ${reflect}.Struct: for i := 0; i < v.NumField(); i++ { fill(v.Field(i), depth) }`,
  ].map((each) => `case ${each}`);
  const fill = `var fill func(${reflect}.Value, int); fill = func(v ${reflect}.Value, depth int) { switch { case !v.CanSet(): ${cases.join('; ')} } }`;
  // A struct that embeds an interface is one that is not nil, and whose methods panic.
  const embedded = mayEmbed ? `made, _ = interface{}(struct{ ${type} }{}).(${type}); ` : '';
  return `func() (made ${type}) { ${embedded}${fill}; fill(${reflect}.ValueOf(&made).Elem(), 0); return }()`;
}

export function constantsOf(types: (SyntaxNode | undefined)[], { node, body }: Definition): Constant[] {
  // A constant is a correct hash.
  const isHash = node.type === 'method_declaration' && /^Hash(Code)?$/.test(childIn(node, 'name')?.text ?? '');
  if (isHash && types.length === 1 && /^u?int\d*$/.test(write(types[0]))) return [];
  const results = types.map(valuesOf);
  const firsts = results.map(([value = '']) => value);
  const isOnlyZero = firsts.every((value) => /^(nil|\*?new\(.*\)|\w+\{\})$/.test(value));
  const returned = returnedBy(body);
  const denied = firsts.includes('true') ? [firsts.map((value) => (value === 'true' ? 'false' : value))] : [];
  const lists = results.length === 1 ? results.flat().map((value) => [value]) : [firsts, ...denied];
  if (isOnlyZero && lists.length === 1 && returned.length > 0 && returned.every(isZero)) return [];

  // Each function imports it under a name of its own, so that any of them can be broken together.
  const reflect = `reflect${node.start}`;
  const clause = ancestry(node)
    .at(-1)
    ?.children.find(({ type }) => type === 'package_clause');
  const isUnknown = (value: string): boolean => clause !== undefined && /^(\*new\(.*\)|\w+\{\})$/.test(value);
  // Only the name of a type can be embedded, and not that of a type parameter.
  const generics = ancestry(node)
    .flatMap((each) => [childIn(each, 'type_parameters'), childIn(each, 'receiver')])
    .flatMap((part) => /\[.*/s.exec(part?.text ?? '')?.[0].match(/\w+/g) ?? []);
  const mayEmbed = (type: string): boolean =>
    /^(?!map\[|unsafe\.)[\w.]+(\[.*\])?$/.test(type) && !generics.includes(type);
  return lists.map((list) => {
    const written = (unknown: (type: string) => string): string =>
      list.map((value, at) => (isUnknown(value) ? unknown(write(types[at])) : value)).join(', ');
    const value = written((type) => `${type}{…}`);
    return {
      ...{
        statement: `return ${written((type) => filled(type, reflect, mayEmbed(type)))}`.trim(),
        expression: '',
        value,
      },
      shown: value ? `{ return ${value} }` : '{}',
      ...(clause && list.some(isUnknown) && { imports: insertAt(clause.end, `; import ${reflect} "reflect"`) }),
    };
  });
}
