import type { SyntaxNode } from '../parse';
import { commonPairs } from './changed-steps';
import { attributesOf, isAttribute, isComment, within } from './dialect';
import type { FunctionFile } from './read-functions';
import { reboundImports } from './rebound-imports';
import { insertAt, type Splice } from './splice';

/** These attributes of Rust's speak only to lints, the optimiser and the documentation. */
const isAdvice = ({ type, text }: SyntaxNode): boolean =>
  type.endsWith('attribute_item') &&
  /^#!?\[(doc|allow|expect|warn|deny|forbid|deprecated|must_use|inline|cold)\b/.test(text);

const isFunction = (file: FunctionFile, node: SyntaxNode): boolean =>
  [node, ...node.children.filter(({ field }) => field === 'value' || field === 'right')].some(
    (each) => file.isApart(each) || (each.field === 'definition' && !!each.parent && file.isApart(each.parent)),
  );

/** Whether a node is compared by itself, or not at all, and so is no part of what holds it. */
const isSeparate = (file: FunctionFile, node: SyntaxNode): boolean =>
  isAttribute(node) ||
  isAdvice(node) ||
  file.isApart(node) ||
  (node.type === 'pair' && isFunction(file, node)) ||
  (node.named && file.dialect.declares(node) !== undefined);

const spellOwn = (file: FunctionFile, node: SyntaxNode): string =>
  file.spell(node, (inner) => inner !== node && (inner.type === ',' || isSeparate(file, inner)));

/** The declarations by their qualified names, which overloads and `impl` blocks share. The file has the name ''. */
function declarationsOf(file: FunctionFile): Map<string, SyntaxNode[]> {
  const { dialect, root } = file;
  const found = new Map([['', [root]]]);
  function search(node: SyntaxNode, outer: string): void {
    if (dialect.functions.test(node.type) && isFunction(file, node)) return;
    for (const child of node.children.filter((each) => each.named && !dialect.isTest?.(each))) {
      const own = dialect.declares(child);
      const name = own ? `${outer}.${own}` : outer;
      if (own) found.set(name, [...(found.get(name) ?? []), child]);
      search(child, name);
    }
  }
  search(root, '');
  return found;
}

/** Makes what changed outside the functions as the base has it, and keeps the claim's functions and its new names. */
export function changesOutside(base: FunctionFile, file: FunctionFile): Splice[] {
  const source = file.root.text;
  const replace = ({ start, end }: SyntaxNode, text: string): Splice => ({ start, end, text });
  const lineBreakAt = ({ start }: SyntaxNode): string =>
    `\n${/^[ \t]*/.exec(source.slice(source.lastIndexOf('\n', start - 1) + 1, start))?.[0] ?? ''}`;

  function remove(node: SyntaxNode): Splice[] {
    const siblings = node.parent?.children ?? [];
    const next = siblings[siblings.indexOf(node) + 1];
    // Python has no empty block.
    const filler = /^(module|block)$/.test(node.parent?.type ?? '') && node.type.endsWith('_statement') ? 'pass' : '';
    return [replace(node, filler), ...(next?.type === ',' ? [replace(next, '')] : [])];
  }

  function restoreAttributes(old: SyntaxNode, now: SyntaxNode): Splice[] {
    const [olds = [], news = []] = [old, now].map((node) =>
      [...attributesOf(node).reverse(), ...node.children.filter(isAttribute)].filter((each) => !isAdvice(each)),
    );
    if (olds.map((each) => base.spell(each)).join() === news.map((each) => file.spell(each)).join()) return [];
    const first = news[0] ?? now;
    return [insertAt(first.start, olds.map(({ text }) => text + lineBreakAt(first)).join('')), ...news.flatMap(remove)];
  }

  function restore(old: SyntaxNode, now: SyntaxNode): Splice[] {
    if (spellOwn(base, old) === spellOwn(file, now)) return [];
    const holdsMore = within(now, file.isApart).some((inner) => isSeparate(file, inner));
    if (now.parent && (old.type !== now.type || !holdsMore)) return [replace(now, old.text)];

    const keyed = (side: FunctionFile, { children }: SyntaxNode): { node: SyntaxNode; key: string }[] =>
      children
        .filter((node) => node.type !== ',' && !isComment(node))
        .map((node) => ({
          node,
          key: isSeparate(side, node) ? node.text.slice(0, node.text.search(/[=(:\n]|$/)) : spellOwn(side, node),
        }))
        .filter(({ key }) => key);
    const [olds, news] = [keyed(base, old), keyed(file, now)];
    const same = commonPairs(
      olds.map(({ key }) => key),
      news.map(({ key }) => key),
    );
    const isList = [...old.children, ...now.children].some(({ type }) => type === ',');
    const separator = (beside: SyntaxNode): string =>
      isList ? ', ' : /^(program|module|source_file)$|block$|body$/.test(now.type) ? lineBreakAt(beside) : ' ';

    const splices: Splice[] = [];
    let [oldFrom, newFrom] = [0, 0];
    for (const [oldTo, newTo] of [...same, [olds.length, news.length] as const]) {
      const gone = olds.slice(oldFrom, oldTo).flatMap(({ node }) => (isSeparate(base, node) ? [] : node));
      for (const { node } of news.slice(newFrom, newTo).filter(({ node }) => !isSeparate(file, node))) {
        const twin = gone.shift();
        splices.push(...(twin ? restore(twin, node) : remove(node)));
      }
      const [previous, next] = [news[newTo - 1]?.node, news[newTo]?.node];
      for (const { text } of gone)
        splices.push(
          previous && (previous.named || !next)
            ? insertAt(previous.end, separator(previous) + text)
            : insertAt(next?.start ?? 0, text + separator(next ?? now)),
        );
      [oldFrom, newFrom] = [oldTo + 1, newTo + 1];
    }
    return splices;
  }

  const before = declarationsOf(base);
  const declarations = [...declarationsOf(file)].flatMap(([name, news]) => {
    const olds = before.get(name) ?? [];
    return news.flatMap((now, at) => {
      const old = olds.find((each) => news.length > 1 && each.text === now.text) ?? olds[at];
      // A name that is assigned once more has changed its value.
      if (!old) return olds.length && now.type === 'expression_statement' ? remove(now) : [];
      const isValue = !isFunction(base, old) && !isFunction(file, now);
      return [...restoreAttributes(old, now), ...(isValue ? restore(old, now) : [])];
    });
  });
  return [...declarations, ...reboundImports(base, file)];
}
