import type { Claim, RecordedResult } from '@countersign/contracts/claim';
import type { Diff, FileDiff } from '@countersign/contracts/diff';
import type { Evidence } from '@countersign/contracts/evidence';
import type { Task } from '@countersign/contracts/task';
import { expect, it } from 'vitest';
import { loadChange } from './view';

const file = (path: string, more: Partial<FileDiff> = {}): FileDiff => ({
  path,
  status: 'modified',
  added: 1,
  removed: 1,
  hunks: [{ old_start: 4, new_start: 4, lines: [' start();', '-pay(a, 1);', '+pay(a, 25);'] }],
  ...more,
});
const evidence = (statements: Evidence['statements']): Evidence => ({
  totals: { witnessed: 0, unnoticed: 1, ran: 0, never_ran: 0, not_examined: 0 },
  ...{ gaps: [], functions: [], statements, criteria: [], duration_ms: 0, suite_ms: 0 },
});

interface Scene {
  task?: Partial<Task>;
  claim?: Partial<Claim>;
  result?: Partial<RecordedResult>;
  diff?: Partial<Diff>;
  /** What the report holds besides, where the task has only a shortened result. */
  whole?: Partial<RecordedResult>;
}

function view({ task, claim, result: own, diff, whole }: Scene) {
  const result = {
    outcome: 'passed',
    base: 'b1',
    steps: [],
    findings: [],
    disclosures: [],
    diff_digest: 'diff',
    ...own,
  };
  const artifacts: Record<string, object> = {
    diff: { files: [file('a.js')], files_left_out: 0, tests: [], tests_left_out: 0, ...diff },
    whole: { ...result, ...whole },
  };
  return loadChange(
    {
      repository: { name: 'shop' },
      acceptance_criteria: ['Pays'],
      verification_steps: [],
      makers: ['builder'],
      ...task,
    } as Task,
    { commit: 'c1', status: 'open', result: { ...result, report_digest: whole && 'whole' }, ...claim } as Claim,
    async (digest) => ({ text: JSON.stringify(artifacts[digest]) }),
  );
}

it('marks a line from the whole report, by its worst statement, with the mutant that survived', async () => {
  const statements: Evidence['statements'] = [
    { path: 'a.js', lines: [5], status: 'unnoticed', mutant: '`25` changed to `26`' },
    { path: 'a.js', lines: [5], status: 'witnessed' },
  ];
  const { files } = await view({ result: { evidence: evidence([]) }, whole: { evidence: evidence(statements) } });
  expect(files[0]!.rows).toMatchObject([
    { kind: 'kept', old: 4, now: 4 },
    { kind: 'removed', old: 5, differs: [7, 8] },
    {
      kind: 'added',
      now: 5,
      differs: [7, 9],
      status: 'unnoticed',
      notes: [{ label: 'surviving mutant', message: 'Every test still passes with `25` changed to `26`.' }],
    },
  ]);
});

it('puts the held file first and then those with findings, and loses no finding', async () => {
  const finding = { code: 'debt_marker_found', rule: '', message: '', remedy: '', blocking: false } as const;
  const { files, elsewhere } = await view({
    diff: { files: [file('a.js'), file('b.js'), file('c.js', { old_path: 'old.js' })] },
    result: {
      findings: [
        { ...finding, path: 'b.js', line: 0 },
        { ...finding, path: 'z.js', line: 5 },
      ],
      disclosures: [
        { code: 'tests_changed', detail: '', paths: ['old.js'] },
        { code: 'criteria_unproven', detail: '', paths: ['a.js', 'b.js', 'c.js'] },
      ],
    },
  });
  expect(files.map(({ path, held_for, notes }) => [path, held_for, notes.length])).toEqual([
    ['c.js', ['tests_changed'], 0],
    ['b.js', [], 1],
    ['a.js', [], 0],
  ]);
  expect(elsewhere).toMatchObject([{ path: 'z.js' }]);
});

it('says what the diff leaves out, and where to get it', async () => {
  const { size, remarks, files } = await view({
    diff: { files: [file('a.js', { lines_left_out: 7 })], files_left_out: 2 },
  });
  expect(size).toBe('3 files, +1 −1');
  expect(remarks).toEqual([
    'There was no room for 2 more files.',
    'Lines are left out of 1 file.',
    'For all of it, run: git diff b1...c1',
  ]);
  expect(files[0]!.rows.at(-1)!.text).toBe('There was no room for 7 more changed lines.');
});

it('says when a changed line or byte is not in view', async () => {
  const recoded = file('b.sh', { added: 0, removed: 0, hunks: [], encoding: 'mark_added' });
  const { remarks, files } = await view({ diff: { files: [file('a.js', { lines_in_part: 2 }), recoded] } });
  expect(remarks).toEqual(['Redacted or cut: 2 changed lines.', 'For all of it, run: git diff b1...c1']);
  expect(files.map((each) => each.remarks)).toEqual([
    ['Redacted or cut: 2 changed lines.'],
    ['It now starts with a byte order mark.', 'No line of text differs.'],
  ]);
});

it('takes neither a maker’s step nor a test that was only named for a witness', async () => {
  const step = { type: 'command' as const, command: 'true' };
  const { criteria } = await view({
    task: {
      acceptance_criteria: ['One', 'Two', 'Three'],
      verification_steps: [
        { ...step, name: 'theirs', author: 'lead', proves: [1] },
        { ...step, name: 'own', author: 'builder', proves: [2] },
      ],
    },
    claim: {
      criteria: [
        { number: 2, tests: ['pays'] },
        { number: 3, unmet: 'No time.' },
      ],
    },
    result: { steps: ['theirs', 'own'].map((name) => ({ name, status: 'passed' })) },
  });
  expect(criteria).toEqual([
    { text: 'One', witnesses: ['step theirs'] },
    { text: 'Two', witnesses: [], remark: expect.stringMatching(/^No witness was seen .*: pays$/) },
    { text: 'Three', witnesses: [], remark: 'The claimant says that it is unmet: No time.' },
  ]);
});

it.each<[string, Scene]>([
  ['has no repository', { task: { repository: undefined }, claim: { result: undefined } }],
  ['appears when the verifier has checked', { claim: { result: undefined } }],
  ['ended before', { claim: { result: undefined, status: 'void' } }],
  ['did not get as far', { result: { outcome: 'failed', diff_digest: undefined } }],
  ['0.1.0 stored none', { result: { changed_files: ['a.js'], diff_digest: undefined } }],
])('says why there is no diff: %s', async (words, scene) => {
  expect(await view(scene)).toMatchObject({ files: [], remarks: [expect.stringContaining(words)] });
});
