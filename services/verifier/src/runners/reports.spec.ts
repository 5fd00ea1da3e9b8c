import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJunit } from './junit';
import { type Observation, parseObservations, toReport } from '@countersign/proof/report';
import { parseTap } from './tap';

const statuses = (observations: Observation[]) =>
  Object.fromEntries([...toReport(observations).tests.values()].map(({ id, status }) => [id, status]));
const seen = (name: string, status: 'passed' | 'failed'): Observation => ({ kind: 'test', unit: 'a.js', name, status });

describe('JUnit', () => {
  it('reads nested suites, errors, skips and escapes, with a BOM', () => {
    const xml = `\uFEFF<?xml version="1.0"?>\r\n<testsuites><testsuite name="outer"><testsuite name="Rates">
      <testcase name="größe &lt; 1"/><testcase classname="Zones" name="007"><error>no zone</error></testcase>
      <testcase name="abroad"><skipped/></testcase><testcase name="heavy"><failure/></testcase>
    </testsuite></testsuite></testsuites>`;
    expect(statuses(parseJunit(xml))).toEqual({
      'Rates::größe < 1': 'passed',
      'Zones::007': 'failed',
      'Rates::abroad': 'skipped',
      'Rates::heavy': 'failed',
    });
  });

  it('takes nothing from a report that was cut short', () => {
    expect(parseJunit('<testsuite><testcase name="a"/><testcase name="b"><fail')).toEqual([]);
  });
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
      const observations = [parseTap, parseJunit, parseObservations].flatMap((parse) => parse(output));
      expect(toReport(observations).tests.size).toBeLessThanOrEqual(observations.length);
    }),
    { seed: 7, numRuns: 500 },
  );
});
