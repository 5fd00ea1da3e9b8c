import { insideParentheses, namesIn, type Reading, withoutEscapedQuotes } from './language';
import { childIn, descendants, enclosing, hasChild, type SyntaxNode } from './parse';

const typeDeclaration =
  /^((interface|type_alias|ambient)_declaration|(function|method|abstract_method|index)_signature)$/;
const typeSyntax = /^(\w+_annotation|type_(arguments|parameters)|implements_clause)$/;
const cast = /^(as_expression|satisfies_expression|non_null_expression|type_assertion)$/;
const member = /^(public_field_definition|method_definition|abstract_class_declaration|variable_declarator)$/;

/** In these places no operator competes for a value, so parentheses around it decide nothing. */
const takesWholeValue =
  /^(return_statement|arguments|array|pair|variable_declarator|arrow_function|assignment_expression|parenthesized_expression|jsx_expression)$/;

/** JavaScript, and TypeScript without its types. */
export function readJavaScript(root: SyntaxNode): Reading {
  // A decorator can read the types of its class's members, and that is how dependency injection works.
  const decorated = new Set(
    descendants(root)
      .filter(({ type }) => type === 'decorator')
      .map((decorator) =>
        decorator.parent?.type === 'export_statement'
          ? childIn(decorator.parent, 'declaration')
          : enclosing(decorator, /^(abstract_)?class(_declaration)?$/),
      ),
  );
  const reflected = (node: SyntaxNode): boolean => {
    const scope = enclosing(node, /^(class_body|statement_block)$/);
    return scope?.type === 'class_body' && decorated.has(scope.parent);
  };
  const erased = (node: SyntaxNode): boolean => isType(node) && !(node.type === 'type_annotation' && reflected(node));

  const { used, typed } = namesIn(root, erased);
  const runs = (specifier: SyntaxNode): boolean => {
    const name = specifier.children.at(-1)?.text ?? '';
    return !hasChild(specifier, 'type') && (used.has(name) || !typed.has(name));
  };
  const importsOnlyTypes = (node: SyntaxNode): boolean => {
    const [names, ...others] = node.children.find(({ type }) => type === 'import_clause')?.children ?? [];
    return (
      names?.type === 'named_imports' && !others.length && specifiers(names).length > 0 && !specifiers(names).some(runs)
    );
  };

  return {
    inert: (node) => erased(node) || isLayout(node) || (node.type === 'import_statement' && importsOnlyTypes(node)),
    unwrap: (node) => unwrap(node, erased),
    spell(node) {
      if (node.type === 'named_imports' || node.type === 'export_clause') {
        const names = specifiers(node).filter(runs);
        return names.map(({ children }) => children.map(({ text }) => text).join(' ')).join();
      }
      if (node.type !== 'string') return undefined;
      const inside = node.text.slice(1, -1);
      return `"${node.parent?.type === 'jsx_attribute' ? inside : withoutEscapedQuotes(inside)}"`;
    },
  };
}

const specifiers = (list: SyntaxNode): SyntaxNode[] => list.children.filter(({ type }) => type.endsWith('_specifier'));

/** The compiler writes the values of a `declare const enum` into the code that uses them. */
const declaresType = (node: SyntaxNode | undefined): boolean =>
  !!node && typeDeclaration.test(node.type) && !hasChild(node, 'enum_declaration');

function isType(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (declaresType(node) || typeSyntax.test(type)) return true;
  if (parent && cast.test(parent.type)) return node !== castValue(parent);
  switch (type) {
    case 'import_statement':
      return hasChild(node, 'type');
    case 'export_statement':
      return hasChild(node, 'type') || declaresType(childIn(node, 'declaration'));
    case 'public_field_definition':
      return hasChild(node, 'declare') || hasChild(node, 'abstract');
    case 'class_heritage':
      return node.children.every(isType);
    // On a constructor's parameter these modifiers assign a field, so only those of members are types.
    case 'accessibility_modifier':
    case 'override_modifier':
    case 'readonly':
    case 'abstract':
    case '!':
      return member.test(parent?.type ?? '');
    case '?':
      return member.test(parent?.type ?? '') || parent?.type === 'optional_parameter';
    default:
      return false;
  }
}

function isLayout({ type, parent }: SyntaxNode): boolean {
  if (type === 'empty_statement') return parent?.type === 'program' || parent?.type === 'statement_block';
  return type === ';' || (parent?.type === 'formal_parameters' && (type === '(' || type === ')'));
}

const castValue = (node: SyntaxNode): SyntaxNode | undefined => node.children[node.type === 'type_assertion' ? 1 : 0];

function unwrap(node: SyntaxNode, erased: (node: SyntaxNode) => boolean): SyntaxNode | undefined {
  if (cast.test(node.type)) return castValue(node);
  if (node.type === 'formal_parameters' || /^(required|optional)_parameter$/.test(node.type)) {
    const parts = node.children.filter((child) => child.type !== ',' && !erased(child) && !isLayout(child));
    return parts.length === 1 ? parts[0] : undefined;
  }
  const inside = insideParentheses(node);
  return inside && (takesWholeValue.test(node.parent?.type ?? '') || isPrimary(inside)) ? inside : undefined;
}

/** Parentheses end an optional chain: `(a?.b).c` throws where `a?.b.c` does not. */
function isPrimary(node: SyntaxNode | undefined): boolean {
  if (node && cast.test(node.type)) return isPrimary(castValue(node));
  return (
    !!node && /^(identifier|this|(member|subscript|call)_expression)$/.test(node.type) && !node.text.includes('?.')
  );
}
