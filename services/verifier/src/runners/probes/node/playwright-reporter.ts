import type { TestStatus } from '@countersign/proof/report';
import { observe, PLAYWRIGHT_ENDED, relative, took } from '../run';

interface Failure {
  message?: string;
}

interface Suite {
  parent?: Suite;
  location?: { file: string };
  allTests(): Test[];
}

interface Test {
  parent: Suite;
  expectedStatus: string;
  results: { status: string; duration: number; errors: Failure[] }[];
  /** The root, the project, the file, the groups and the test. */
  titlePath(): string[];
}

/** A test may be declared by a helper, so its own location need not be its file of tests. */
const fileOf = ({ parent, location }: Suite): string | undefined => (parent && fileOf(parent)) ?? location?.file;

/** A test that is tried again has one result, the last. */
function statusOf({ results, expectedStatus }: Test): TestStatus {
  const { status = 'skipped' } = results.at(-1) ?? {};
  if (status === 'passed') return 'passed';
  return status === expectedStatus || /^(?:skipped|interrupted)$/.test(status) ? 'skipped' : 'failed';
}

export default class Reporter {
  private suite: Suite | undefined;

  printsToStdio = (): boolean => false;

  onBegin(_config: unknown, suite: Suite): void {
    this.suite = suite;
  }

  onError({ message }: Failure): void {
    // A file that does not load stops the whole run, so the failure is the suite's.
    if (!message?.includes('Testing stopped early')) observe({ kind: 'broken', unit: '', message });
  }

  onEnd(): void {
    for (const test of this.suite?.allTests() ?? []) {
      const [, project, , ...titles] = test.titlePath();
      const unit = relative(fileOf(test.parent) ?? '');
      for (const { duration } of test.results) took(unit, duration);
      observe({
        kind: 'test',
        unit,
        name: [...(project ? [project] : []), ...titles].join(' > '),
        status: statusOf(test),
        message: test.results
          .at(-1)
          ?.errors.map(({ message }) => message)
          .join('\n'),
      });
    }
    (process as NodeJS.EventEmitter).emit(PLAYWRIGHT_ENDED);
  }
}
