import { equal } from 'node:assert/strict';
import { startCountersign } from '../../countersign';
import { show } from '../../figures';
import { type Measure, timed } from '../measure';
import { mendableRepository } from '../repository';

const RUNS = 3;

/** Writes JUnit at once, so that the time is Countersign's. The first test fails until the repository is mended. */
const suite = (tests: number) => `const { readFileSync, writeFileSync } = require('node:fs');
const mended = readFileSync('state.txt', 'utf8').startsWith('mended');
const cases = Array.from({ length: ${tests} }, (_, n) =>
  '<testcase classname="shop.Rates' + (n % 500) + '" name="rounds amount ' + n + '" time="0.001">' +
  (n === 0 && !mended ? '<failure message="broken"/>' : '') + '</testcase>');
writeFileSync('report.xml', '<testsuite name="shop">' + cases.join('\\n') + '</testsuite>');
process.exitCode = mended ? 0 : 1;
`;

export const testReport: Measure = async function* ({ scope, scaled }) {
  const [countersign, tests] = [await startCountersign(scope), scaled(50_000)];
  const step = { type: 'test', name: 'suite', command: 'node suite.cjs', report: 'report.xml' } as const;
  const { prepareClaims } = await mendableRepository(scope, countersign, { 'suite.cjs': suite(tests) }, step);
  const claims = await prepareClaims(1 + RUNS);
  const claim = async () => equal((await claims.shift()!()).claims[0]?.result?.steps[0]?.tests?.passed, tests);
  yield { what: `first claim with a report of ${show(tests)} tests`, ...(await timed(countersign, 1, claim)) };
  yield { what: 'the same once the base is cached', ...(await timed(countersign, RUNS, claim)), atMost: 2000 };
};
