import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makeRepository, type TestRepository } from '@countersign/verifier/testing/repository';
import { Command } from 'commander';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { reportError } from '../errors';
import { addScanCommand } from './scan';

const dir = mkdtempSync(join(tmpdir(), 'countersign scan '));
let repository: TestRepository;
beforeAll(async () => void (repository = await makeRepository(dir, { 'docs/a.md': 'a', 'old.js': '// TODO old\n' })));
afterEach(() => void vi.restoreAllMocks().unstubAllEnvs());
afterAll(() => rmSync(dir, { recursive: true }));

async function scan(...args: string[]) {
  const printed: string[] = [];
  for (const method of ['log', 'error'] as const)
    vi.spyOn(console, method).mockImplementation((text) => printed.push(text));
  const program = new Command().configureOutput({ writeErr: (text) => printed.push(text) });
  addScanCommand(program);
  await program.parseAsync(['scan', '--repo', dir, ...args], { from: 'user' }).catch((error) => {
    process.exitCode = reportError(error, false);
  });
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { status, output: printed.join('\n') };
}

it('prints findings as JSON and exits with 1, whatever the attributes say and from any folder', async () => {
  const head = await repository.commit({ '.gitattributes': '*.js -diff', 'src/a.js': 'run();\n// TODO new\n' });
  const { status, output } = await scan('--repo', join(dir, 'docs'), '--base', 'main', '--head', head, '--json');
  expect(status).toBe(1);
  expect(JSON.parse(output)).toMatchObject({ findings: [{ code: 'debt_marker_found', path: 'src/a.js', line: 2 }] });
});

it('reads the last commit by default, also when that is the first', async () => {
  await repository.commit({ 'a.js': 'run();' });
  expect(await scan()).toMatchObject({ status: 0, output: expect.stringContaining('No findings.') });
  expect(await scan('--head', 'main')).toMatchObject({
    status: 1,
    output: expect.stringContaining('old.js:1  blocks'),
  });
});

it('does not blame the head for what the base did later', async () => {
  const base = await repository.commit({ 'old.js': '' });
  await repository.commit({ 'a.js': 'run();' });
  expect(await scan('--base', base)).toMatchObject({ status: 0 });
});

it('blocks on warnings when strict, and on paths when given a scope', async () => {
  await repository.commit({ 'src/a.ts': 'x as any;' });
  expect(await scan('--allow', 'src')).toMatchObject({
    status: 0,
    output: expect.stringContaining('1 finding, none blocking.'),
  });
  expect(await scan('--strict')).toMatchObject({ status: 1 });
  expect(await scan('--forbid', 'docs', '**/*.ts')).toMatchObject({
    status: 1,
    output: expect.stringContaining('forbidden_path'),
  });
});

it('keeps a file name from steering the terminal', async () => {
  await repository.commit({ '\u001b[2Ja.js': 'debugger;' });
  expect((await scan()).output).toContain(String.raw`\u001b[2Ja.js:1`);
});

it.each([
  [['--base', 'mian'], '--base mian names no commit'],
  [['--head=--output=x'], '--head --output=x names no commit'],
  [['--repo', join(dir, 'absent')], 'is not a folder'],
])('exits with 2 on %j', async (args, reason) => {
  expect(await scan(...args)).toEqual({ status: 2, output: expect.stringContaining(reason) });
});

it("reads another user's repository only when the user's own git does", async () => {
  await repository.commit({ 'a.js': 'debugger;' });
  vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1');
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(dir, '.git/user.config'));
  expect(await scan()).toEqual({ status: 2, output: expect.stringContaining('safe.directory') });
  writeFileSync(join(dir, '.git/user.config'), '[safe]\ndirectory = *\n');
  expect(await scan()).toMatchObject({ status: 1 });
});
