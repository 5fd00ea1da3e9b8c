import { stripVTControlCharacters } from 'node:util';
import { Parser, type Result } from 'tap-parser';
import type { Observation, TestStatus } from '@countersign/proof/report';

type Test = Extract<Observation, { kind: 'test' }>;
type TapEvent = [type: string, data: unknown];

const VERSION_LINE = /^(?=TAP version \d+\r?$)/m;

/** Reads the TAP in a command's output, which may hold several streams, and other text around them. */
export function parseTap(output: string): Observation[] {
  const isTap = (text: string): boolean =>
    VERSION_LINE.test(text) || (/^1\.\.\d+/m.test(text) && /^(?:not )?ok(?: \d+| -|$)/m.test(text));
  return stripVTControlCharacters(output).split(VERSION_LINE).filter(isTap).flatMap(observeStream);
}

function observeStream(stream: string): Observation[] {
  const events = Parser.parse(stream) as TapEvent[];
  const [, summary] = events.findLast(([type]) => type === 'complete') ?? [];
  const { count, plan, bailout } = summary as { count: number; plan: { end: number | null }; bailout: unknown };
  const complete = !bailout && /^1\.\.\d/m.test(stream) && plan.end === count;
  const tests = byPoint(events, []);
  const ms = events.reduce((sum, [type, data]) => sum + (type === 'assert' ? timeOf(data as Result) : 0), 0);
  return [
    { kind: 'started', runner: 'TAP' },
    ...tests,
    ...(ms > 0 ? [{ kind: 'took', unit: '', ms } as const] : []),
    ...(complete ? [{ kind: 'finished', runner: 'TAP' } as const] : []),
  ];
}

/** node-tap gives a time as a directive, and node:test among the details. */
const timeOf = ({ time, diag }: Result): number => Number(time ?? diag?.duration_ms) || 0;

function toTest(name: string, point: Result): Test {
  const status: TestStatus = point.skip || (point.todo && !point.ok) ? 'skipped' : point.ok ? 'passed' : 'failed';
  const { stack: _stack, ...details } = (point.diag ?? {}) as Record<string, unknown>;
  const lines = Object.entries(details).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return { kind: 'test', unit: '', name, status, message: [point.name, ...lines].join('\n') };
}

function byPoint(events: TapEvent[], titles: string[]): Test[] {
  const tests: Test[] = [];
  let subtests: TapEvent[] = [];
  for (const [type, data] of events) {
    if (type === 'child') subtests = data as TapEvent[];
    if (type !== 'assert') continue;
    const point = data as Result;
    const path = [...titles, point.name || `test ${point.id}`];
    for (const test of [...byPoint(subtests, path), toTest(path.join(' > '), point)]) tests.push(test);
    subtests = [];
  }
  return tests;
}
