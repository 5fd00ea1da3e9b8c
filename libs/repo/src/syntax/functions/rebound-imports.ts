import { childIn, descendants, enclosing, type SyntaxNode } from '../parse';
import { partsOf, within } from './dialect';
import type { FunctionFile } from './read-functions';
import { insertAt, type Splice } from './splice';

interface Binding {
  name: string;
  node: SyntaxNode;
  statement: SyntaxNode;
  /** What could stand in the place of its statement to bind this name alone. */
  alone: string;
}

const lastWord = ({ text }: SyntaxNode): string => /[\w$]+(?=\W*$)/.exec(text)?.[0] ?? '';

function rustPath({ parent, field }: SyntaxNode): string {
  if (!parent) return '';
  const prefix = field === 'list' && childIn(parent, 'path');
  return rustPath(parent) + (prefix ? `${prefix.text}::` : '');
}

function bindingsOf(statement: SyntaxNode): Binding[] {
  const bind = (nodes: SyntaxNode[], write: (node: SyntaxNode) => string, nameOf = lastWord): Binding[] =>
    nodes.map((node) => ({ name: nameOf(node), node, statement, alone: write(node) }));
  const under = (pick: (node: SyntaxNode) => boolean): SyntaxNode[] => descendants(statement).filter(pick);
  const source = childIn(statement, 'source')?.text;
  switch (statement.type) {
    case 'export_statement':
      return bind(
        childIn(statement, 'declaration') ? [] : under(({ type }) => type === 'export_specifier'),
        ({ text }) => `export { ${text} }${source ? ` from ${source}` : ''};`,
        (node) => `export ${lastWord(node)}`,
      );
    case 'import_statement':
    case 'import_from_statement': {
      const from = childIn(statement, 'module_name')?.text;
      if (!source)
        return bind(
          partsOf(statement).filter(({ field }) => field === 'name'),
          ({ text }) => `${from ? `from ${from} ` : ''}import ${text}`,
          (node) => (childIn(node, 'alias') ?? node).text,
        );
      const isBinding = ({ type, named, parent }: SyntaxNode): boolean =>
        type === 'import_specifier' || (named && parent?.type === 'import_clause' && type !== 'named_imports');
      return bind(
        /^import type\b/.test(statement.text) ? [] : under(isBinding).filter(({ text }) => !text.startsWith('type ')),
        ({ type, text }) => `import ${type === 'import_specifier' ? `{ ${text} }` : text} from ${source};`,
      );
    }
    case 'variable_declarator': {
      const [target = statement, value] = [childIn(statement, 'name'), childIn(statement, 'value')?.text];
      if (!value?.startsWith('require(')) return [];
      return target.type === 'object_pattern'
        ? bind(partsOf(target), ({ text }) => `{ ${text} } = ${value}`)
        : bind([target], ({ text }) => `${text} = ${value}`);
    }
    case 'import_spec':
      return bind([childIn(statement, 'name') ?? statement], () => statement.text);
    case 'use_declaration': {
      const isBinding = ({ type, named, field, parent }: SyntaxNode): boolean =>
        named && (field === 'argument' || parent?.type === 'use_list') && !/use_(list|wildcard)$|^self$/.test(type);
      const start = statement.text.slice(0, statement.text.indexOf('use'));
      return bind(under(isBinding), (node) => `${start}use ${rustPath(node)}${node.text};`);
    }
    default:
      return [];
  }
}

/** A name that is bound twice, as by a fallback, or never used by name, has no one origin. */
function bindingsIn(file: FunctionFile): Binding[] {
  const all = within(file.root, file.isApart)
    .filter((node) => node.named && !enclosing(node, /^function_definition$/))
    .flatMap(bindingsOf);
  return all.map((each) =>
    each.name === '_' || all.some((other) => other !== each && other.name === each.name) ? { ...each, name: '' } : each,
  );
}

const originOf = ({ alone }: Binding): string => alone.replace(/^pub\S*|\s|["']|\bnode:/g, '');

/** Binds each imported name that now stands for something else as the base does. */
export function reboundImports(base: FunctionFile, file: FunctionFile): Splice[] {
  const [olds, news] = [bindingsIn(base), bindingsIn(file)];
  const earlier = (now: Binding): Binding | undefined =>
    olds.find((old) => now.name && old.name === now.name && originOf(old) !== originOf(now));

  return [...new Set(news.map(({ statement }) => statement))].flatMap((statement) => {
    const own = news.filter((binding) => binding.statement === statement);
    const kept = own.filter((binding) => !earlier(binding));
    const { start, end, type } = statement;
    const joined = (texts: string[]): string =>
      texts.reduce(
        (all, text) => all + (type === 'variable_declarator' ? ', ' : all.endsWith(';') ? ' ' : '; ') + text,
      );
    const restored = own.flatMap((binding) => earlier(binding)?.alone ?? []);
    if (!restored.length) return [];
    if (!kept.length) return [{ start, end, text: joined(restored) }];
    const removals = own.filter(earlier).flatMap(({ node }) => {
      const siblings = node.parent?.children ?? [];
      const comma = siblings[siblings.indexOf(node) + (kept.some((other) => other.node.start > node.start) ? 1 : -1)];
      return [node, ...(comma?.type === ',' ? [comma] : [])].map(({ start, end }) => ({ start, end, text: '' }));
    });
    return [insertAt(start, joined([...restored, ''])), ...removals];
  });
}
