import type { Observation, TestStatus } from '@countersign/proof/report';
import { children, type Element, parseXml, text } from './xml';

export interface JunitCase {
  name: string;
  classname: string;
  file: string;
  /** The names of the suites around it, the outermost first. */
  suites: string[];
  status: TestStatus;
  /** Why it failed or was skipped. */
  message?: string;
}

/** Reads a JUnit XML report. One that is not well formed holds no results. */
export function junitCases(xml: string): JunitCase[] {
  try {
    return casesOf(parseXml(xml), []);
  } catch {
    return [];
  }
}

export const parseJunit = (xml: string): Observation[] =>
  junitCases(xml).map(({ name, classname, suites, status, message }) => ({
    kind: 'test',
    unit: classname || (suites.at(-1) ?? ''),
    name,
    status,
    message: status === 'failed' ? message : undefined,
  }));

function casesOf(suite: Element, suites: string[]): JunitCase[] {
  return [
    ...children(suite, 'testcase').map((test) => toCase(test, suites)),
    ...children(suite, 'testsuites').flatMap((child) => casesOf(child, suites)),
    ...children(suite, 'testsuite').flatMap((child) => casesOf(child, [...suites, text(child, '@name')])),
  ];
}

function toCase(test: Element, suites: string[]): JunitCase {
  const [failure] = [...children(test, 'failure'), ...children(test, 'error')];
  const [skip] = children(test, 'skipped');
  const skipped = skip !== undefined || /^(notrun|disabled|skipped)$/.test(text(test, '@status'));
  const reason = failure ?? skip;
  const [output = {}] = children(test, 'system-out');
  return {
    name: text(test, '@name'),
    classname: text(test, '@classname'),
    file: text(test, '@file'),
    suites,
    status: failure ? 'failed' : skipped ? 'skipped' : 'passed',
    message: reason && (text(reason, '@message') || text(reason, '#text') || text(output, '#text')),
  };
}
