import type { JunitCase } from '../junit';
import { children, descendants, type Element, text } from '../xml';

const NOT_RUN = /^(?:NotExecuted|NotRunnable|Inconclusive|Pending)$/;

/** Reads the report that `dotnet test` writes. */
export function trxCases(document: Element): JunitCase[] {
  const classes = new Map(
    descendants(document, 'TestRun', 'TestDefinitions', 'UnitTest').map((test) => {
      const [method = {}] = children(test, 'TestMethod');
      return [text(test, '@id'), text(method, '@className').replace(/, .*/, '')];
    }),
  );
  return descendants(document, 'TestRun', 'Results', 'UnitTestResult').map((result) => {
    const [name, outcome] = [text(result, '@testName'), text(result, '@outcome')];
    const classname = classes.get(text(result, '@testId')) ?? '';
    const [message = {}] = descendants(result, 'Output', 'ErrorInfo', 'Message');
    return {
      // xUnit puts the class before a test's name, and NUnit and MSTest do not.
      name: name.startsWith(`${classname}.`) ? name.slice(classname.length + 1) : name,
      classname,
      file: '',
      suites: [],
      status: outcome === 'Passed' ? 'passed' : NOT_RUN.test(outcome) ? 'skipped' : 'failed',
      message: text(message, '#text'),
      ms:
        text(result, '@duration')
          .split(':')
          .reduce((sum, part) => sum * 60 + Number(part), 0) * 1000,
    };
  });
}
