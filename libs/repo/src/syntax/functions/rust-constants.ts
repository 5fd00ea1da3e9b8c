import { childIn, enclosing, type SyntaxNode } from '../parse';
import {
  ancestry,
  attributesOf,
  type Constant,
  type Definition,
  isAttribute,
  isCall,
  partsOf,
  unlikely,
} from './dialect';

const byDefault = 'Default::default()';

/** A type can hold itself. */
const deepest = 3;

const itemsAround = (node: SyntaxNode): SyntaxNode[] =>
  ancestry(node).flatMap(({ type, children }) =>
    type === 'source_file' || type === 'declaration_list' ? children : [],
  );

const givesDefault = (item: SyntaxNode): boolean =>
  item.type === 'impl_item' && !!childIn(item, 'trait')?.text.endsWith('Default');

/** The struct or enum that a type names, if the file declares it and gives it no default. */
function lackingDefault(type: SyntaxNode): SyntaxNode | undefined {
  const nameIn = (written: SyntaxNode | undefined): string | undefined => /^\w+(?=<|$)/.exec(written?.text ?? '')?.[0];
  const name = nameIn(type.text === 'Self' ? childIn(enclosing(type, /^impl_item$/), 'type') : type);
  const items = itemsAround(type);
  const item = items.find(
    (each) => (each.type === 'struct_item' || each.type === 'enum_item') && childIn(each, 'name')?.text === name,
  );
  if (!item || attributesOf(item).some(({ text }) => /\bDefault\b/.test(text))) return undefined;
  return items.some((each) => givesDefault(each) && nameIn(childIn(each, 'type')) === name) ? undefined : item;
}

/** One value from the first of each list and one from the last, so that a `bool` among them comes both ways. */
const combined = (lists: string[][], write: (values: string[]) => string): string[] =>
  lists.every(({ length }) => length)
    ? [...new Set([0, -1].map((at) => write(lists.map((list) => list.at(at) ?? ''))))]
    : [];

function valuesOfItem(item: SyntaxNode, depth: number): string[] {
  const name = childIn(item, 'name')?.text;
  const parts = partsOf(childIn(item, 'body')).filter(
    (part) => !isAttribute(part) && part.type !== 'visibility_modifier',
  );
  if (item.type === 'enum_item') {
    const plain = parts.filter((variant) => !childIn(variant, 'body')).slice(0, 2);
    return plain.length > 1 ? plain.map((variant) => `${name}::${childIn(variant, 'name')?.text}`) : [];
  }
  if (!parts.length || depth >= deepest) return [];
  const isTuple = parts[0]?.type !== 'field_declaration';
  return combined(
    parts.map((part) => valuesOf(isTuple ? part : childIn(part, 'type'), depth + 1)),
    (values) =>
      isTuple
        ? `${name}(${values.join(', ')})`
        : `${name} { ${values.map((value, at) => `${childIn(parts[at], 'name')?.text}: ${value}`).join(', ')} }`,
  );
}

function valuesOf(type: SyntaxNode | undefined, depth: number): string[] {
  const text = type?.text.replace(/'\w+\s*|\s/g, '') ?? '()';
  if (!type || text === '()') return ['()'];
  if (text === 'bool') return ['true', 'false'];
  if (text === 'char') return ["'~'"];
  if (text === '&str') return [unlikely.string];
  if (text === 'String' || text.endsWith('Cow<,str>')) return [`${unlikely.string}.into()`];
  if (text === '&[u8]') return [`b${unlikely.string}`];
  if (text.endsWith('fmt::Result')) return ['Ok(())'];
  if (/^[iu]8$/.test(text)) return ['113'];
  if (/^[iu](\d+|size)$/.test(text)) return [unlikely.number];
  if (/^f(32|64)$/.test(text)) return [`${unlikely.number}.5`];
  if (type.type === 'tuple_type')
    return combined(
      partsOf(type).map((item) => valuesOf(item, depth)),
      (values) => `(${values.join(', ')},)`,
    );
  const length = childIn(type, 'length');
  if (length) return valuesOf(childIn(type, 'element'), depth).map((value) => `[${value}; ${length.text}]`);
  const inner = partsOf(childIn(type, 'type_arguments')).find((argument) => argument.type !== 'lifetime');
  const wrap = { Option: 'Some($)', Result: 'Ok($)', Vec: 'vec![$]' }[/^(?:\w+::)*(\w+)</.exec(text)?.[1] ?? ''];
  if (inner && wrap) {
    const values = valuesOf(inner, depth).map((value) => wrap.replace('$', value));
    // A field that is an option or a list can do without a value of what it holds.
    return depth > 0 && wrap !== 'Ok($)' && (!values.length || values[0]?.includes(byDefault)) ? [byDefault] : values;
  }
  const item = lackingDefault(type);
  if (item) return valuesOfItem(item, depth);
  // These have no default, and finding that out would cost a build.
  return /^(!|\*|&(?!(mut)?\[[^;]*$))/.test(text) || /\b(impl|dyn)\b/.test(type.text) ? [] : [byDefault];
}

/** Whether an expression is plainly the default of its type, or may be, as a variant of an enum may. */
function isDefault(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  const parts = partsOf(node);
  if (/^(block|tuple_expression|arguments|field_initializer_list)$/.test(node.type)) return parts.every(isDefault);
  if (/^(struct_expression|(base_)?field_initializer|return_expression|expression_statement)$/.test(node.type))
    return isDefault(parts.at(-1));
  if (isCall(node) && /^(vec|(\w+::)*([A-Z]\w*|new|default|nil|zero|empty))$/.test(parts[0]?.text ?? ''))
    return node.type === 'macro_invocation' ? node.text.length <= 'vec![]'.length : isDefault(parts[1]);
  return /^(0(\.0)?|false|""|\(\)|\[0\w*; \w+\]|(\w+::)*[A-Z]\w*)$/.test(node.text);
}

export function rustConstants({ node, body }: Definition): Constant[] {
  // A constant is a correct hash, and can be a correct hint.
  const trait = childIn(node.parent?.parent, 'trait')?.text ?? '';
  if (/\b(Hash\.hash|Iterator\.size_hint)$/.test(`${trait}.${childIn(node, 'name')?.text}`)) return [];
  const type = childIn(node, 'return_type');
  const values = !type && node.type === 'closure_expression' ? [byDefault] : valuesOf(type, 0);
  // The default may be made by this very function, and would then call itself for ever.
  const name = childIn(node, 'name')?.text;
  const makesDefault = (): boolean =>
    name === 'default' || itemsAround(node).some((item) => givesDefault(item) && item.text.includes(`::${name}(`));
  const isConst = node.children.some((child) => child.type === 'function_modifiers' && child.text.includes('const'));
  if (values.some((value) => value.includes(byDefault)) && (isConst || isDefault(body) || makesDefault())) return [];
  return values.map((value) =>
    value === '()'
      ? { statement: 'return;', expression: '', value: '', shown: '{}' }
      : { statement: `return ${value};`, expression: '', value, shown: `{ ${value} }` },
  );
}
