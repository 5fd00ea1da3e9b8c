import type { TestStatus } from '@countersign/proof/report';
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
  /** What it printed, if the report has that. */
  output?: string;
  ms?: number;
}

/** Reads a JUnit XML report. One that is not well formed holds no results. */
export function junitCases(xml: string): JunitCase[] {
  try {
    return casesOf(parseXml(xml));
  } catch {
    return [];
  }
}

/** The cases in a document or in a suite. Some runners name a file only on the suite. */
export function casesOf(suite: Element, suites: string[] = [], around = ''): JunitCase[] {
  const file = text(suite, '@file') || text(suite, '@filepath') || around;
  return [
    ...children(suite, 'testcase').map((test) => toCase(test, suites, file)),
    ...children(suite, 'testsuites').flatMap((child) => casesOf(child, suites)),
    ...children(suite, 'testsuite').flatMap((child) => casesOf(child, [...suites, text(child, '@name')], file)),
  ];
}

/** PHPUnit before 10 files a test without assertions among the errors, though it lets it pass. */
const isRisky = (error: Element): boolean => text(error, '@type') === 'PHPUnit\\Framework\\RiskyTestError';

function toCase(test: Element, suites: string[], file: string): JunitCase {
  const [failure] = [...children(test, 'failure'), ...children(test, 'error').filter((error) => !isRisky(error))];
  const [skip] = children(test, 'skipped');
  const skipped = skip !== undefined || /^(notrun|disabled|skipped)$/.test(text(test, '@status'));
  const reason = failure ?? skip;
  const [output = {}] = children(test, 'system-out');
  return {
    name: text(test, '@name'),
    classname: text(test, '@classname'),
    file: text(test, '@file') || file,
    suites,
    status: failure ? 'failed' : skipped ? 'skipped' : 'passed',
    message: reason && (text(reason, '@message') || text(reason, '#text') || text(output, '#text')),
    output: text(output, '#text'),
    // Surefire groups the thousands of seconds.
    ms: Number(text(test, '@time').replace(/,(?=\d{3}\.)/g, '')) * 1000,
  };
}
