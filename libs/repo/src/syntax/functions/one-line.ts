import type { SyntaxNode } from '../parse';
import { isComment } from './dialect';

/** A line break in these is part of a value. */
const verbatim = /string|^jsx_element$/;

/** Writes code without its comments and line breaks, so that inserting it leaves the lines after it where they are. */
export function onOneLine(node: SyntaxNode, endsInSemicolon: (node: SyntaxNode) => boolean): string {
  const join = (space: string): string => space.replace(/\s*\n\s*/g, ' ');
  const between = (start: number, end: number): string => join(node.text.slice(start - node.start, end - node.start));
  if (isComment(node) || node.type === '\n') return ' ';
  if (verbatim.test(node.type)) return node.text;

  let [text, from] = ['', node.start];
  for (const child of node.children) {
    text += between(from, child.start) + onOneLine(child, endsInSemicolon);
    from = child.end;
  }
  text += between(from, node.end);
  if (!endsInSemicolon(node) || text.trimEnd().endsWith(';')) return text;
  const next = node.parent?.children.find((sibling) => sibling.start >= node.end && !isComment(sibling));
  return next?.type === ',' || next?.type === ';' ? text : `${text};`;
}
