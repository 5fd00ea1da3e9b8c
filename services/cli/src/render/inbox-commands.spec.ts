import type { Disclosure } from '@countersign/contracts/disclosure';
import type { TaskSummary } from '@countersign/contracts/task';
import { expect, it } from 'vitest';
import { commandFor } from './inbox-commands';

function suggested(disclosure: Omit<Disclosure, 'detail'>, may_stand = true) {
  const about = {
    task: { id: 't' } as TaskSummary,
    claim: 2,
    run: 3,
    disclosures: [{ ...disclosure, detail: '' }],
    may_stand,
  };
  const [plain = '', ...others] = commandFor('approve', about).match(/countersign .*/g) ?? [];
  expect(plain).toBe(`countersign approve t --claim 2 --run 3 --acknowledge ${disclosure.code}`);
  return others.map((line) => line.slice(plain.length + 1));
}

it.each<[Omit<Disclosure, 'detail'>, string[]]>([
  [{ code: 'old_failures', tests: ['a $(b)'] }, ["--known-failure 'a $(b)'"]],
  [{ code: 'tests_changed', paths: ['a.csv'] }, ['--accept tests_changed=a.csv', '--source a.csv']],
  [{ code: 'tests_changed', paths: ['a.js'], tests: ['adds'] }, ['--accept tests_changed=a.js']],
  [{ code: 'tests_changed', paths: ['a.js', '**'] }, []],
  [{ code: 'old_failures', tests: ['a\ncountersign cancel t'] }, []],
  [{ code: 'exit_code_only' }, []],
])('suggests, for %j, %j', (disclosure, options) => expect(suggested(disclosure)).toEqual(options));

it('suggests nothing that the reader may not do', () =>
  expect(suggested({ code: 'old_failures', tests: ['a'] }, false)).toEqual([]));

it('names the status that was read in the commands for a blocked or late task', () => {
  const task = { id: 't', status_since: '2027-01-01T00:00:00.000Z' } as TaskSummary;
  expect([commandFor('assign_task', { task }), commandFor('cancel_task', { task })]).toEqual([
    'countersign assign t NAME --status-since 2027-01-01T00:00:00.000Z',
    'countersign cancel t REASON --status-since 2027-01-01T00:00:00.000Z',
  ]);
});
