import { expect, it } from 'vitest';
import { limits } from './limits';
import { RunReport } from './run';
import { shortenResult } from './shorten-result';

const small: RunReport = {
  task_id: 't',
  claim: 1,
  run: 1,
  worker: 'w',
  outcome: 'failed',
  steps: [],
  findings: [],
  disclosures: [],
};

it('leaves a report that fits as it is', () => expect(shortenResult(small, 1000)).toBe(small));

it.each([limits.natsMessageBytes, limits.eventBytes])(
  'makes any report fit %i bytes, and keeps all that decides the verdict',
  (bytes) => {
    const text = '"é\n'.repeat(1000);
    const many = <Item>(count: number, item: Item) => Array<Item>(count).fill(item);
    const tests = { passed: 0, failed: 50_000, skipped: 0, failures: many(10, { id: text, message: text }) };
    const finding = {
      code: 'secret_found',
      rule: 'r',
      path: 'a',
      line: 1,
      message: 'm',
      remedy: 'r',
      blocking: false,
    } as const;
    const fitted = shortenResult(
      {
        ...small,
        shown: { kind: 'fix', word_of: 'default', witnesses: many(500, text), not_shown: many(500, text) },
        flaky_on_base: many(500, text),
        changed_files: many(50_000, 'src/file.ts'),
        steps: many(limits.steps, { name: 'suite', status: 'failed', actual: text, log: text.repeat(16), tests }),
        findings: [...many(20_000, finding), { ...finding, blocking: true }],
        disclosures: [...many(500, { code: 'flaky', detail: text } as const), { code: 'tests_changed', detail: text }],
      },
      bytes,
    );
    expect(Buffer.byteLength(JSON.stringify(fitted))).toBeLessThan(bytes);
    expect(RunReport.parse(fitted).steps.map(({ status, tests }) => [status, tests?.failed])).toEqual(
      many(100, ['failed', 50_000]),
    );
    expect(fitted.findings[0]?.blocking).toBe(true);
    expect(fitted.disclosures.at(-1)?.code).toBe('tests_changed');
  },
);

it('keeps whole the counter-tests that a task is to keep, and the outcome of the others', () => {
  const files = { 'a.test.js': 'x'.repeat(limits.counterTestBytes) };
  const test = { name: 'counter-1', criterion: 1, command: 'node --test', files, output: 'y'.repeat(3000) };
  const counter_tests = [
    ...Array(limits.keptCounterTests).fill({ ...test, status: 'passed', kept: true }),
    ...Array(limits.counterTests).fill({ ...test, status: 'failed' }),
  ];
  const fitted = shortenResult({ ...small, counter_tests }, limits.eventBytes);
  expect(Buffer.byteLength(JSON.stringify(fitted))).toBeLessThan(limits.eventBytes);
  expect(fitted.counter_tests).toMatchObject(
    counter_tests.map(({ status, kept }) => ({ status, files: kept ? undefined : files })),
  );
});

it('keeps a disclosure’s paths and tests whole or not at all, and cuts no flaky test’s id', () => {
  const names = (count: number) => Array.from({ length: count }, (_, at) => `test/file-${at}.js`);
  const { disclosures, flaky_on_base } = shortenResult(
    {
      ...small,
      disclosures: [
        { code: 'tests_changed', detail: 'd', paths: names(5000), tests: names(2) },
        ...names(5000).map((path) => ({ code: 'flaky' as const, detail: 'd', paths: [path] })),
      ],
      flaky_on_base: ['x'.repeat(50_000), 'short'],
    },
    20_000,
  );
  expect(disclosures[0]).toEqual({ code: 'tests_changed', detail: 'd', tests: names(2) });
  expect([disclosures[1], flaky_on_base]).toEqual([{ code: 'flaky', detail: 'd' }, ['short']]);
});
