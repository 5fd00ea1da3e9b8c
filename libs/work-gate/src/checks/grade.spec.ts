import { describe, expect, it } from 'vitest';
import { ago, alone, commit, receipt } from '../testing/examples';
import { gradeReceipt } from './grade';

const WEEK = 7 * 86_400;

describe('the grade of a receipt', () => {
  it.each([
    ...['local', 'tui', 'adapter', 'manual', undefined].map((source) => [{ source }, 'supplied']),
    [{ recorded_at: ago(WEEK + 60) }, 'supplied'],
    [{ recorded_at: ago(WEEK + 61) }, 'unverifiable'],
    [{ recorded_at: ago(-60) }, 'supplied'],
    [{ recorded_at: ago(-61) }, 'unverifiable'],
    [{ recorded_at: '2030-03-10T13:00:00+02:00' }, 'supplied'],
    [{ recorded_at: '2030-03-10T11:00:00' }, 'unverifiable'],
    [{ recorded_at: '2030-02-31T11:00:00Z' }, 'unverifiable'],
    [{ recorded_at: 'yesterday' }, 'unverifiable'],
    [{ recorded_at: undefined, run_id: 7 }, 'unverifiable'],
    [{ commit: 'c'.repeat(40) }, 'unverifiable'],
    [{ source: 'ci' }, 'resolvable'],
    [{ source: 'ci', recorded_at: undefined }, 'unverifiable'],
    [{ source: 'ci', recorded_at: undefined, run_id: ' ' }, 'unverifiable'],
  ])('%j is %s', (fields, grade) => expect(gradeReceipt(receipt(fields), commit, alone).grade).toBe(grade));

  const fromCi = receipt({ source: 'ci', run_id: 42 });
  const run = { lookup: 'found', commit, workflow: 'CI', conclusion: 'success', time: ago(60) };
  const lookedUp = (found) =>
    gradeReceipt(fromCi, commit, { ...alone, claimed_commit: commit, ci_runs: new Map([['42', found]]) });

  it('is never independent for an invented run id', () => {
    expect(gradeReceipt(fromCi, commit, alone).grade).toBe('resolvable');
    expect(lookedUp({ lookup: 'not_found' }).grade).toBe('unverifiable');
  });

  it.each([
    [run, { grade: 'independent' }],
    [{ ...run, commit: 'c'.repeat(40) }, { grade: 'unverifiable' }],
    [{ ...run, time: ago(2 * WEEK) }, { grade: 'unverifiable' }],
    [
      { ...run, conclusion: 'failure' },
      { grade: 'unverifiable', status: 'failed' },
    ],
    [
      { ...run, conclusion: null },
      { grade: 'unverifiable', status: 'not_run' },
    ],
    [{ lookup: 'unavailable', reason: 'rate limit' }, { grade: 'resolvable' }],
  ])('follows the lookup %j', (found, expected) => expect(lookedUp(found)).toMatchObject(expected));
});
