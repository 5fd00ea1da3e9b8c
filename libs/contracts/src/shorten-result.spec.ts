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
