import type { Observation, TestStatus } from '@countersign/proof/report';
import { decodeText } from '@countersign/repo/text';
import { casesOf, type JunitCase } from '../junit';
import { parseTap } from '../tap';
import { parseXml } from '../xml';
import type { TestFiles } from './test-files';
import { trxCases } from './trx';

/** The names under which a report is looked for, where no file is named. */
export const REPORT_NAME = /\.(?:xml|trx|tap|trs)$/i;

const ROOT = /^(?:\s|<\?[^>]*>|<!--(?:(?!-->)[^])*-->|<!DOCTYPE[^>]*>)*<([\w.:-]+)/;
const HEAD_LENGTH = 8192;
const AUTOMAKE_RESULT = /^:test-result: *(\w+) *(.*)/gm;
const AUTOMAKE_STATUSES: Record<string, TestStatus> = { PASS: 'passed', SKIP: 'skipped', XFAIL: 'skipped' };

/** XML may be UTF-16 without a byte order mark, or declare Latin-1, as Ant does on some systems. */
function decode(bytes: Buffer): string {
  if (bytes[0] === 0 || bytes[1] === 0) return new TextDecoder(bytes[0] ? 'utf-16le' : 'utf-16be').decode(bytes);
  const isLatin = /^<\?xml[^>]*encoding=["'](?:iso-8859-1|windows-1252)/i.test(bytes.toString('latin1', 0, 100));
  return isLatin ? bytes.toString('latin1') : decodeText(bytes);
}

/** Automake's `make check` leaves a file of results for each test program. */
function automakeResults(path: string, text: string): Observation[] {
  const program = path.replace(/\.trs$/, '');
  return [...text.matchAll(AUTOMAKE_RESULT)].map(([, result = '', title = '']) => ({
    kind: 'test',
    unit: '',
    name: title ? `${program} > ${title}` : program,
    status: AUTOMAKE_STATUSES[result] ?? 'failed',
    message: `${result}, see ${program}.log`,
  }));
}

/** The results in a file, or nothing if it is no report. Throws a SyntaxError for a report that is malformed. */
export function readReport(path: string, bytes: Buffer, files: TestFiles): Observation[] | undefined {
  const text = decode(bytes).trimStart();
  const root = ROOT.exec(text.slice(0, HEAD_LENGTH))?.[1];
  const observed = (test: JunitCase): Observation[] => {
    const [{ unit, name }, { status, message, ms = 0 }] = [files.identify(test, path), test];
    const result: Observation = {
      kind: 'test',
      unit,
      name,
      status,
      message: status === 'failed' ? message : undefined,
    };
    return ms > 0 && ms < Infinity ? [result, { kind: 'took', unit, ms }] : [result];
  };
  if (/^test(?:suites?|case)$/.test(root ?? '')) return casesOf(parseXml(text)).flatMap(observed);
  if (root === 'TestRun') return trxCases(parseXml(text)).flatMap(observed);
  const results = root ? [] : path.endsWith('.trs') ? automakeResults(path, text) : parseTap(text);
  return results.length > 0 ? results : undefined;
}
