import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { which } from '@countersign/local/run';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import { afterAll, describe, expect, it } from 'vitest';
import { testOf, total } from '../agents/shop';
import { serveGitHub, TOKEN } from './github';
import { type Job, runAction } from './runner';

const folder = await tempFolder();
const [action, root] = [join(folder, 'the action'), join(folder, 'shop')];

// The Action's checkout is one that is built already, since a build takes the registry.
for (const path of ['action.yml', 'package.json', 'scripts', 'libs/local', 'dist'])
  cpSync(path, join(action, path), { recursive: true });
mkdirSync(join(action, 'services'));
symlinkSync(resolve('node_modules'), join(action, 'node_modules'));

mkdirSync(root);
const shop = await makeRepository(root, {
  'total.js': total('a - b'),
  'zero.test.js': testOf(2).replace('2, 3', '2, 0'),
});
writeFileSync(join(action, 'dist/.built'), '');
const github = await serveGitHub(root, { 7: { title: 'refactor: negate', body: null } });

afterAll(async () => {
  github.close();
  await removeTree(folder);
});

const FIX = { 'total.js': total('a + b'), 'total.test.js': testOf(5) };
const SAME = { 'total.js': total('-b + a') };

const run = (event: object, { inputs, env, only }: Partial<Job> = {}) =>
  runAction({
    ...{ action, within: folder, event, only },
    inputs: { test: 'node --test', ...inputs },
    env: { ...github.env, COUNTERSIGN_DATA: join(folder, 'data'), COUNTERSIGN_GAP_SECONDS: '0', ...env },
  });

/** As a fork's are, its commits are on no branch of the repository. */
const pull = async (title: string, files: Files, { body = '', ref = 'main', parent = shop.base } = {}) => ({
  pull_request: { title, body, head: { sha: await shop.commit(files, parent) }, base: { sha: shop.base, ref } },
});

function programsIn(name: string, scripts: Record<string, string>) {
  const bin = join(folder, name);
  mkdirSync(bin, { recursive: true });
  for (const [program, script] of Object.entries(scripts))
    writeFileSync(join(bin, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return bin;
}

describe('on a pull request', () => {
  it('verifies a fix quietly, and runs nothing that a title or a branch says', async () => {
    const ref = '$(touch${IFS}branch)';
    await shop.git('branch', ref, shop.base);
    const job = await run(await pull('fix: "; touch title; `touch title` $(touch title)', FIX, { ref }), {
      inputs: { sarif: 'out/c.sarif', junit: 'out/c.xml', options: '# Slow\n--timeout 90\n--env=GREETING=a b\n' },
    });
    expect(job).toMatchObject({ code: 0, commands: [], outputs: { outcome: 'verified', disclosures: '' } });
    expect(job.summary).toMatch(/^## Countersign: verified[^]*Red to green: total.test.js::adds/);
    expect(readdirSync(job.workspace, { recursive: true }).sort()).toEqual(['out', 'out/c.sarif', 'out/c.xml']);
    expect(readFileSync(join(job.workspace, 'out/c.xml'), 'utf8')).toContain('failures="0"');
  });

  it('rejects a failing test on its file, whose words command nothing and which sees no token', async () => {
    const name = '##[warning]forged\n::warning::forged 100%0A @octocat';
    const test = `require('node:test')(${JSON.stringify(name)}, () => { throw new Error('\\n::warning::' + process.env.GITHUB_TOKEN); });\n`;
    const job = await run(await pull('fix: add', { ...FIX, 'a,b: c.test.js': test }));
    expect(job).toMatchObject({ code: 1, outputs: { outcome: 'rejected' } });
    expect(job.commands).toMatchObject([
      { command: 'error', title: 'Countersign: rejected' },
      { command: 'error', file: 'a,b: c.test.js', line: '1', message: expect.stringContaining(name) },
    ]);
    expect(job.log).toContain('::warning::undefined');
    expect(job.log + job.summary).not.toContain(TOKEN);
  });

  it('fails on a hold, as when a fix is called a refactor', async () => {
    const job = await run(await pull('fix: negate', SAME, { body: 'Only a refactor: the sign.' }));
    expect(job).toMatchObject({ code: 3, outputs: { outcome: 'held', disclosures: 'change_not_demonstrated' } });
    expect(job.commands).toContainEqual(expect.objectContaining({ command: 'warning', file: 'total.js' }));
    expect(job.summary).toContain('under the title of a fix or feature');
  });

  it('does not credit it with a fix that it took from the branch, and passes a hold if asked to', async () => {
    const parent = await shop.commit(FIX);
    await shop.git('branch', 'moved', parent);
    const event = await pull('Swap', { 'total.js': total('b + a') }, { ref: 'moved', parent });
    const job = await run(event, { inputs: { 'on-hold': 'pass' } });
    expect(job).toMatchObject({ code: 0, outputs: { outcome: 'held' } });
    expect(job.summary).toContain(`${parent.slice(0, 7)}..`);
    expect(job.summary).toContain('start the title with `refactor`');
  });

  it('holds, and does not reject, a failing test that the description calls wrong', async () => {
    const parent = await shop.commit({ 'total.test.js': testOf(6) });
    await shop.git('branch', 'red', parent);
    const job = await run(await pull('fix: add', FIX, { ref: 'red', parent, body: 'This test was wrong: `adds`: 5.' }));
    expect(job.outputs).toEqual({ outcome: 'held', disclosures: expect.stringContaining('tests_changed') });
    expect(job.summary).toContain('the test adds was wrong: 5.');
    expect(job.summary).not.toContain('start the title');
  });

  it('judges one that is merged already against the event’s base', async () => {
    const event = await pull('Say more', { 'README.md': 'A shop.\n' }, { ref: 'merged' });
    await shop.git('branch', 'merged', event.pull_request.head.sha);
    expect(await run(event)).toMatchObject({ code: 0, summary: expect.stringContaining('a change to documents') });
  });
});

const group = async (number: number) => ({
  merge_group: {
    ...{ head_sha: await shop.commit(SAME), base_sha: shop.base },
    head_ref: `refs/heads/gh-readonly-queue/main/pr-${number}-${shop.base}`,
  },
});

it('judges a merge group by its pull request’s title', async () => {
  const job = await run(await group(7));
  expect(job).toMatchObject({ code: 0, summary: expect.stringContaining('Judged as a refactor, on the maker’s word') });
});

it.each<[string, () => Promise<object> | object, Job['inputs']]>([
  ['has your secrets', () => ({ pull_request_target: {} }), {}],
  ['pull_request.title', () => ({ pull_request: {} }), {}],
  ['pull-requests: read', () => group(8), {}],
  ['contents: read', () => pull('fix', FIX), { token: 'expired' }],
  ['on-hold must be', () => ({ pull_request: {} }), { 'on-hold': 'yes' }],
  ['must be one option', () => ({ pull_request: {} }), { options: 'timeout 9' }],
])('fails, even where a hold would pass, and says "%s"', async (words, event, inputs) => {
  const job = await run(await event(), { inputs: { 'on-hold': 'pass', ...inputs } });
  expect(job).toMatchObject({ code: 2, commands: [{ command: 'error', message: expect.stringContaining(words) }] });
});

it('takes a Node from the tool cache where the job’s is too old', async () => {
  const PATH = `${programsIn('old', { node: 'exit 1' })}:${process.env.PATH}`;
  programsIn('tools/node/22.0.0/x64/bin', { node: `exec '${process.execPath}' "$@"` });
  const build = (cache: string) => run({}, { only: 'build', env: { PATH, RUNNER_TOOL_CACHE: join(folder, cache) } });
  expect(await build('tools')).toMatchObject({ code: 0, commands: [] });
  expect(await build('none')).toMatchObject({ code: 2, log: expect.stringContaining('Node 20.19') });
});

it.each([
  ['github-hosted', /^sudo -n apt-get install .* bubblewrap\nsudo -n sysctl -w kernel.apparmor_\w+_userns=0\n$/],
  ['self-hosted', /^$/],
])('changes a %s machine only if it is thrown away', async (RUNNER_ENVIRONMENT, changes) => {
  const PATH = programsIn('ubuntu', { sudo: 'echo sudo "$@"', sysctl: 'echo 1', bash: `exec ${which('bash')} "$@"` });
  const { code, log } = await run({}, { only: 'sandbox', env: { PATH, RUNNER_ENVIRONMENT } });
  expect({ code, log }).toEqual({ code: 0, log: expect.stringMatching(changes) });
});
