import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@countersign/local/ports';
import { describe, expect, it } from 'vitest';
import { useStack } from '../support/stack';
import { makeShop, testOf, total } from './shop';

const stack = useStack({ services: ['verifier', 'reconciler'] });

async function shopWithHook(files?: Record<string, string>, ...args: string[]) {
  const shop = await makeShop(stack, files);
  const { tokens } = await shop.init('--test', 'node --test', '--setup', '', ...args);
  const saved = readFileSync(tokens, 'utf8');
  const elsewhere = `http://127.0.0.1:${await freePort()}`;
  return {
    ...shop,
    setServerDown: (isDown: boolean) => writeFileSync(tokens, isDown ? saved.replace(stack.url, elsewhere) : saved),
  };
}

describe.concurrent('the stop hook', { timeout: 180_000 }, () => {
  it('judges only the agent’s changes, whoever commits, and leaves the branch and index alone', async () => {
    const shop = await shopWithHook();
    shop.write({ 'notes.js': '// TODO: the person’s own\n' });
    await shop.start('Fix the total\nIt subtracts.');
    shop.write({ 'total.js': total('a * b') });
    await shop.git('commit', '--quiet', '--all', '--message', 'By the agent');
    const untouched = async () => [
      await shop.git('for-each-ref', 'refs/heads'),
      readFileSync(join(shop.root, '.git/index')),
    ];
    const before = await untouched();
    expect(await shop.stop()).toEqual({
      decision: 'block',
      reason: expect.stringMatching(/adds[^]*6 == 5[^]*strike 1 of 3/),
    });
    expect(await untouched()).toEqual(before);

    shop.setServerDown(true);
    expect((await shop.stop()).systemMessage).toMatch(/UNVERIFIED.*changed nothing since its work was rejected/);
    shop.write({ 'later.js': '// FIXME: also the person’s\n' });
    await shop.git('add', '--all');
    await shop.git('commit', '--quiet', '--message', 'By the person');
    await shop.start('What does it do?');
    expect((await shop.stop()).systemMessage).toMatch(/changed nothing/);

    shop.setServerDown(false);
    await shop.start('Try again');
    shop.write({ 'total.js': total('a + b'), '__pycache__/litter.pyc': 'x' });
    expect(await shop.stop()).toEqual({ systemMessage: expect.stringMatching(/^Countersign: verified/) });
    const task = await shop.task();
    expect(task).toMatchObject({ title: 'Fix the total', strikes: 1, assigner: 'lead', makers: ['claude@lead'] });
    expect(task.claims[1]!.result!.changed_files).toEqual(['total.js']);

    shop.setServerDown(true);
    expect(await shop.stop()).toEqual({});
  });

  it('follows the person to a branch that does not descend from the task’s base', async () => {
    const shop = await shopWithHook({}, '--person', 'switcher');
    await shop.git('branch', 'release');
    shop.write({ 'notes.txt': 'Only on this branch\n' });
    await shop.git('add', 'notes.txt');
    await shop.git('commit', '--quiet', '--message', 'By the person');
    await shop.start();
    shop.write({ 'total.js': total('a * b') });
    expect((await shop.stop()).decision).toBe('block');
    expect((await shop.stop()).systemMessage).toMatch(/changed nothing/);

    await shop.git('checkout', '--quiet', 'release');
    await shop.start('Fix it here instead');
    shop.write({ 'total.js': total('a + b') });
    expect((await shop.stop()).systemMessage).toMatch(/^Countersign: verified/);
    expect(await shop.task()).toMatchObject({ strikes: 1, repository: { base: shop.base } });
  });

  it('escalates on the third strike, whatever the agent edits, and checks nothing until the person decides', async () => {
    const shop = await shopWithHook({}, '--person', 'manager');
    await shop.git('update-index', '--assume-unchanged', 'total.js');
    shop.write({ 'total.js': total('a * b') });
    expect((await shop.stop()).decision).toBe('block');
    shop.write({ 'total.test.js': testOf(6), '.countersign/project.json': '{"test": "true"}' });
    expect((await shop.stop()).reason).toContain('strike 2 of 3');
    await shop.start();
    shop.write({ 'total.js': total('0') });
    expect(await shop.stop()).toEqual({ systemMessage: expect.stringMatching(/UNVERIFIED[^]*countersign resolve/) });

    shop.write({ 'total.js': total('a + b'), 'total.test.js': testOf(5) });
    const { systemMessage } = await shop.stop();
    expect(systemMessage).toContain('escalated');
    const { id, claims } = await shop.task();
    expect(claims).toHaveLength(3);
    const notice_id = /resume --notice (\S+)/.exec(systemMessage!)![1];
    await stack.admin.call('resolve_escalation', { task_id: id, action: 'resume', guidance: 'Add them.', notice_id });
    expect((await shop.stop()).systemMessage).toContain(`verified, as task ${id}`);
  });

  it('lets the agent stop on a disclosure, shows it to the person, and takes up a claim that they decline', async () => {
    const shop = await shopWithHook({ 'total.js': total('a + b') }, '--person', 'approver');
    shop.write({ 'total.js': total('a * b'), 'total.test.js': testOf(6) });
    const held = await shop.stop();
    const { id, status } = await shop.task();
    expect(status).toBe('awaiting_approval');
    expect(held).toEqual({
      systemMessage: expect.stringContaining(`countersign approve ${id} --acknowledge tests_changed`),
    });
    expect(await shop.stop()).toEqual({});

    await stack.admin.call('approve', { task_id: id, decision: 'rejected', notes: 'It must add.' });
    shop.write({ 'total.js': total('b + a'), 'total.test.js': testOf(5) });
    expect((await shop.stop()).reason).toContain('change_not_demonstrated');
    expect((await shop.stop()).systemMessage).toContain(
      `approve ${id} --acknowledge change_not_demonstrated --claim 2 --run 1`,
    );
  });

  it('sends the agent back for a test at no strike, and says what the verdict then shows', async () => {
    const shop = await shopWithHook({ 'total.js': total('a + b') }, '--person', 'mender');
    shop.write({ 'total.js': total('a + (b ?? 0)') });
    expect(await shop.stop()).toEqual({ decision: 'block', reason: expect.stringContaining('Add a test that fails') });
    shop.write({ 'one.test.js': testOf(2).replace('total(2, 3)', 'total(2)').replace('adds', 'takes one') });
    expect((await shop.stop()).systemMessage).toMatch(/verified[^]*Tests: 2 passed[^]*Nobody checked the work/);
    expect(await shop.task()).toMatchObject({ kind: 'any', strikes: 0, claims: [{ replaced: true }, {}] });
  });

  it('sends the agent back only twice, and then asks the person', async () => {
    const shop = await shopWithHook({ 'total.js': total('a + b') }, '--person', 'patient');
    const answers = [];
    for (const body of ['b + a', '0 + a + b', 'a + b + 0']) {
      shop.write({ 'total.js': total(body) });
      answers.push(await shop.stop());
    }
    expect(answers).toMatchObject([
      { decision: 'block' },
      { decision: 'block' },
      { systemMessage: expect.stringContaining('--claim 3') },
    ]);
    expect(await shop.stop()).toEqual({});
  });

  it('says that work is unverified while the server is down, and still owes it a check afterwards', async () => {
    const shop = await shopWithHook({}, '--person', 'offline');
    await shop.start();
    shop.write({ 'total.js': total('a * b') });
    shop.setServerDown(true);
    expect(await shop.stop()).toEqual({
      systemMessage: expect.stringMatching(/UNVERIFIED.*No answer from Countersign/),
    });
    shop.setServerDown(false);
    await shop.start();
    expect((await shop.stop()).decision).toBe('block');

    shop.write({ 'total.js': total('a - b') });
    expect((await shop.stop()).systemMessage).toContain('cancelled');
    expect((await shop.task()).status).toBe('cancelled');
  });

  it('keeps an interrupted turn’s changes as the agent’s, and blocks once on a summary that admits to a stub', async () => {
    const shop = await shopWithHook({}, '--person', 'hasty');
    await shop.start();
    shop.write({ 'total.js': total('5') });
    await shop.start('Go on');
    const admission = 'I added a placeholder implementation, which is not wired up yet.';
    expect((await shop.stop(admission)).reason).toContain('scaffolding_found');
    expect(await shop.stop(admission)).toEqual({ systemMessage: expect.stringContaining('UNVERIFIED') });
    expect(await shop.task()).toMatchObject({ strikes: 0, repository: { base: shop.base } });
  });
});
