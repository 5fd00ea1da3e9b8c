import { posix } from 'node:path';
import { children, type Element, parseXml, text } from '../xml';
import { type Listing, UnreadableCoverage } from './listing';

const below = (element: Element, ...names: string[]): Element[] =>
  names.reduce((elements, name) => elements.flatMap((each) => children(each, name)), [element]);

const linesOf = (element: Element, within?: string): Listing['lines'] =>
  below(element, 'lines', 'line').map((line) => ({
    line: Number(text(line, '@number')),
    ran: Number(text(line, '@hits')) > 0,
    within,
  }));

function parse(xml: string): Element {
  try {
    return parseXml(xml);
  } catch {
    throw new UnreadableCoverage('is not well-formed XML');
  }
}

export function parseCobertura(xml: string): Listing[] {
  const document = parse(xml);
  if (below(document, 'coverage', 'packages').length === 0)
    throw new UnreadableCoverage('is XML, but not Cobertura, which has <packages> in <coverage>');
  const sources = below(document, 'coverage', 'sources', 'source').map((source) => text(source, '#text'));
  return below(document, 'coverage', 'packages', 'package', 'classes', 'class').map((listed) => {
    const name = text(listed, '@filename');
    const inMethods = below(listed, 'methods', 'method').flatMap((method) => linesOf(method, text(method, '@name')));
    // A line that defines a method runs when the class does, so the method's own count for it is the one to go by.
    const taken = new Set(inMethods.map(({ line }) => line));
    return {
      paths:
        posix.isAbsolute(name) || sources.length === 0 ? [name] : sources.map((source) => posix.join(source, name)),
      lines: [...inMethods, ...linesOf(listed).filter(({ line }) => !taken.has(line))],
    };
  });
}
