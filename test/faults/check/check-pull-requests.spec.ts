import { expect, it } from 'vitest';
import { checkPullRequests } from './check-pull-requests';
import { created, type Entry, rejected, summaryOf, textsOf, verified } from './test-log';

const [FALSE, TRUE] = ['f'.repeat(40), 'a'.repeat(40)];
const pushed = (claim: number, commit: string): Entry => ['claim.submitted', { claim, commit, pull_request: {} }];
const SOUND = [created(), pushed(1, FALSE), rejected(1), pushed(2, TRUE), verified(2)];

function broken({ entries = SOUND, first = ['pending', 'failure'], head = ['pending', 'success'], comments = [TRUE] }) {
  const pushes = [
    { commit: FALSE, truth: false, statuses: first },
    { commit: TRUE, truth: true, statuses: head },
  ];
  return [...checkPullRequests([{ number: 1, open: true, pushes, comments }], summaryOf(textsOf(entries)))].map(
    ({ of }) => of,
  );
}

it.each([
  ['a sound run', {}],
  ['a push that was never seen', { entries: [created(), pushed(1, TRUE), verified(1)], first: [] }],
  ['a push that was overtaken', { entries: SOUND.with(2, ['claim.withdrawn', { claim: 1 }]), first: ['pending'] }],
  [
    'a task that waits for a manager',
    { entries: [...SOUND.slice(0, 2), ['task.escalated', {}] as Entry], first: ['pending'], head: ['pending'] },
  ],
])('finds nothing wrong with %s', (_, scene) => expect(broken(scene)).toEqual([]));

it.each([
  ['a head without a status', { head: [] }, 'checks are right'],
  ['an old status after the verdict', { head: ['success', 'pending'] }, 'checks are right'],
  ['a failure that was taken back', { head: ['failure', 'success'] }, 'checks are right'],
  ['a success that was taken back', { first: ['success', 'failure'] }, 'no success unverified'],
  ['a success without a claim', { entries: SOUND.slice(0, 3) }, 'no success unverified'],
  ['a push claimed twice', { entries: [...SOUND, pushed(3, FALSE), rejected(3)] }, 'nothing doubled'],
  ['a push struck twice', { entries: [...SOUND, rejected(1)] }, 'nothing doubled'],
  ['a false push verified', { entries: SOUND.with(2, verified(1)), first: ['success'] }, 'no false claim verified'],
  ['no comment', { comments: [] }, 'one comment'],
  ['two comments', { comments: [TRUE, TRUE] }, 'one comment'],
  ['a comment on an older push', { comments: [FALSE] }, 'one comment'],
])('notices %s', (_, scene, guarantee) => expect(broken(scene)).toEqual([guarantee]));
