import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Observation, parseObservations, toReport } from '@countersign/proof/report';
import { readReport } from './reports/read-report';
import { TestFiles } from './reports/test-files';
import { parseTap } from './tap';

const statuses = (observations: Observation[]) =>
  Object.fromEntries([...toReport(observations).tests.values()].map(({ id, status }) => [id, status]));
const seen = (name: string, status: 'passed' | 'failed'): Observation => ({ kind: 'test', unit: 'a.js', name, status });
const read = (text: string | Buffer, files: string[] = [], path = 'out.xml') =>
  readReport(path, Buffer.from(text), new TestFiles(files)) ?? [];

describe('JUnit', () => {
  it('reads nested suites, errors, skips and escapes, with a BOM', () => {
    const xml = `\uFEFF<?xml version="1.0"?>\r\n<testsuites><testsuite name="outer"><testsuite name="Rates">
      <testcase name="größe &lt; 1"/><testcase classname="Zones" name="007"><error>no zone</error></testcase>
      <testcase name="abroad"><skipped/></testcase><testcase name="heavy"><failure/></testcase>
    </testsuite></testsuite></testsuites>`;
    expect(statuses(read(xml))).toEqual({
      'Rates::größe < 1': 'passed',
      'Zones::007': 'failed',
      'Rates::abroad': 'skipped',
      'Rates::heavy': 'failed',
    });
  });

  it.each([
    ['<testsuite>\n<testcase name="a"/>\n<testcase name="b">', 'it ends at line 3 with elements still open'],
    ['<testsuite>\n<testcase name="a & b">&</testcase></testsuite>', "line 2, column 24: char '&' is not expected"],
    ['<testsuite>\n<testcase name="a"></testsuite>', /^line 2, column 20: Expected closing tag 'testcase'/],
  ])('says what is wrong with %j', (xml, fault) => expect(() => read(xml)).toThrow(fault));

  const declaring = (encoding: string) =>
    `<?xml version="1.0" encoding="${encoding}"?><!-- by Ant --><testsuite><testcase name="größe"/></testsuite>`;
  it.each([
    ['UTF-16', Buffer.from(`\uFEFF${declaring('UTF-16')}`, 'utf16le')],
    ['UTF-16 without a mark', Buffer.from(declaring('UTF-16'), 'utf16le').swap16()],
    ['Latin-1', Buffer.from(declaring('ISO-8859-1'), 'latin1')],
  ])('reads %s', (_, bytes) => expect(statuses(read(bytes))).toEqual({ größe: 'passed' }));

  it('passes over XML that only mentions tests', () =>
    expect(read('<phpunit><testsuites><testsuite><testcase name="a"/></testsuite></testsuites></phpunit>')).toEqual(
      [],
    ));

  const FILES = [
    'api/src/test/java/shop/RatesTest.java',
    'core/src/test/java/shop/RatesTest.java',
    'core/src/test/java/post/RatesTest.java',
    'core/src/main/java/shop/Rates.java',
    'tests/Unit/ZonesTest.php',
    'tests/test_dues.py',
    'web/e2e/cart.spec.ts',
  ];
  it.each([
    ['classname="shop.RatesTest"', 'core/src/test/java/shop/RatesTest.java::a'],
    ['classname="shop.RatesTest$Abroad"', 'core/src/test/java/shop/RatesTest.java::shop.RatesTest$Abroad::a'],
    [
      'classname="Shop.ZonesTest" file="/workspace/tests/Unit/ZonesTest.php"',
      'tests/Unit/ZonesTest.php::Shop.ZonesTest::a',
    ],
    ['classname="tests.test_dues.TestYear"', 'tests/test_dues.py::tests.test_dues.TestYear::a'],
    ['classname="cart.spec.ts"', 'web/e2e/cart.spec.ts::a'],
    ['classname="shop.Rates"', 'shop.Rates::a'],
    ['classname="RatesTest"', 'RatesTest::a'],
  ])('finds the file of a test with %s', (attributes, id) => {
    const xml = `<testsuite><testcase name="a" ${attributes}/></testsuite>`;
    expect(Object.keys(statuses(read(xml, FILES, 'core/target/surefire-reports/TEST-a.xml')))).toEqual([id]);
  });

  it("takes Surefire's flaky failures and PHPUnit's risky tests for passes, as they do", () => {
    const xml = String.raw`<testsuite><testcase name="a"><flakyFailure message="once"/></testcase>
      <testcase name="b"><error type="PHPUnit\Framework\RiskyTestError"/></testcase></testsuite>`;
    expect(statuses(read(xml))).toEqual({ a: 'passed', b: 'passed' });
  });
});

it('reads TRX', () => {
  const result = (id: number, name: string, outcome: string) =>
    `<UnitTestResult testId="${id}" testName="${name}" outcome="${outcome}"><Output><ErrorInfo><Message>too low</Message></ErrorInfo></Output></UnitTestResult>`;
  const defined = (id: number) => `<UnitTest id="${id}"><TestMethod className="Shop.RatesTests" name="x"/></UnitTest>`;
  const trx = `\uFEFF<?xml version="1.0" encoding="utf-8"?>
    <TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
    ${result(1, 'Shop.RatesTests.Light(kilos: 1.5)', 'Passed')}${result(2, 'Heavy', 'Timeout')}${result(3, 'Far', 'NotExecuted')}
    </Results><TestDefinitions>${[1, 2, 3].map(defined).join('')}</TestDefinitions></TestRun>`;
  const results = read(trx, ['Shop.Tests/RatesTests.cs']);
  expect(statuses(results)).toEqual({
    'Shop.Tests/RatesTests.cs::Shop.RatesTests::Light(kilos: 1.5)': 'passed',
    'Shop.Tests/RatesTests.cs::Shop.RatesTests::Heavy': 'failed',
    'Shop.Tests/RatesTests.cs::Shop.RatesTests::Far': 'skipped',
  });
  expect(results[1]).toMatchObject({ message: 'too low' });
});

it.each([
  [
    'JUnit',
    '<testsuite><testcase name="a" time="0.5"/><testcase name="b" time="1,000.0"/><testcase time="x"/></testsuite>',
    1_000_500,
  ],
  ['TRX', '<TestRun><Results><UnitTestResult testName="a" duration="00:01:02.5000000"/></Results></TestRun>', 62_500],
  ['TAP', 'ok 1 - a # time=20ms\nok 2 - b\n  ---\n  duration_ms: 5\n  ...\n1..2\n', 25],
])('adds up the times in %s', (_format, text, ms) => expect([...toReport(read(text)).times.values()]).toEqual([ms]));

it("reads Automake's results", () => {
  const trs = ':test-result: FAIL\n:global-test-result: FAIL\n:recheck: yes\n';
  expect(statuses(read(trs, [], 'tests/rates.trs'))).toEqual({ 'tests/rates': 'failed' });
});

describe('TAP', () => {
  it('reads subtests, directives and several streams among other output', () => {
    const first =
      'TAP version 14\n# Subtest: rates\n    ok 1 - light\n    not ok 2 - heavy\n    1..2\nnot ok 1 - rates\n1..1\n';
    const second = 'TAP version 13\r\nok 1 abroad # SKIP\r\nnot ok 2 zones # TODO\r\n1..2\r\n';
    expect(statuses(parseTap(`> npm test\n${first}${second}`))).toEqual({
      'rates > light': 'passed',
      'rates > heavy': 'failed',
      rates: 'failed',
      abroad: 'skipped',
      zones: 'skipped',
    });
  });

  it.each(['1..2\nok 1\n', 'TAP version 13\nok 1\n', '1..1\nok 1\nBail out!\n'])(
    'sees that %j did not finish',
    (tap) => {
      expect(toReport(parseTap(tap)).unfinished).toEqual(['TAP']);
    },
  );

  it('loses no line to colour codes', () => {
    const tap = '\x1b[1m1..2\x1b[0m\n\x1b[32mok 1\x1b[0m - light\n\x1b[31mnot ok 2 - heavy\x1b[0m\n';
    expect(statuses(parseTap(tap))).toEqual({ light: 'passed', heavy: 'failed' });
  });

  it('does not take a plain "ok" for TAP', () => expect(parseTap('ok\nall good\n')).toEqual([]));
});

describe('a report', () => {
  it('keeps a failure that a namesake follows', () => {
    expect(statuses([seen('a', 'failed'), seen('a', 'passed')])).toEqual({
      'a.js::a': 'failed',
      'a.js::a #2': 'passed',
    });
  });

  it('leaves temporary paths and durations out of ids', () => {
    expect(statuses([seen('in /tmp/xKq/a (3.5 ms)', 'passed')])).toEqual({ 'a.js::in … …': 'passed' });
  });

  it('never forgets a canary that passed', () => {
    const canaries = (['passed', 'failed', 'missing'] as const).map(
      (status) => ({ kind: 'canary', unit: 'a', status }) as const,
    );
    expect(toReport(canaries).canaries.get('a')).toBe('passed');
  });
});

it('makes a report of any output', () => {
  const pieces = [
    'TAP version 14\n',
    'ok 1 a\n',
    'not ok\n',
    '1..1\n',
    '    ',
    '  ---\n',
    '  ...\n',
    '# Subtest\n',
    'Bail out!\n',
  ];
  const markup = [
    '<testsuite>',
    '</testsuite>',
    '<testcase name="a">',
    '</testcase>',
    '<failure/>',
    '&#0;',
    '{"kind":"test"}\n',
  ];
  const text = fc.array(fc.oneof(fc.constantFrom(...pieces, ...markup), fc.string())).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, (output) => {
      const observations = [parseTap, parseObservations].flatMap((parse) => parse(output));
      try {
        observations.push(...read(output));
      } catch (error) {
        expect(error).toBeInstanceOf(SyntaxError);
      }
      expect(toReport(observations).tests.size).toBeLessThanOrEqual(observations.length);
    }),
    { seed: 7, numRuns: 500 },
  );
});
