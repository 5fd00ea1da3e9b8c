import { expect, it } from 'vitest';
import { checkQueue } from './check-queue';
import { created, type Entry, summaryOf, textsOf } from './test-log';

const assigned = (assignee: string): Entry => ['task.assigned', { assignee }];
const lapsed: Entry = ['task.released', { cause: 'lapsed' }];
const claimed: Entry = ['claim.submitted', { summary: 'Done' }];
const ada = { taskId: 'one', worker: 'ada', position: 2 };

it.each<[string, Entry[], (typeof ada)[]]>([
  ['', [assigned('ada'), lapsed, assigned('bo'), claimed], [ada]],
  ['none taken twice', [assigned('ada'), assigned('bo'), claimed], [ada]],
  ['none taken twice', [assigned('ada'), claimed], [ada, ada]],
  ['nothing lost', [assigned('bo'), claimed], [ada]],
  ['every task is taken up', [assigned('ada')], [ada]],
  ['no surprise', [assigned('ada'), ['command.refused', { detail: 'd' }], claimed], [ada]],
])('reports "%s" of a queue', (broken, entries, takings) => {
  const log = summaryOf(textsOf([created(), ...entries]));
  expect([...checkQueue({ tasks: ['one'], takings, surprises: [] }, log)].map(({ of }) => of).join()).toBe(broken);
});
