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
  const report = (name: string, body = '') => `<testsuite><testcase name="${name}">${body}</testcase></testsuite>`;
  const writing = asking(`mkdir -p out/a out/b; cp kept.xml out/copy.xml; touch kept.xml; mv old.xml out || :
    echo '${report('known')}' > out/a/known.xml
    [ $rate = 3 ] && echo '${report('rate')}' > out/b/rate.xml || echo '${report('rate', '<failure/>')}' > out/b/rate.xml`);
  const scattered: Project = {
    ...writing,
    files: { ...writing.files, 'kept.xml': report('committed', '<failure/>') },
    setup: `echo '${report('stale', '<failure/>')}' > old.xml`,
  };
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
      'JUnit, in a folder',
      'verified',
      { project: scattered, steps: [{ report: 'out' }], change: fix },
      '2 tests passed',
    ],
    [
      'JUnit, by a glob',
      'verified',
      { project: scattered, steps: [{ report: '**/r*.xml' }], change: fix },
      '1 test passed',
    ],
    ['JUnit, found among stale and copied ones', 'verified', { project: scattered, change: fix }, '2 tests passed'],
    ['JUnit, found no more', 'rejected', { project: scattered, change: { 'rate.sh': 'exit 0' } }, 'gives no result'],
    [
      'JUnit, cut short',
      'rejected',
      { project: asking('echo "<testsuite><testcase>" > out.xml'), steps, change: fix },
      'out.xml is not well-formed XML: it ends at line 1',
    ],
    [
      "JUnit, of the claim's own making",
      'exit_code_only',
      { project: asking('[ $rate = 3 ]'), change: { 'rate.sh': `echo '${report('rate')}' > own.xml; exit 0` } },
      'own.xml',
    ],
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
