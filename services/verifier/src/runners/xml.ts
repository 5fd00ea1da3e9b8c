import { XMLParser } from 'fast-xml-parser';

export type Element = Record<string, unknown>;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** Throws unless the document is well formed. */
export const parseXml = (xml: string): Element => parser.parse(xml, true) as Element;

export const children = (element: Element, name: string): Element[] =>
  Array.isArray(element[name]) ? element[name] : [];

/** An attribute, as `@name`, or the element's `#text`. */
export const text = (element: Element, key: string): string => (typeof element[key] === 'string' ? element[key] : '');
