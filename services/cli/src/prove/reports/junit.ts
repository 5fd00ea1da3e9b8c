import { fileOfTest } from '@countersign/client/annotations';
import { describeFinding, describeResult } from '@countersign/client/describe';
import { inert, oneLine } from '@countersign/client/inert';
import type { StepResult } from '@countersign/contracts/run';
import type { Outcome, Proof } from '../proof';
import { renderProof } from '../render-proof';

type Fault = 'failure' | 'error' | 'skipped';

interface Case {
  name: string;
  file?: string;
  ms?: number;
  /** Absent from one that passed. */
  fault?: Fault;
  /** The fault in one line. */
  message?: string;
  text?: string;
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** XML has no way to write most control characters, half of a surrogate pair, U+FFFE or U+FFFF. */
const escaped = (text: string): string =>
  inert(text)
    .toWellFormed()
    .replace(/[\uFFFE\uFFFF]/g, '\uFFFD')
    .replace(/[&<>"]/g, (char) => ENTITIES[char] ?? char);

function element(name: string, attributes: Record<string, string | number | undefined>, content = ''): string {
  const given = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escaped(oneLine(String(value)))}"`,
  );
  return `<${name}${given.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

const seconds = (ms = 0): string => (ms / 1000).toFixed(3);
const firstLine = (text = ''): string => text.trim().split(/[\r\n]/, 1)[0] ?? '';

function totalsOf(cases: Case[]): Record<string, string | number> {
  const count = (kind: Fault): number => cases.filter(({ fault }) => fault === kind).length;
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') };
}

function caseXml(classname: string, { name, file, ms, fault, message, text = '' }: Case): string {
  const content = fault ? element(fault, { message }, escaped(text)) : text && element('system-out', {}, escaped(text));
  return element('testcase', { classname, name, file, time: seconds(ms) }, content);
}

/** A hold fails, since a reader of the report alone must not take it for a pass. */
const VERDICT_FAULTS: Partial<Record<Outcome, Fault>> = { rejected: 'failure', held: 'failure', inconclusive: 'error' };
const STEP_FAULTS: Partial<Record<StepResult['status'], Fault>> = { failed: 'failure', not_run: 'skipped' };

const verdictCases = (proof: Proof): Case[] => [
  {
    name: 'verdict',
    fault: VERDICT_FAULTS[proof.outcome],
    message: `${proof.outcome}: ${proof.why}`,
    text: renderProof(proof, {}),
  },
  ...proof.findings
    .filter(({ blocking }) => blocking)
    .map((finding): Case => ({
      name: `${finding.code} at ${finding.path}:${finding.line}`,
      file: finding.path,
      fault: 'failure',
      message: firstLine(finding.message),
      text: describeFinding(finding),
    })),
];

function stepCases(step: StepResult): Case[] {
  const { name, status, actual, duration_ms, tests, log } = step;
  const text = describeResult({ findings: [], steps: [step] }) + (status === 'failed' && log ? `\n\n${log}` : '');
  const isTolerated = status !== 'failed';
  return [
    { name, ms: duration_ms, fault: STEP_FAULTS[status], message: firstLine(actual ?? 'not run'), text },
    ...(tests?.failures ?? []).map(({ id, message }): Case => ({
      name: id,
      file: fileOfTest(id),
      fault: isTolerated ? 'skipped' : 'failure',
      message: isTolerated ? 'It fails on the base too.' : firstLine(message),
      text: message,
    })),
  ];
}

/** One suite for the verdict and one for each step. A result counts the tests that passed, and does not name them. */
export function junitOf(proof: Proof): string {
  const suites = [
    { name: 'countersign', ms: 0, cases: verdictCases(proof) },
    ...proof.steps.map((step) => ({ name: `countersign.${step.name}`, ms: step.duration_ms, cases: stepCases(step) })),
  ];
  const inside = suites.map(({ name, ms, cases }) => {
    const content = cases.map((each) => `\n    ${caseXml(name, each)}`).join('');
    return `\n  ${element('testsuite', { name, ...totalsOf(cases), time: seconds(ms) }, `${content}\n  `)}`;
  });
  // Jenkins' schema allows `skipped` on a suite alone.
  const totals = { ...totalsOf(suites.flatMap(({ cases }) => cases)), skipped: undefined };
  const root = element(
    'testsuites',
    { name: 'countersign', ...totals, time: seconds(proof.duration_ms) },
    `${inside.join('')}\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}
