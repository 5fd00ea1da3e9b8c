import { expect, it } from 'vitest';
import { factsOfTask } from './task-facts';
import { ago, commit, now, receipt } from './testing/examples';

const steps = [
  { name: 'unit', type: 'test', command: 'npm test' },
  { name: 'live', type: 'http', command: 'https://example.test/health' },
  { name: 'style', type: 'command', command: 'npm run lint', soft: true },
  { name: 'held-out', type: 'test', command: 'held-out.test.js', hidden: true },
];
const claim = {
  commit,
  verdict: { verdict: 'rejected', time: ago(600) },
  result: { changed_files: ['a.js'], steps: steps.map(({ name, hidden }) => ({ name, hidden, status: 'failed' })) },
};
const task = { acceptance_criteria: ['It counts'], verification_steps: steps, claims: [claim] };
const failedCommands = (given) => factsOfTask(task, given, now).task.claim?.results.map(({ command }) => command);

it('knows the results of visible, hard steps, and nothing of a hidden one', () => {
  expect(failedCommands({})).toEqual(['npm test', 'https://example.test/health']);
  expect(JSON.stringify(factsOfTask(task, {}, now))).not.toContain('held-out');
});

it('does not hold a rejected claim against a newer commit', () => {
  expect(failedCommands({ commit: 'c'.repeat(40) })).toBeUndefined();
});

it('lets a later receipt clear only a result that the commit does not fix', () => {
  expect(failedCommands({ commit, receipts: [receipt()] })).toEqual(['npm test']);
});
