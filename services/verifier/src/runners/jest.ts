import { FAIL_EVERY_EXPECT } from './expect-canary';
import type { ProbeKit, Runner } from './runner';

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  failureMessage?: string | null;
  numFailingTests: number;
  testResults: { title: string; ancestorTitles: string[]; status: string; failureMessages: string[] }[];
}

interface Totals {
  numFailedTests: number;
  numTotalTests: number;
  numFailedTestSuites: number;
  numPassedTestSuites: number;
}

function attach(kit: ProbeKit): void {
  const program = process.argv[1] ?? '';
  if (!/\/(\.bin\/jest|jest(-cli)?\/bin\/jest(\.js)?)$/.test(program)) return;
  kit.enter();

  class Reporter {
    onRunStart(): void {
      kit.observe({ kind: 'started', runner: 'Jest' });
    }

    onTestResult(_test: unknown, file: FileResult, totals: Totals): void {
      const unit = kit.relative(file.testFilePath);
      if (file.testExecError) kit.observe({ kind: 'broken', unit, message: file.failureMessage ?? '' });
      for (const { title, ancestorTitles, status: state, failureMessages } of file.testResults) {
        const status = state === 'passed' || state === 'failed' ? state : 'skipped';
        if (title !== kit.canary) {
          const name = [...ancestorTitles, title].join(' > ');
          kit.observe({ kind: 'test', unit, name, status, message: failureMessages.join('\n') });
          continue;
        }
        kit.observe({ kind: 'canary', unit, status });
        if (status === 'failed') forgiveCanary(file, totals);
      }
      file.testResults = file.testResults.filter(({ title }) => title !== kit.canary);
    }

    onRunComplete(): void {
      kit.observe({ kind: 'finished', runner: 'Jest' });
    }
  }

  /** Jest works out its summary and its exit code from these counts. */
  function forgiveCanary(file: FileResult, totals: Totals): void {
    totals.numFailedTests--;
    totals.numTotalTests--;
    if (--file.numFailingTests > 0 || file.testExecError) return;
    file.failureMessage = null;
    totals.numFailedTestSuites--;
    totals.numPassedTestSuites++;
  }

  Object.defineProperty(globalThis, 'countersignReporter', { value: Reporter });
  const args = process.argv.splice(2).filter((arg) => !/^(--bail(=.*)?|-b)$/.test(arg));
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  args.splice(end, 0, `--reporters=${kit.folder}/reporter.cjs`, '--reporters=default', '--bail=0');
  process.argv.push(...args);

  const body = kit.fs.readFileSync(`${kit.folder}/canary.js`, 'utf8');
  const assert = `typeof require === 'function' && require('assert')`;
  const test = `test('${kit.canary}', () => (${body})(expect, ${assert}))`;
  for (const file of kit.files) {
    // A helper among the tests may be loaded where no test can be declared.
    const isRunning = `typeof test === 'function' && expect.getState().testPath === ${JSON.stringify(file)}`;
    kit.plant(file, `\n// @ts-ignore\n;if (${isRunning}) ${test};\n`);
  }
}

export const jest: Runner = {
  name: 'jest',
  startedBy: /jest/,
  javascript: {
    module: 'jest',
    command: (paths, script) =>
      `${script.includes('vm-modules') ? 'NODE_OPTIONS=--experimental-vm-modules ' : ''}jest ${paths}`,
  },
  canaryFiles: /(?:(?:^|[/.])(?:test|spec)|(?:^|\/)__tests__\/[^/]+)\.[cm]?[jt]sx?$/,
  preloads: [attach],
  files: { 'reporter.cjs': 'module.exports = globalThis.countersignReporter;', 'canary.js': FAIL_EVERY_EXPECT },
};
