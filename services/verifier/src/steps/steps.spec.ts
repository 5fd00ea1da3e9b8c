import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from '@countersign/contracts/limits';
import type { DispatchedStep } from '@countersign/contracts/run';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { Inconclusive, MissingTool } from '@countersign/proof/inconclusive';
import { step, tempFolder, type TestContext, testContext } from '../testing/context';
import { listen } from '../testing/server';
import { borrow } from './lending';

const commit = 'c0ffee'.padEnd(40, '0');
let context: TestContext;
let home: string;

beforeAll(async () => {
  home = await tempFolder();
  await writeInside(home, '.kube/other', { bytes: '' });
  const config = join(home, '.kube/config');
  writeFileSync(config, 'cluster: staging\ntoken: plain-words-here\n', { mode: 0o600 });
  const env = { PASSPHRASE: 'lantern orchard', KUBECONFIG: config };
  context = await testContext({ environment: { HOME: home }, lends: { env, files: [config], network: true } });
});
afterAll(() => context.close().finally(() => removeTree(home)));

const outside = (command: string, fields?: Partial<DispatchedStep>) =>
  context.steps.run(step(command, fields), { commit });
const inCheckout = async (command: string, fields?: Partial<DispatchedStep>) =>
  context.steps.run(step(command, fields), { commit, checkout: await context.checkouts.empty() });

describe('a command step', () => {
  it('shows expected against actual', async () => {
    expect(await outside('echo Pending', { expect: 'contains:Running' })).toMatchObject({
      status: 'failed',
      expected: 'contains:Running',
      actual: 'output "Pending"',
      log: 'Pending\n',
    });
  });

  it('has the commit, its files and pipefail', async () => {
    const fields = { files: { 'a/b.txt': 'at ' }, expect: 'contains:at {{commit}}' };
    expect((await inCheckout('cat a/b.txt; echo {{commit}}', fields)).status).toBe('passed');
    expect((await outside('exit 3 | cat')).actual).toBe('exit code 3');
  });

  it('of several lines fails at the first that fails, unless it says otherwise', async () => {
    expect(await outside('echo one\n(exit 3)\necho two')).toMatchObject({ actual: 'exit code 3', log: 'one\n' });
    expect((await outside('set +e\nfalse\ntrue')).status).toBe('passed');
    expect((await outside('false; test $? = 1\n')).status).toBe('passed');
  });

  it('is tried again until it settles, or until its time is up', async () => {
    const settles = await inCheckout('test -e seen || { touch seen; false; }', { within: 30 });
    expect(settles).toMatchObject({ status: 'passed', notes: ['Tried 2 times.'] });
    expect((await outside('false', { within: 0.1 })).status).toBe('failed');
  });

  it('fails when it hangs, whatever it printed or expected', async () => {
    const result = await outside('echo ok; sleep 600', { timeout: 0.2, expect: 'status_code:137' });
    expect(result).toMatchObject({ status: 'failed', actual: 'still running after 0.2 s' });
  });

  it('keeps the start and the end of a long log, and checks all of it', async () => {
    const { status, log } = await outside('seq 100000', { expect: 'regex:^50000$' });
    expect(status).toBe('passed');
    expect(log).toMatch(/^1\n2\n[^]*\[…\][^]*\n100000\n$/);
    expect(log!.length).toBeLessThanOrEqual(limits.stepLogBytes);
  });

  it.each([
    'absent-tool get pods',
    '! absent-tool TODO 2>/dev/null',
    'sh check.sh',
    'bash check.sh',
    'env absent-tool',
    'timeout 60 absent-tool',
    'echo a | xargs absent-tool',
    `echo 'make: absent-tool: No such file or directory'; echo 'make: *** [Makefile:2: test] Error 127'; exit 2`,
    `echo '/usr/bin/python3: No module named absent_tool'; exit 1`,
  ])('names a program that is missing, whoever looks for it: %s', async (command) => {
    const running = inCheckout(command, { files: { 'check.sh': 'absent-tool --all' } });
    await expect(running).rejects.toThrow(MissingTool);
    await expect(running).rejects.toThrow(/has no absent.tool\./);
  });

  it.each(['./scripts/check.sh', 'bash check.sh', 'sh -c ./check.sh', 'env ./check.sh', 'exit 127'])(
    'fails when the claim should have supplied it: %s',
    async (command) => expect((await inCheckout(command)).actual).toBe('exit code 127'),
  );

  it('fails by its exit code when it only prints that something was not found', async () => {
    expect((await outside('echo "GET: order: not found"; exit 1')).actual).toBe('exit code 1');
  });
});

describe('what a step borrows', () => {
  it.each([
    ["an assigner's command outside the checkout", inCheckout, { checkout: false }, 'network variable file '],
    ['the same, when it declines the network', outside, { network: false }, 'variable file '],
    ["the claimant's code", inCheckout, {}, ''],
    [
      "the claimant's code, when the assigner asks",
      inCheckout,
      { network: true, env: ['PASSPHRASE'] },
      'network variable ',
    ],
    ['a file, with the variable that names it', inCheckout, { env: ['KUBECONFIG'] }, 'file '],
    ["a maker's step, whatever it asks", outside, { by_maker: true, network: true, env: ['PASSPHRASE'] }, ''],
  ])('%s', async (_name, run, fields, expected) => {
    const { port } = await listen((_request, response) => response.end());
    const probes = [
      `(: <>/dev/tcp/127.0.0.1/${port}) 2>&- && printf 'network '`,
      `[ "$PASSPHRASE" ] && printf 'variable '`,
      `grep -qs staging ${home}/.kube/config && printf 'file '`,
      `[ -e ${home}/.kube/other ] && printf 'too much'`,
    ];
    expect((await run(['set +e', ...probes].join('\n'), fields)).log ?? '').toBe(expected);
  });

  it('is inconclusive when the pool does not lend what the assigner asks for', async () => {
    await expect(inCheckout('true', { env: ['HOME'] })).rejects.toThrow(Inconclusive);
    const closed = { pool: 'default', lends: { env: {}, files: [], network: false } };
    expect(() => borrow(step('true', { network: true }), true, closed)).toThrow(/COUNTERSIGN_LEND_NETWORK/);
  });

  it('never shows in the result', async () => {
    const command = 'echo $PASSPHRASE; printf %s "$PASSPHRASE" | base64; cat ~/.kube/config';
    const { log, actual } = await outside(command, { expect: 'contains:absent' });
    expect(log).toBe('[REDACTED]\n[REDACTED]\ncluster: staging\ntoken: [REDACTED]\n');
    expect(actual).not.toMatch(/lantern|plain-words/);
  });
});
