import { basename } from 'node:path';
import {
  createScanner,
  findNodeAtLocation,
  getNodePath,
  type JSONPath,
  type Node,
  parseTree,
} from 'jsonc-parser/lib/esm/main.js';
import { MOMENTS } from '../hook-protocol';
import { BEGIN, END, valueAt } from './edit-config';

const OUR_HOOK = RegExp(` hook (?:${MOMENTS.join('|')}) --agent \\w`);

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
}

const sourceOf = (text: string, { offset, length }: Node): string => text.slice(offset, offset + length);

/** A hook that calls us, our MCP server, or its name in a list. A server of that name that names no agent is the user's. */
function isOurs(text: string, node: Node): boolean {
  if (node.parent?.type === 'property')
    return getNodePath(node).at(-1) === 'countersign' && sourceOf(text, node).includes('"--agent"');
  if (node.type === 'string') return node.value === 'countersign' && getNodePath(node).length === 2;
  const isCall = ({ children }: Node): boolean => OUR_HOOK.test(String(children?.[1]?.value));
  return node.parent !== undefined && node.type === 'object' && (node.children ?? []).some(isCall);
}

function findOurs(text: string, node: Node | undefined): Node | undefined {
  if (!node || isOurs(text, node)) return node;
  return (node.children ?? [])
    .map((child) => findOurs(text, child.type === 'property' ? child.children?.[1] : child))
    .find(Boolean);
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Takes out a value with its key, one comma and the blanks before it, and nothing else. */
function without(text: string, value: Node): string {
  const entry = value.parent?.type === 'property' ? value.parent : value;
  const siblings = entry.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(entry) - 1];
  const comma = commaAfter(text, entry) ?? (previous && commaAfter(text, previous)) ?? -1;
  const part = (from: number, to: number): string =>
    comma >= from && comma < to ? text.slice(from, comma) + text.slice(comma + 1, to) : text.slice(from, to);
  const [head, tail] = [part(0, entry.offset), part(entry.offset + entry.length, text.length)];
  const wouldJoinComment = /\/\/.*$/.test(head.trimEnd()) && !/^[ \t]*\r?\n/.test(tail);
  return (wouldJoinComment ? head : head.trimEnd()) + tail;
}

/** Takes out the value at `path`, and whatever was made only to hold it. */
function withoutAt(text: string, path: JSONPath, original: string): string {
  const rest = without(text, nodeAt(text, path) as Node);
  const outer = path.slice(0, -1);
  const holder = nodeAt(rest, outer) as Node;
  if (!/^.\s*.$/.test(sourceOf(rest, holder))) return rest;
  // Our entries go first in a list, so a place in one says nothing of the original.
  const theirs = outer.some((key) => typeof key === 'number') ? undefined : nodeAt(original, outer);
  if (!theirs && outer.length > 0) return withoutAt(rest, outer, original);
  if (theirs?.children?.length !== 0) return rest;
  return rest.slice(0, holder.offset) + sourceOf(original, theirs) + rest.slice(holder.offset + holder.length);
}

function withoutEntries(text: string, original = ''): string {
  valueAt(text, []);
  const ours = findOurs(text, nodeAt(text, []));
  return ours ? withoutEntries(withoutAt(text, getNodePath(ours), original), original) : text;
}

function withoutBlock(text: string): string {
  const [from, to] = [text.indexOf(BEGIN), text.indexOf(END)];
  if (from < 0 || to < from) return text;
  return text.slice(0, from).replace(/(?<=\n)\r?\n$/, '') + text.slice(to + END.length).replace(/^\r?\n/, '');
}

/**
 * A file's text without what `init` of any release put there, or nothing if that leaves a file of ours empty. `original`
 * is what the file held before, if there was one. It throws on what it cannot read.
 */
export function undoConfig(path: string, text: string, original?: string): string | undefined {
  if (basename(path).startsWith('countersign.')) return original;
  const rest = path.endsWith('.toml') ? withoutBlock(text) : withoutEntries(text, original);
  const isEmptied = rest !== text && /^\s*(\{\s*("version": 1\s*)?\})?\s*$/.test(rest);
  return isEmptied && original === undefined ? undefined : rest;
}
