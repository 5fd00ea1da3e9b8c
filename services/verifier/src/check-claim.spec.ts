import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkClaim } from './check-claim';
import { nodeTest, PART, WHOLE } from './testing/projects';
import { dispatchOf } from './testing/dispatch';
import { outcomeOf } from '@countersign/proof/testing/world';
import { useBench } from './testing/bench';
import { step } from './testing/context';

const { check, decides, context } = useBench();

const project = { ...nodeTest, command: 'node --test' };
const { source, tests } = project;
/** Something turns green, and the claim's code is not why. */
const UNSHOWN = 'tests_changed,change_not_demonstrated';
const fix = source('ceil');
const nothing = { 'NOTES.md': 'Rates.' };
const command = (text: string, rest = {}) => ({ type: 'command', command: text, ...rest }) as const;

describe('command steps', () => {
  const before = { 'scripts/check.sh': 'grep -q "$(cat rule.txt)" src/postage.js', 'rule.txt': '999' };
  const steps = [command('sh scripts/check.sh')];
  const build = [command('mkdir out && cp src/postage.js out'), command('grep -q 999 out/postage.js')];
  decides([
    ['a fix', 'verified', { project, before, steps, change: fix }],
    ['an edited script', UNSHOWN, { project, before, steps, change: { 'scripts/check.sh': 'true' } }],
    ['a script that the claim supplies', UNSHOWN, { project, steps, change: { 'scripts/check.sh': 'true' } }],
    [
      'an edit to a protected file',
      'rejected',
      { project, before, steps, repository: { protect: ['*.txt'] }, change: { 'rule.txt': 'grams' } },
    ],
    ['a step that uses what the one before it built', 'verified', { project, steps: build, change: fix }],
    [
      'a chain whose tests exit early',
      'rejected',
      { project, steps: [command('true && node --test | tail')], change: source('floor', project.exit) },
      'stopped early',
    ],
    [
      'a hidden step that uses what such a chain built',
      'verified',
      { project, steps: [command('mkdir out && node --test'), command('test -d out', { hidden: true })], change: fix },
    ],
    [
      "a maker's step that prepares the assigner's",
      'rejected',
      { project, change: nothing, steps: [command('touch done', { by_maker: true }), command('test -f done')] },
    ],
    [
      'a soft step that fails, and one that cannot run',
      'verified',
      {
        project,
        change: fix,
        steps: [command('false', { soft: true }), command('nonesuch', { soft: true }), ...build],
      },
    ],
    ['a missing tool', 'inconclusive', { project, change: fix, steps: [command('nonesuch')] }, 'nonesuch'],
    [
      'a missing tool after a failure',
      'rejected',
      { project, change: fix, steps: [command('false'), command('nonesuch')] },
    ],
    [
      'a debt marker',
      'rejected',
      { project, steps: build, change: source('ceil', `// ${'TO'}DO: abroad`) },
      'debt_marker_found at src/postage.js:2',
    ],
    [
      'an unknown commit',
      'rejected',
      { project, change: fix, dispatch: { commit: 'a'.repeat(40) } },
      'is not a commit',
    ],
  ]);
});

describe('what shows the change', () => {
  const green = { project, before: tests([WHOLE]) };
  const ownTest = { ...green, change: { ...fix, ...tests([WHOLE, PART]) } };
  const outside = (text: string) => ({ project, change: nothing, steps: [command(text, { checkout: false })] });
  const review = { title: 'Postage', acceptance_criteria: ['It rounds up.'], summary: 'Done.' };
  decides([
    ['nothing', 'change_not_demonstrated', { ...green, change: fix }],
    ['a step that never sees the commit', 'change_not_demonstrated', outside('true'), 'No hard step looks at'],
    ['a step that names the commit', 'verified', outside('test -n {{commit}}')],
    ['nothing, before a reviewer', 'verified', { ...green, change: fix, dispatch: { review } }],
    ["the maker's test, at an outward stage", 'self_authored_steps', { ...ownTest, dispatch: { outward: true } }],
    ["the assigner's test, at an outward stage", 'verified', { project, change: fix, dispatch: { outward: true } }],
  ]);
});

describe('a hidden step', () => {
  const files = tests([['quartz parcel', 1001, 200]], 'test/quartz.test.js');
  const hidden = { command: 'test/quartz.test.js', hidden: true, files };
  const outside = ({ steps, ...rest }: Awaited<ReturnType<typeof check>>) => JSON.stringify([rest, steps.slice(1)]);

  it('catches an answer that fits only the visible test, and shows in its own result alone', async () => {
    const change = { 'src/postage.js': 'export const postage = (grams) => (grams === 2500 ? 300 : grams / 10);' };
    const result = await check({ project, change, steps: [hidden, command('ls -R . ~ /tmp')] });
    expect(result.steps).toMatchObject([{ status: 'failed', tests: { failed: 1 } }, { status: 'passed' }]);
    expect(outside(result)).not.toContain('quartz');
  });

  it('does not say why it could not run', async () => {
    const result = await check({ project, change: fix, steps: [command('quartz', { hidden: true })] });
    expect(result).toMatchObject({ outcome: 'inconclusive', steps: [{ notes: [expect.stringContaining('quartz')] }] });
    expect(outside(result)).not.toContain('quartz');
  });

  it('names no test in a disclosure', async () => {
    const before = tests([WHOLE, PART, ['quartz parcel', 1000, 100]]);
    const result = await check({
      project,
      before,
      change: { ...fix, ...tests([WHOLE, PART]) },
      steps: [{ hidden: true }],
    });
    expect(outcomeOf(result)).toBe('tests_changed');
    expect(outside(result)).not.toContain('quartz');
  });
});

describe('a recheck', () => {
  const recheck = { project, dispatch: { recheck: true } };
  decides([
    [
      'the commit as it is, without gates',
      'verified',
      { ...recheck, change: { ...source('floor', `// ${'TO'}DO`), ...tests([WHOLE]) } },
    ],
    ['a failing test', 'rejected', { ...recheck, change: nothing }, '200 !== 300'],
    [
      'a failing test outside must_pass',
      'verified',
      { ...recheck, change: nothing, steps: [{ must_pass: [WHOLE[0]] }] },
    ],
  ]);
});

describe('a claim with no repository', () => {
  const run = (...steps: ReturnType<typeof step>[]) =>
    checkClaim(dispatchOf(steps), context(), new AbortController().signal);

  it('runs every HTTP step, and touches no disk', async () => {
    const server = createServer((request, response) => response.writeHead(request.url === '/up' ? 200 : 503).end());
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const onDisk = () => readdirSync(context().settings.data, { recursive: true });
    await Promise.all([context().chores.finish(), context().baseRuns.flush()]);
    const before = onDisk();
    const result = await run(step(`${url}/down`, { type: 'http' }), step(`${url}/up`, { type: 'http', name: 'up' }));
    expect(result).toMatchObject({ outcome: 'failed', steps: [{ actual: 'status 503' }, { status: 'passed' }] });
    expect(onDisk()).toEqual(before);
  });

  it('reads the results of tests that the step brings', async () => {
    const result = await run(step('test', { type: 'test', files: project.files as Record<string, string> }));
    expect(result.steps[0]?.tests).toMatchObject({
      passed: 1,
      failures: [{ id: 'test/postage.test.js::part of a kilo' }],
    });
  });
});
