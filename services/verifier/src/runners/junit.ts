import { XMLParser } from 'fast-xml-parser';
import type { Observation } from '@countersign/proof/report';

type Element = Record<string, unknown>;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

const children = (element: Element, name: string): Element[] => (Array.isArray(element[name]) ? element[name] : []);
const text = (element: Element, key: string): string => (typeof element[key] === 'string' ? element[key] : '');

/** Reads a JUnit XML report. One that is not well formed holds no results. */
export function parseJunit(xml: string): Observation[] {
  try {
    return observeSuite(parser.parse(xml, true) as Element, '');
  } catch {
    return [];
  }
}

function observeSuite(suite: Element, suiteName: string): Observation[] {
  const nested = [...children(suite, 'testsuites'), ...children(suite, 'testsuite')];
  return [
    ...children(suite, 'testcase').map((test) => observeTest(test, suiteName)),
    ...nested.flatMap((child) => observeSuite(child, text(child, '@name'))),
  ];
}

function observeTest(test: Element, suiteName: string): Observation {
  const [failure] = [...children(test, 'failure'), ...children(test, 'error')];
  const skipped = children(test, 'skipped').length > 0 || /^(notrun|disabled|skipped)$/.test(text(test, '@status'));
  return {
    kind: 'test',
    unit: text(test, '@classname') || suiteName,
    name: text(test, '@name'),
    status: failure ? 'failed' : skipped ? 'skipped' : 'passed',
    message: failure && (text(failure, '@message') || text(failure, '#text')),
  };
}
