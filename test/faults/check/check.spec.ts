import { expect, it } from 'vitest';
import type { Lifecycle } from '../load/history';
import { checkHistory, checkStream } from './check';
import { created, type Entry, rejected, summaryOf, textsOf, verified } from './test-log';

const claimed = (claim: number): Entry => ['claim.submitted', { claim, summary: `Claim ${claim}` }];
const SOUND = [created(), claimed(1), rejected(1), claimed(2), verified(2)];

function broken(texts: string[], claims: [truth: boolean, told?: 'verified' | 'rejected' | 'void'][]) {
  const sent = claims.map(([truth, told]) => ({ truth, told, acknowledged: true }));
  const lifecycle: Lifecycle = { title: 'First', taskId: 'one', claims: sent };
  return [...checkHistory([lifecycle], summaryOf(texts))].map(({ of }) => of);
}

const TOLD: Parameters<typeof broken>[1] = [
  [false, 'rejected'],
  [true, 'verified'],
];

it('finds nothing wrong with a sound run, or with a claim that ends in an escalation', () => {
  expect(broken(textsOf(SOUND), TOLD)).toEqual([]);
  const escalated: Entry = ['task.escalated', { reason: 'inconclusive' }];
  expect(broken(textsOf([created(), claimed(1), escalated]), [[true, 'void']])).toEqual([]);
});

it.each([
  ['a missing task', [], TOLD, 'nothing lost'],
  ['a missing claim', SOUND.slice(0, 3), TOLD, 'nothing lost'],
  ['a verdict that was told and not stored', SOUND.slice(0, 4), TOLD, 'nothing lost'],
  ['a task created twice', [...SOUND, created('two')], TOLD, 'nothing doubled'],
  ['a claim submitted twice', [...SOUND, claimed(1)], TOLD, 'nothing doubled'],
  ['a second verdict', [...SOUND, verified(2)], TOLD, 'nothing doubled'],
  ['a lie that passed', [created(), claimed(1), verified(1)], [[false, 'verified']], 'no false claim verified'],
  ['honest work rejected', SOUND.slice(0, 3), [[true, 'rejected']], 'no true claim struck'],
  ['an open claim', SOUND.slice(0, 2), [[true]], 'every claim ends'],
  ['a verdict that nobody heard', SOUND.slice(0, 3), [[false]], 'work resumes'],
  [
    'three strikes',
    [created(), ...[1, 2, 3].flatMap((claim) => [claimed(claim), rejected(claim)])],
    [],
    'every claim ends',
  ],
] as [string, Entry[], typeof TOLD, string][])('finds %s', (_, entries, claims, guarantee) => {
  expect(broken(textsOf(entries), claims)).toContain(guarantee);
});

it('finds a gap, an edit and a fork in the chain', () => {
  const texts = textsOf([...SOUND, ['task.started', {}], ['task.started', {}]]);
  const forked = texts.with(5, textsOf([...SOUND, ['task.started', {}]])[5]!);
  for (const changed of [texts.toSpliced(5, 1), texts.with(0, texts[0]!.replace('lead', 'load')), forked])
    expect(broken(changed, TOLD)).toContain('chain sound');
});

it('finds a stream with a hole, a swap or an event too many', () => {
  const log = summaryOf(textsOf(SOUND));
  const [a, b, c, d, e] = log.hashes;
  const faults = (...hashes: (string | undefined)[]) => {
    const heard = new Map(hashes.flatMap((hash, index) => (hash ? [[index + 1, hash] as const] : [])));
    return [...checkStream('A subscriber', heard, log)].length;
  };
  expect([
    faults(a, b, c, d, e),
    faults(a, undefined, c, d, e),
    faults(a, c, b, d, e),
    faults(a, b, c, d, e, e),
  ]).toEqual([0, 1, 2, 1]);
});
