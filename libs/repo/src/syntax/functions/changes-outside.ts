import type { SyntaxNode } from '../parse';
import { attributesOf, isAttribute } from './dialect';
import type { FunctionFile } from './read-functions';

/** These attributes of Rust's speak only to lints, the optimiser and the documentation. */
const isAdvice = ({ type, text }: SyntaxNode): boolean =>
  type.endsWith('attribute_item') &&
  /^#!?\[(doc|allow|expect|warn|deny|forbid|deprecated|must_use|inline|cold)\b/.test(text);

/** The spelling of each declaration without those in it, by its qualified name. What is left over has the name ''. */
function declarationsOf(file: FunctionFile): Map<string, string> {
  const { dialect } = file;
  const found = new Map<string, string>();

  function record(node: SyntaxNode, name: string): void {
    const isElsewhere = (inner: SyntaxNode): boolean =>
      inner !== node &&
      (inner.type === ',' ||
        isAttribute(inner) ||
        isAdvice(inner) ||
        (inner.named && dialect.declares(inner) !== undefined));
    const attributes = [...attributesOf(node), ...node.children.filter(isAttribute)].filter((each) => !isAdvice(each));
    const isFunction = node.children.some((child) => child.field === 'value' && file.isApart(child));
    const spelling = [
      ...attributes.map((attribute) => file.spell(attribute)),
      isFunction ? '' : file.spell(node, isElsewhere),
    ].join('\0');
    // Overloads, and several `impl` blocks of one type, share a name.
    const known = found.get(name);
    found.set(name, known === undefined || known === spelling ? spelling : `${known}\0${spelling}`);
    search(node, name);
  }

  function search(node: SyntaxNode, outer: string): void {
    if (dialect.isTest?.(node) || (file.isApart(node) && dialect.functions.test(node.type))) return;
    for (const child of node.children.filter(({ named }) => named)) {
      const name = dialect.declares(child);
      if (name && !dialect.isTest?.(child)) record(child, `${outer}.${name}`);
      else search(child, outer);
    }
  }

  record(file.root, '');
  return found;
}

/** Whether two versions differ outside their functions, in more than imports, exports and whole declarations. */
export function changesOutside(base: FunctionFile, file: FunctionFile): boolean {
  const before = declarationsOf(base);
  return [...declarationsOf(file)].some(([name, spelling]) => (before.get(name) ?? spelling) !== spelling);
}
