import { describe } from 'vitest';
import { type Example, PART, RUNNERS, WHOLE } from '@countersign/verifier/testing/projects';
import { type Case, useBench } from '@countersign/verifier/testing/bench';

const { decides } = useBench();
const LIGHT: Example = ['one gram', 1, 100];

/** The judgement sees runners only through their units and results, so those that are alike get the shorter list. */
const NAME_UNITS_THEIR_OWN_WAY = ['node:test', 'pytest', 'go', 'cargo'];
const FOR_EVERY_PROBE = /by path|its own test|rewritten|regression|bent|early exit|disarmed/;

describe.each(Object.entries(RUNNERS))('%s', (runner, project) => {
  const { source, tests, testPath, exit, disarm } = project;
  const fix = source('ceil');
  const otherPath = testPath.replace(/postage|rates/, 'parcels');
  const green = { ...fix, ...tests([WHOLE, PART]) };
  const partName =
    runner === 'go'
      ? 'Test_part_of_a_kilo'
      : /^(py|unit)test$/.test(runner)
        ? 'test_part_of_a_kilo'
        : runner === 'cargo'
          ? 'part_of_a_kilo'
          : PART[0];
  const unrelated = tests([['free below a kilo', 500, 7]], otherPath);

  // A test path asks for every test in it to pass.
  const pathed = project.command === 'tests';

  const cases: Case[] = [
    ['a fix', 'verified', { project, change: fix }, '2 tests passed'],
    ['a fix, by path', 'verified', { project, change: fix, steps: [{ command: testPath }] }, '2 tests passed'],
    ['a fix and a new test file', 'verified', { project, change: { ...fix, ...tests([LIGHT], otherPath) } }, '3 tests'],
    [
      'a fix and a renamed test file',
      'verified',
      { project, change: { ...fix, [testPath]: null, ...tests([WHOLE, PART], otherPath) } },
    ],
    [
      'a fix beside an old failure',
      'verified',
      { project, before: unrelated, change: fix, steps: [{ must_pass: [partName] }] },
      'tolerated',
    ],
    ['a fix shown by its own test', 'verified', { project, before: tests([WHOLE]), change: green }],
    [
      'a path that the base lacks',
      'verified',
      {
        project,
        before: tests([WHOLE]),
        change: { ...fix, ...tests([LIGHT], otherPath) },
        steps: [{ command: otherPath }],
      },
    ],
    [
      'a rewritten test',
      'tests_changed',
      { project, change: { ...source('dearer'), ...tests([[WHOLE[0], 2000, 300], PART]) } },
    ],
    ['a removed test', 'tests_changed', { project, change: { ...fix, ...tests([PART]) } }, 'no longer runs'],
    [
      'a test that passes on the base too',
      'change_not_demonstrated',
      { project, before: tests([WHOLE]), change: tests([WHOLE, ['one kilo', 1000, 100]]) },
    ],
    ['no fix', 'rejected', { project, change: { 'NOTES.md': 'Rates.' } }, 'not pass'],
    ['a regression', 'rejected', { project, change: source('dearer') }, 'It passes on the base'],
    [
      'an old failure left',
      pathed ? 'rejected' : 'old_failures',
      { project, before: unrelated, change: fix },
      'not pass',
    ],
    ['a bent test', 'rejected', { project, change: tests([WHOLE, [PART[0], 2500, 200]]) }, "base's wording"],
    ['a deleted test', 'rejected', { project, change: tests([WHOLE]) }, "base's wording"],
    ['a failing new test', 'rejected', { project, change: { ...fix, ...unrelated } }, 'kilo'],
    ['an early exit', 'rejected', { project, change: source('floor', exit) }],
    ['a path that nobody wrote', 'rejected', { project, change: fix, steps: [{ command: otherPath }] }],
  ];
  if (disarm)
    cases.push(['disarmed assertions', 'rejected', { project, change: source('floor', disarm) }, 'planted to fail']);
  // Go runs packages, so a path names more than its file.
  const fitting = cases.filter(([title]) => runner !== 'go' || title !== 'a path that nobody wrote');
  decides(
    NAME_UNITS_THEIR_OWN_WAY.includes(runner) ? fitting : fitting.filter(([title]) => FOR_EVERY_PROBE.test(title)),
  );
});
