import { XMLParser, XMLValidator } from 'fast-xml-parser';

export type Element = Record<string, unknown>;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** Throws unless the document is well formed, and says where it is not. */
export function parseXml(xml: string): Element {
  const found = XMLValidator.validate(xml);
  if (found === true) return parser.parse(xml) as Element;
  const { msg, line, col } = found.err;
  // For elements that are left open, the library lists them all and points at the start.
  if (/^(?:Invalid '\[|Unclosed tag)/.test(msg))
    throw new SyntaxError(`it ends at line ${xml.trimEnd().split('\n').length} with elements still open`);
  throw new SyntaxError(`line ${line}, column ${col ?? 1}: ${msg.replace(/\.$/, '')}`);
}

export const children = (element: Element, name: string): Element[] =>
  Array.isArray(element[name]) ? element[name] : [];

/** The elements at the end of a path of names. */
export const descendants = (element: Element, ...names: string[]): Element[] =>
  names.reduce((found, name) => found.flatMap((each) => children(each, name)), [element]);

/** An attribute, as `@name`, or the element's `#text`. */
export const text = (element: Element, key: string): string => (typeof element[key] === 'string' ? element[key] : '');
