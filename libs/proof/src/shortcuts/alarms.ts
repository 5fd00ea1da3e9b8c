import { type TestReport, type TestResult, testsWith } from '../report';

/** Asks a run to tell, while it goes on, of the first failure that may end the judgement. */
export interface Alarm {
  /** The key under which the run so far joins the results. */
  key: string;
  /** A test of these units sets it off, unless it is among the `expected` failures. */
  units: string[];
  expected: string[];
}

export const alarming = ({ units, expected }: Alarm, report: TestReport): TestResult[] =>
  testsWith(report, 'failed').filter(({ id, unit }) => units.includes(unit) && !expected.includes(id));
