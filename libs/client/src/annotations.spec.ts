import { describe, expect, it } from 'vitest';
import { type Annotated, annotationsOf, fileOfTest } from './annotations';
import { evidenceWith, findingWith, resultWith, stepFailing } from './testing/results';

const placesIn = (result: Annotated): string[] =>
  annotationsOf(result).map(
    ({ level, code, path, line, endLine }) => `${level} ${code} ${path}:${line}${endLine ? `-${endLine}` : ''}`,
  );

describe('annotations', () => {
  it('are none on a pass, whatever was waived or is known to fail', () => {
    const result = resultWith({
      steps: [{ ...stepFailing(['a.test.js::known']), status: 'passed' }],
      findings: [findingWith({ waived: true })],
      evidence: evidenceWith({ statements: [{ path: 'src/cart.js', lines: [1], status: 'witnessed' }] }),
    });
    expect(annotationsOf(result)).toEqual([]);
  });

  it('put what rejects before what holds, and that before what informs', () => {
    const result = resultWith({
      steps: [stepFailing(['a.test.js::adds', 'example.com/cart::TestAdds'])],
      findings: [
        findingWith({ code: 'warnings_found' }),
        findingWith({ code: 'out_of_scope', line: 0, blocking: true }),
      ],
      disclosures: [
        { code: 'untested_change', detail: 'No test runs it.', paths: ['src/cart.js', 'src/tax.js'] },
        { code: 'flaky', detail: 'It varies.', paths: ['README.md'], tests: ['b.test.js::waits'] },
      ],
      evidence: evidenceWith({
        gaps: [findingWith({ line: 9 }), findingWith({ rule: 'function_never_ran', line: 20, blocking: true })],
        statements: [
          { path: 'src/cart.js', lines: [9, 10, 11], status: 'never_ran' },
          { path: 'src/tax.js', lines: [2], status: 'unnoticed', mutant: '`a` removed' },
          { path: 'src/tax.js', lines: [5, 6], status: 'never_ran' },
        ],
      }),
    });
    expect(placesIn(result)).toEqual([
      'failure test_failed a.test.js:1',
      'failure out_of_scope src/cart.js:1',
      'warning warnings_found src/cart.js:3',
      'warning function_never_ran src/cart.js:20',
      'warning untested_change src/tax.js:1',
      'warning flaky b.test.js:1',
      'notice line_never_ran src/cart.js:9-11',
      'notice mutant_unnoticed src/tax.js:2',
      'notice line_never_ran src/tax.js:5-6',
    ]);
  });

  it('name no test of a hidden step', () => {
    expect(annotationsOf(resultWith({ steps: [{ ...stepFailing(['a.test.js::adds']), hidden: true }] }))).toEqual([]);
  });

  it.each([
    ['tests/test_cart.py::TestCart::test_adds', 'tests/test_cart.py'],
    ['test/broken.test.ts', 'test/broken.test.ts'],
    ['github.com/nats-io/nats.go::TestDial', undefined],
    ['loads index.js', undefined],
    ['../outside.test.js::adds', undefined],
  ])('find the file of %s', (id, path) => expect(fileOfTest(id)).toBe(path));
});
