import { isDeepStrictEqual } from 'node:util';
// The package's main file requires its parts at run time, which a bundle cannot follow.
import {
  findNodeAtLocation,
  parseTree,
  type JSONPath,
  parse,
  type ParseError,
  printParseErrorCode,
} from 'jsonc-parser/lib/esm/main.js';
import { parse as parseToml, stringify } from 'smol-toml';

/** Takes a file's text, empty if it is new, and gives it back with one thing changed. It throws on what it cannot read. */
export type Edit = (text: string) => string;

const lineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function valueAt(text: string, path: JSONPath): unknown {
  const errors: ParseError[] = [];
  let value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first)
    throw new Error(`line ${text.slice(0, first.offset).split('\n').length}: ${printParseErrorCode(first.error)}`);
  for (const key of path) {
    if (value !== undefined && !isObject(value)) throw new Error(`what should hold "${key}" is not an object`);
    value = value?.[key];
  }
  return value;
}

/** Replaces the value at `path`, or inserts it first in what holds it. The library's own edit would reflow its neighbours. */
function write(text: string, path: JSONPath, value: unknown): string {
  const eol = lineEnding(text);
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) return write(`${text}${/[^\n]$/.test(text) ? eol : ''}{}${eol}`, path, value);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const newLine = (depth: number): string => eol + unit.repeat(depth);
  const json = JSON.stringify(value, null, unit).replaceAll('\n', newLine(path.length));

  const node = findNodeAtLocation(root, path);
  if (node) return text.slice(0, node.offset) + json + text.slice(node.offset + node.length);
  const [outer, key] = [path.slice(0, -1), path.at(-1) as string | number];
  const holder = findNodeAtLocation(root, outer);
  if (!holder) return write(text, outer, typeof key === 'number' ? [value] : { [key]: value });

  const opened = holder.offset + 1;
  const at = opened + (/^[ \t]*\/\/.*/.exec(text.slice(opened))?.[0].length ?? 0);
  const label = typeof key === 'number' ? '' : `${JSON.stringify(key)}: `;
  const end = holder.children?.length ? ',' : newLine(outer.length);
  return text.slice(0, at) + newLine(path.length) + label + json + end + text.slice(at);
}

/** Sets these fields of the object at `path`, and keeps any others that the user gave it. */
export const setFields =
  (path: string[], fields: object): Edit =>
  (text) =>
    Object.entries(fields)
      .reverse()
      .reduce(
        (now, [key, value]) =>
          isDeepStrictEqual(valueAt(now, [...path, key]), value) ? now : write(now, [...path, key], value),
        text,
      );

const hooksIn = (item: unknown): unknown[] | undefined =>
  isObject(item) && Array.isArray(item.hooks) ? item.hooks : undefined;

/** Puts an item in the list at `path`, in place of the one that `isOurs` or else first. A group keeps the person's hooks. */
export const putInList =
  (path: string[], item: unknown, isOurs: (item: unknown) => boolean): Edit =>
  (text) => {
    const list = valueAt(text, path) ?? [];
    if (!Array.isArray(list)) throw new Error(`"${path.join('.')}" is not a list`);
    const index = list.findIndex(isOurs);
    const put = (at: JSONPath, old: unknown, value: unknown): string =>
      isDeepStrictEqual(old, value) ? text : write(text, [...path, ...at], value);
    const [group, hook] = [hooksIn(list[index]), hooksIn(item)?.[0]];
    if (!group || !hook) return put([index], list[index], item);
    const inner = group.findIndex(isOurs);
    return put([index, 'hooks', inner], group[inner], hook);
  };

export const [BEGIN, END] = ['# Written by countersign init.', '# End of what countersign init wrote.'];

/** TOML has no editor that keeps comments, so our table lives between two marks. One that the user wrote stays. */
export const setTomlTable =
  (group: string, name: string, fields: object): Edit =>
  (text) => {
    const eol = lineEnding(text);
    const block = [BEGIN, stringify({ [group]: { [name]: fields } }).trim(), END].join('\n').replaceAll('\n', eol);
    const [from, to] = [text.indexOf(BEGIN), text.indexOf(END)];
    const isMarked = from >= 0 && to > from;
    const existing = parseToml(text)[group];
    if (!isMarked && isObject(existing) && name in existing) return text;
    const edited = isMarked
      ? text.slice(0, from) + block + text.slice(to + END.length)
      : `${text}${text === '' ? '' : eol}${block}${eol}`;
    parseToml(edited);
    return edited;
  };
