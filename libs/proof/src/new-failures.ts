import type { Brief } from './brief';
import { type TestResult, testsWith } from './report';
import type { Run } from './runs';
import { isNamed } from './tests/identity';

type Failure = Pick<TestResult, 'id' | 'unit' | 'message'> & { name?: string };

/** The tests that failed and the units that broke, without those that the repository knows to fail. */
export function newFailuresIn({ report }: Run, { dispatch }: Brief): Failure[] {
  const known = dispatch.repository?.known_failures ?? [];
  const broken = [...report.broken].map(([unit, message]) => ({ id: unit, unit, message }));
  return [...testsWith(report, 'failed'), ...broken].filter((each) => !known.some((name) => isNamed(each, name)));
}
