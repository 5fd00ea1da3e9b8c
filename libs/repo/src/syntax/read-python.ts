import { insideParentheses, namesIn, type Reading, withoutEscapedQuotes } from './language';
import { childIn, descendants, enclosing, hasChild, type SyntaxNode } from './parse';

const typingModule = /^(typing|typing_extensions|collections\.abc)$/;

/** Any other decorator may read its function's annotations, as those of FastAPI and Typer do. */
const plainDecorator =
  /^@(\w+\.)*(property|setter|deleter|cached_property|staticmethod|classmethod|abstractmethod|override|final|wraps|cache|lru_cache|(async)?contextmanager)\b/;

/** In these places no operator competes for a value, so parentheses around it decide nothing. */
const takesWholeValue =
  /^((return|if|while|assert)_statement|elif_clause|(augmented_)?assignment|argument_list|keyword_argument|pair|list)$/;

/** Python without its docstrings and annotations. */
export function readPython(root: SyntaxNode): Reading {
  const readsDocstrings = root.text.includes('__doc__');
  const erased = (node: SyntaxNode): boolean =>
    isAnnotation(node) || isForTypeCheckers(node) || doesNothing(node) || (!readsDocstrings && isDocstring(node));

  const { used } = namesIn(root, erased);
  const exported = root.children.flatMap(({ text }) => (text.startsWith('__all__') ? text.split(/\W+/) : []));
  const isUsed = (name: string): boolean => used.has(name) || exported.includes(name);
  const imported = (node: SyntaxNode): string[] | undefined => {
    if (!/^import_(from_)?statement$/.test(node.type) || hasChild(node, 'wildcard_import')) return undefined;
    const from = childIn(node, 'module_name')?.text;
    return node.children
      .filter(({ field }) => field === 'name')
      .filter((name) => {
        const module = from ?? (childIn(name, 'name') ?? name).text;
        return !typingModule.test(module) || isUsed((childIn(name, 'alias') ?? name.children[0] ?? name).text);
      })
      .map(({ text }) => `${from ?? ''} import ${text}`);
  };

  return {
    inert: (node) =>
      erased(node) || node.type === ';' || node.type === 'line_continuation' || imported(node)?.length === 0,
    unwrap(node) {
      if (node.type === 'typed_parameter') return node.children.slice(1).every(erased) ? node.children[0] : undefined;
      return takesWholeValue.test(node.parent?.type ?? '') ? insideParentheses(node) : undefined;
    },
    spell: (node) => (/^(concatenated_)?string$/.test(node.type) ? spellString(node) : imported(node)?.join()),
  };
}

function isAnnotation(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (!parent || !['type', ':', '->', 'type_parameter'].includes(type)) return false;
  if (parent.type === 'function_definition') return type !== ':' && hasPlainAnnotations(parent);
  if (parent.type === 'assignment') return !isField(parent);
  const definition = /^typed_(default_)?parameter$/.test(parent.type) && parent.parent?.parent;
  return !!definition && hasPlainAnnotations(definition) && !descendants(parent).some(isCallInType);
}

/** A call in an annotation, such as `Annotated[int, Depends(x)]`, is there to be run. */
const isCallInType = (node: SyntaxNode): boolean => node.type === 'call' && enclosing(node, /^type$/) !== undefined;

/** Dataclasses, named tuples and models make their fields from the annotations in a class's body. */
const isField = (node: SyntaxNode): boolean =>
  enclosing(node, /^(class|function)_definition$/)?.type === 'class_definition';

const decoratorsOf = (definition: SyntaxNode | undefined): SyntaxNode[] =>
  definition?.parent?.children.filter(({ type }) => type === 'decorator') ?? [];

const hasPlainAnnotations = (definition: SyntaxNode): boolean =>
  decoratorsOf(definition).every(({ text }) => plainDecorator.test(text));

function isForTypeCheckers(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'if_statement':
      return /^(\w+\.)?TYPE_CHECKING$/.test(childIn(node, 'condition')?.text ?? '') && !childIn(node, 'alternative');
    case 'decorated_definition':
      return node.children.some(({ type, text }) => type === 'decorator' && /^@(\w+\.)?overload\s*$/.test(text));
    case 'future_import_statement':
      return node.children.every(({ field, text }) => field !== 'name' || text === 'annotations');
    case 'expression_statement':
      return node.children.every((child) => child.type === 'assignment' && !childIn(child, 'right') && !isField(child));
    default:
      return false;
  }
}

const doesNothing = ({ type, text }: SyntaxNode): boolean =>
  type === 'pass_statement' || (type === 'expression_statement' && text === '...');

const isDocstring = ({ type, children }: SyntaxNode): boolean =>
  type === 'expression_statement' &&
  children.every((child) => child.type === 'string' && !hasChild(child, 'interpolation'));

/** Formatters split and join adjacent strings, so all are spelt as one f-string where that means the same. */
function spellString(node: SyntaxNode): string | undefined {
  const strings = node.type === 'string' ? [node] : node.children.filter(({ type }) => type === 'string');
  const parts = strings.map(({ children, text }) => {
    const opening = children[0]?.text.toLowerCase() ?? '';
    const written = text.slice(opening.length, text.length - (children.at(-1)?.text.length ?? 0));
    const inside = opening.includes('r') ? written : withoutEscapedQuotes(written);
    return {
      prefix: opening.replace(/[uf'"]/g, ''),
      inside: opening.includes('f') ? inside : inside.replace(/[{}]/g, '$&$&'),
    };
  });
  const prefix = parts[0]?.prefix;
  const endsInOctal = parts.slice(0, -1).some(({ inside }) => /\\\d\d?$/.test(inside));
  if (endsInOctal || parts.some((part) => part.prefix !== prefix)) return undefined;
  return `${prefix}"${parts.map(({ inside }) => inside).join('')}"`;
}
