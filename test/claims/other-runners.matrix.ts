import { type Project, useBench } from '@countersign/verifier/testing/bench';
import { describe } from 'vitest';

const { decides } = useBench();

describe('any other runner', () => {
  const asking = (script: string): Project => ({
    command: 'sh ask.sh',
    files: { 'ask.sh': `. ./rate.sh\n${script}`, 'rate.sh': 'rate=2' },
  });
  const fix = { 'rate.sh': 'rate=3' };
  const tap = asking('echo 1..2; echo ok 1 - known; [ $rate = 3 ] && echo ok 2 - rate || echo not ok 2 - rate');
  const junit = asking(
    `[ $rate = 3 ] || f='<failure message="too low"/>'; echo "<testsuite><testcase name='rate'>$f</testcase></testsuite>" > out.xml`,
  );
  const steps = [{ report: 'out.xml' }];
  const committed = { 'rate.sh': 'exit 0', 'out.xml': '<testsuite><testcase name="rate"/></testsuite>' };
  decides([
    ['TAP, a fix', 'verified', { project: tap, change: fix }, 'canary was left out'],
    ['TAP, a failure with exit code 0', 'rejected', { project: tap, change: { 'rate.sh': 'rate=4' } }, 'not pass'],
    ['JUnit, a fix', 'verified', { project: junit, steps, change: fix }, '1 test passed'],
    [
      'JUnit, a failure with exit code 0',
      'rejected',
      { project: junit, steps, change: { 'rate.sh': 'rate=4' } },
      'too low',
    ],
    ['JUnit, a committed report', 'rejected', { project: junit, steps, change: committed }, 'gives no result'],
    [
      'one that cannot load the probes',
      'exit_code_only',
      {
        project: asking('[ -z "$NODE_OPTIONS" ] || { echo "cannot $NODE_OPTIONS"; exit 1; }; [ $rate = 3 ]'),
        change: fix,
      },
      'only its exit code',
    ],
    ['no report, a fix', 'exit_code_only', { project: asking('[ $rate = 3 ]'), change: fix }, 'only its exit code'],
  ]);
});
