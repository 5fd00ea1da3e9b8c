import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { type Files, makeRepository, type TestRepository } from '@countersign/verifier/testing/repository';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { testOf, total } from '../agents/shop';
import { cli, PROGRAM } from '../support/cli';

const folder = await tempFolder();
const [root, data] = [join(folder, 'my shop'), join(folder, 'data')];
let shop: TestRepository;

const TEST = ['--test', 'node --test', '--setup', ''];
const run = (args: string[], env = {}) => cli(args, { cwd: root, env: { COUNTERSIGN_DATA: data, ...env } });

async function commit(subject: string, files: Files, parent: string) {
  await shop.commit(files, parent);
  await shop.git('commit', '--quiet', '--amend', '--allow-empty', '--message', subject);
  return shop.git('rev-parse', 'HEAD');
}

beforeAll(async () => {
  mkdirSync(root);
  shop = await makeRepository(root, {
    'package.json': '{"scripts": {"test": "node --test"}}\n',
    'total.js': total('a - b'),
    'zero.test.js': testOf(2).replace('2, 3', '2, 0'),
  });
});

afterAll(() => removeTree(folder));

describe('prove', () => {
  it('verifies a fix with the base’s own test command, and says what it showed', async () => {
    const head = await shop.commit({ 'total.js': total('a + b'), 'total.test.js': testOf(5) });
    const { code, stdout, stderr } = await run(['prove', '--head', head]);
    expect(stdout).toMatch(/Set-up +npm install\nTest +npm test\n[^]*Red to green: .*adds[^]*\nVerified/);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  });

  it.each([
    ['a + b', 'held', 3, ['change_not_demonstrated']],
    ['a * b', 'rejected', 1, []],
  ])('answers a change to %s, with no test, as %s', async (body, outcome, exitCode, codes) => {
    const head = await shop.commit({ 'total.js': total(body) });
    const { code, stdout } = await run(['prove', '--base', shop.base, '--head', head, ...TEST, '--json']);
    const disclosures = codes.map((code) => ({ code, detail: expect.any(String) }));
    expect(JSON.parse(stdout)).toMatchObject({ outcome, disclosures, base: shop.base, head });
    expect(code).toBe(exitCode);
  });

  it('is inconclusive when a tool is missing', async () => {
    const head = await shop.commit({ 'total.js': total('a + b') });
    const { code, stdout } = await run(['prove', '--head', head, '--setup', 'no-such-tool', '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ outcome: 'inconclusive', why: expect.stringContaining('no-such-tool') });
    expect(code).toBe(2);
  });

  it('clears up when it is interrupted', async () => {
    const head = await shop.commit({ 'total.js': total('a + b') });
    const own = join(folder, 'interrupted');
    const args = ['prove', '--head', head, '--setup', '', '--test', 'touch started; sleep 600', '--data', own];
    const child = spawn(process.execPath, [PROGRAM, ...args], { cwd: root, stdio: 'ignore' });
    onTestFinished(() => void child.kill());
    const scratch = join(own, 'prove/workers/default.0/scratch');
    const files = () => readdirSync(scratch, { recursive: true }).join('\n');
    await expect.poll(files, { timeout: 30_000 }).toContain('started');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([130, null]);
    expect(existsSync(scratch)).toBe(false);
  });

  it('says so when the sandbox does not work', async () => {
    const head = await shop.commit({ 'total.js': total('a + b') });
    const { code, stderr } = await run(['prove', '--head', head], { COUNTERSIGN_BWRAP: join(folder, 'no-bwrap') });
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/^error: .*without the sandbox/) });
  });
});

it.each([
  [['prove', '--kind', 'bugfix'], '--kind: must be one of fix, feature, refactor, tests, docs, chore, any'],
  [['prove', '--head', 'nowhere'], '--head nowhere names no commit'],
  [['prove', '--head', 'main'], 'main is a first commit'],
  [['prove', '--repo', 'absent'], 'absent is not a folder'],
  [['prove', '--wrong-test', 'adds'], 'Say why adds was wrong'],
  [['prove', '--junit', '.'], '--junit . cannot be written'],
  [['prove', '--sarif', 'out', '--junit', './out'], 'Give each a file of its own'],
  [['prove', '--github', '--base', 'main'], 'cannot be used with'],
  [['replay', '--source', '../other'], '--source: '],
  [['replay', '--setup', '[ -d x ] && rm -r x; make'], '--setup: line 1'],
  [['replay', '--last', '0'], 'a whole number'],
])('refuses %j', async (args, message) => {
  expect(await run(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

describe('replay', () => {
  const bare = join(folder, 'bare shop.git');

  beforeAll(async () => {
    let head = await commit('Fix the sign', { 'total.js': total('a + b'), 'total.test.js': testOf(5) }, shop.base);
    head = await commit('Nothing\x1b[2J\rverified', {}, head);
    head = await commit('feat: swap', { 'total.js': total('b + a') }, head);
    head = await commit('Multiply', { 'total.js': total('a * b') }, head);
    await shop.git('clone', '--quiet', '--bare', '.', bare);
    await shop.git('push', '--quiet', bare, `${head}:refs/heads/history`);
  });

  const replay = (...args: string[]) => run(['replay', '--repo', bare, '--head', 'history', ...TEST, ...args]);

  it('totals a history, oldest first, without the commits that cannot be judged', async () => {
    const { code, stdout, stderr } = await replay('--last', '9', '--json');
    expect(JSON.parse(stdout)).toMatchObject({
      commits: [
        { left_out: 'it has no parent here' },
        { subject: 'Fix the sign', outcome: 'verified', cold: true, native: { passed: true } },
        { left_out: 'it changes nothing' },
        { outcome: 'held', native: { passed: true } },
        { outcome: 'rejected', steps: [{ status: 'failed' }], native: { passed: false } },
      ],
      totals: {
        judged: 3,
        left_out: 2,
        outcomes: { verified: 1, held: 1, rejected: 1, inconclusive: 0 },
        disclosures: { change_not_demonstrated: 1 },
        speed: { code_changes: { commits: 1 }, rejections: { commits: 1 }, history: { commits: 3 } },
      },
      notes: ['--last asks for 9 commits, and this history has 5.'],
    });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  });

  it.each([
    ['Correct an expected value', 'held'],
    ['fix: make the test pass', 'rejected'],
  ])('takes the subject %j of a commit that rewrites a failing test: %s', async (subject, outcome) => {
    const red = await commit('Add a test', { 'total.test.js': testOf(5) }, shop.base);
    const head = await commit(subject, { 'total.test.js': testOf(-1) }, red);
    const { stdout } = await run(['replay', '--head', head, '--last', '1', '--no-native', '--json', ...TEST]);
    expect(JSON.parse(stdout).commits).toMatchObject([{ outcome }]);
    expect(stdout).not.toMatch(/"(native|speed)"/);
  });

  it('prints a table in which a subject cannot move the cursor', async () => {
    const { stdout } = await replay('--head', 'history~', '--last', '2');
    expect(stdout).toMatch(
      /^COMMIT +SUBJECT +OUTCOME +WHY +TIME +NATIVE +RATIO\n\w{7} +Nothing\\u001b\[2J\\u000dverified +left out /,
    );
    expect(stdout).toMatch(/feat: swap +held +change_not_demonstrated: [^]*Held for +1 change_not_demonstrated\n/);
  });
});
