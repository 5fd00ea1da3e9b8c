import { readFileSync } from 'node:fs';
import { evidenceWith, findingWith, resultWith, stepFailing } from '@countersign/client/testing/results';
import type { RunResult } from '@countersign/contracts/run';
import { Ajv2020 } from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { describe, expect, it } from 'vitest';
import { proofOf } from '../proof';
import { junitOf } from './junit';
import { sarifOf } from './sarif';

const proofWith = (parts: Partial<RunResult>) =>
  proofOf({ base: 'a'.repeat(40), head: 'b'.repeat(40), tests: ['npm test'] }, resultWith(parts), 1500);

const HELD = proofWith({ disclosures: [{ code: 'flaky', detail: 'It varies.' }] });

const PIECES = [
  '<',
  ']]>',
  '&',
  '&amp;',
  '"',
  '\0',
  '\x1b',
  '\r',
  '\n',
  '\uFFFF',
  '\uD800',
  '😀',
  '%',
  '#',
  ' ',
  ':',
  'a',
];
const hostileProofs = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((pieces) => {
  const text = pieces.join('');
  return proofWith({
    outcome: 'failed',
    steps: [{ ...stepFailing([`a.test.js::${text}`], text), name: text, actual: text, log: text }],
    findings: [findingWith({ path: text, line: 0, message: text, blocking: true })],
  });
});
const RUNS = { seed: 19, numRuns: 30 };

describe('SARIF', () => {
  it('meets its schema, whatever it quotes', () => {
    const schema = readFileSync('node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json', 'utf8');
    const isValid = addFormats(
      new Ajv2020({
        strict: false,
        unicodeRegExp: false,
        inlineRefs: false,
        validateSchema: false,
        code: { optimize: false },
      }),
    ).compile(JSON.parse(schema));
    const check = (proof: typeof HELD) => {
      isValid(JSON.parse(sarifOf(proof)));
      expect(isValid.errors).toBeNull();
    };
    expect(isValid({ version: '2.1.0', runs: [{}] })).toBe(false);
    for (const proof of [HELD, proofWith({}), proofWith({ outcome: 'inconclusive' })]) check(proof);
    fc.assert(fc.property(hostileProofs, check), RUNS);
  });

  it('puts a gap on its lines, with no placeholder or link in its message', () => {
    const gaps = [findingWith({ path: 'my src/#a.js', message: '{0} [a](b).' })];
    const statements = [{ path: 'my src/#a.js', lines: [3, 4], status: 'never_ran' as const }];
    const [run] = JSON.parse(sarifOf(proofWith({ evidence: evidenceWith({ gaps, statements }) }))).runs;
    const physicalLocation = { artifactLocation: { uri: 'my%20src/%23a.js' }, region: { startLine: 3, endLine: 4 } };
    expect(run.results).toMatchObject([
      {
        ruleId: 'line_never_ran',
        level: 'note',
        message: { text: '{{0}} [a] (b). Mend it.' },
        locations: [{ physicalLocation }],
      },
    ]);
  });

  it('tells of a hold that names no file', () => {
    const [run] = JSON.parse(sarifOf(HELD)).runs;
    expect(run).toMatchObject({ results: [], properties: { outcome: 'held' } });
    expect(run.invocations[0].toolExecutionNotifications[1].message.text).toBe('flaky: It varies.');
  });
});

describe('JUnit', () => {
  const isArray = (name: string) => name === 'testsuite' || name === 'testcase';
  const read = (xml: string) =>
    new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', isArray }).parse(xml).testsuites;

  it('is XML with the same cases, whatever it quotes', () =>
    fc.assert(
      fc.property(hostileProofs, (proof) => {
        const xml = junitOf(proof);
        expect(xml).toMatch(/^[\t\n\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]*$/u);
        expect(XMLValidator.validate(xml)).toBe(true);
        expect(read(xml)).toMatchObject({ tests: '4', failures: '4', testsuite: [{ tests: '2' }, { tests: '2' }] });
      }),
      RUNS,
    ));

  it('names a failing test and its file', () => {
    const { testsuite } = read(junitOf(proofWith({ outcome: 'failed', steps: [stepFailing(['a.test.js::1 < "2"'])] })));
    expect(testsuite[1].testcase[1]).toMatchObject({
      name: 'a.test.js::1 < "2"',
      file: 'a.test.js',
      failure: { message: '1 is not 2' },
    });
  });

  it.each([
    ['a known failure', proofWith({ steps: [{ ...stepFailing(['known']), status: 'passed' }] }), '0', '0'],
    ['a hold', HELD, '1', '0'],
    ['no verdict', proofWith({ outcome: 'inconclusive', steps: [{ name: 'test', status: 'not_run' }] }), '0', '1'],
  ])('counts %s', (_, proof, failures, errors) => expect(read(junitOf(proof))).toMatchObject({ failures, errors }));
});
