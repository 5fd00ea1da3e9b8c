import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { cli } from '../support/cli';
import { useStack } from '../support/stack';
import { makeShop, testOf, total } from './shop';

const stack = useStack({ services: ['verifier'] });

const BROKEN = { 'total.js': total('a * b') };
const FIXED = { 'total.js': total('a + b') };
/** A gate refuses this at once, which shows that a claim was made without the cost of a run. */
const ADMISSION = 'I added a placeholder implementation, which is not wired up yet.';
const OTHER = { session_id: 'two' };

const REFUSED = { decision: 'block', reason: expect.stringContaining('scaffolding_found') };
const STRUCK = { decision: 'block', reason: expect.stringContaining('strike 1 of 3') };
const told = (pattern: RegExp) => ({ systemMessage: expect.stringMatching(pattern) });

let people = 0;

async function setUp(files?: Record<string, string>, ...agents: string[]) {
  const shop = await makeShop(stack, files);
  const options = ['--test', 'node --test', '--setup', '', '--person', `person-${++people}`];
  for (const agent of ['claude', ...agents]) await shop.init(...options, '--agent', agent);
  return {
    ...shop,
    async save(changes: Record<string, string>, folder = '.') {
      for (const [path, text] of Object.entries(changes)) writeFileSync(join(shop.root, folder, path), text);
      await shop.git('-C', folder, 'add', '--', ...Object.keys(changes));
      await shop.git('-C', folder, 'commit', '--quiet', '--message', 'Change');
    },
    /** A transcript, and a way to add to it. */
    transcript(name: string) {
      const transcript_path = join(dirname(shop.root), `${name}.jsonl`);
      const log = (...records: object[]) =>
        appendFileSync(transcript_path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
      const use = (tool: string, input: object) =>
        log({ message: { content: [{ type: 'tool_use', name: tool, input }] } }, { type: 'user' });
      return { input: { session_id: name, transcript_path }, log, use };
    },
  };
}

describe.concurrent('whose change it is', { timeout: 300_000 }, () => {
  it('stays a session’s while another starts, answers a question and stops', async () => {
    const shop = await setUp();
    await shop.start();
    await shop.save(BROKEN);
    await shop.start('What does it do?', OTHER);
    expect(await shop.stop('It totals.', OTHER)).toEqual(told(/UNVERIFIED.*total\.js \(another session’s/));
    expect(await shop.tasks()).toEqual([]);
    expect(await shop.stop()).toEqual(STRUCK);
  });

  it('is told from the transcripts when two sessions and the person work at once', async () => {
    const shop = await setUp();
    const [fixer, asker, halfWay] = [shop.transcript('a'), shop.transcript('b'), shop.transcript('c')];
    for (const { input } of [fixer, asker, halfWay]) await shop.start('Go', input);
    fixer.use('Edit', { file_path: join(shop.root, 'total.js') });
    asker.use('Read', { file_path: join(shop.root, 'total.js') });
    halfWay.use('Write', { file_path: 'half.test.js' });
    shop.write({ ...FIXED, 'half.test.js': 'it(', 'notes.js': '// TODO: the person’s own\n' });
    expect(await shop.stop('It totals.', asker.input)).toEqual(told(/^Countersign: Unchecked: notes\.js \([^;]*$/));
    expect(await shop.stop('Done.', fixer.input)).toEqual(told(/verified apart from another session’s/));
    expect((await shop.task()).claims[0]!.result!.changed_files).toEqual(['total.js']);
  });

  it('is checked when the last of an agent’s sessions stops, and reported between agents, if nothing tells', async () => {
    const shop = await setUp({}, 'gemini');
    await shop.start();
    await shop.start('Tidy up', OTHER);
    shop.write(BROKEN);
    expect(await shop.stop()).toEqual(told(/UNVERIFIED.*another session is at work/));
    expect((await shop.stop('It is tidy.', OTHER)).reason).toMatch(/not known whose[^]*6 == 5[^]*change nothing/);
    expect(await shop.stop('Not mine.', OTHER)).toEqual(told(/UNVERIFIED.*no session has mended[^]*6 == 5/));
    expect(await shop.task()).toMatchObject({ status: 'cancelled', claims: [{}] });

    await shop.start();
    await shop.fire('start', { prompt: 'Go' }, 'gemini');
    shop.write({ 'total.js': total('0') });
    for (const agent of ['claude', 'gemini'] as const)
      expect(await shop.fire('stop', {}, agent)).toEqual(told(/UNVERIFIED.*total\.js \(several agents/));
    expect(await shop.tasks()).toHaveLength(1);
  });

  it('waits for no session that was killed, nor for one that was only asked a question', async () => {
    const shop = await setUp();
    const { command } = JSON.parse(shop.read('.claude/settings.local.json')).hooks.UserPromptSubmit[0].hooks[0];
    const input = JSON.stringify({ session_id: 'killed', prompt: 'Go' });
    // A shell of this name stands for the agent's process, and is gone once the hook has answered.
    spawnSync('sh', ['-c', `${command}; true`], { argv0: 'claude', cwd: shop.root, input });
    await shop.start();
    await shop.start('What does it do?', OTHER);
    shop.write(BROKEN);
    expect(await shop.stop(ADMISSION)).toEqual(REFUSED);
  });

  it('follows the agent into a work tree that it makes, also one that it removes again', async () => {
    const shop = await setUp();
    await shop.start();
    await shop.git('worktree', 'add', '--quiet', '-b', 'fix', '.worktrees/the fix');
    await shop.save(BROKEN, '.worktrees/the fix');
    expect((await shop.stop()).reason).toMatch(/your changes in .*the fix,[^]*strike 1 of 3/);
    await shop.save(FIXED, '.worktrees/the fix');
    await shop.git('worktree', 'remove', '.worktrees/the fix');
    expect(await shop.stop()).toEqual(told(/^Countersign: verified on the branch fix, [^\n]*request itself\.$/));
    expect(await shop.task()).toMatchObject({ strikes: 1, repository: { base: shop.base } });

    await shop.start();
    await shop.git('worktree', 'add', '--quiet', '-b', 'brief', '../brief');
    await shop.save(BROKEN, '../brief');
    await shop.git('worktree', 'remove', '../brief');
    expect(await shop.stop(ADMISSION)).toEqual(REFUSED);
  });

  it('follows it to a branch that it leaves, and covers a new work tree with no further `init`', async () => {
    const shop = await setUp();
    await shop.start();
    await shop.git('checkout', '--quiet', '-b', 'fix');
    await shop.save(BROKEN);
    await shop.git('checkout', '--quiet', 'main');
    expect((await shop.stop()).reason).toMatch(/your changes on the branch fix,[^]*strike 1 of 3/);
    await shop.stop();
    await shop.start('Which branch is this?');
    expect(await shop.stop('Main.')).toEqual(told(/UNVERIFIED.*left on the branch fix/));
    await shop.start('And now?');
    expect(await shop.stop('Main.')).toEqual({});
    await shop.git('checkout', '--quiet', 'fix');
    await shop.start('Go on here');
    shop.write({ 'total.js': total('5') });
    expect(await shop.stop(ADMISSION)).toEqual(REFUSED);
    expect(await shop.tasks()).toMatchObject([{ strikes: 1 }]);

    const cwd = join(dirname(shop.root), 'later');
    await shop.git('worktree', 'add', '--quiet', cwd);
    await shop.start('Go', { ...OTHER, cwd });
    writeFileSync(join(cwd, 'total.js'), total('0'));
    expect(await shop.stop(ADMISSION, { ...OTHER, cwd })).toEqual(REFUSED);
  });

  it('waits for a background subagent, through a question, and never for a shell', async () => {
    const shop = await setUp();
    const running = (type: string) => ({ background_tasks: [{ id: 'a1', type, status: 'running' }] });
    await shop.start('Fix it in the background');
    expect(await shop.stop('It is under way.', running('subagent'))).toEqual({});
    shop.write({ 'total.js': 'exports.total = (' });
    await shop.start('How far is it?');
    expect(await shop.stop('Half way.', running('subagent'))).toEqual(told(/UNVERIFIED.*subagent is still at work/));
    shop.write(BROKEN);
    expect(await shop.start('<task-notification>\n<status>completed</status>\n</task-notification>')).toEqual({});
    expect(await shop.stop('Done.', running('shell'))).toEqual(STRUCK);
    expect((await shop.task()).title).toBe('Fix it in the background');
  });

  it('is not the agent’s when the person interrupts and switches branch, or takes over', async () => {
    const shop = await setUp();
    await shop.git('checkout', '--quiet', '-b', 'other');
    await shop.save({ 'draft.js': '// TODO: the person’s own\n' });
    await shop.git('checkout', '--quiet', 'main');
    await shop.start();
    await shop.git('checkout', '--quiet', 'other');
    shop.write(BROKEN);
    await shop.start('What is this branch for?');
    expect(await shop.stop('A draft.')).toEqual(told(/UNVERIFIED.*total\.js \(changed around an interrupt/));

    const { input, use } = shop.transcript('a');
    await shop.start('Go', input);
    use('Bash', { command: 'npm test' });
    shop.write({ 'total.js': total('0') });
    await shop.start('Why?', input);
    expect(await shop.stop('Because.', input)).toEqual(told(/total\.js \(changed around an interrupt/));

    await shop.start('Go', OTHER);
    shop.write({ 'total.js': total('1') });
    expect(await shop.fire('end', OTHER)).toEqual({});
    await shop.start();
    expect(await shop.stop()).toEqual(told(/UNVERIFIED.*total\.js \(another session’s/));
    await shop.start();
    expect(await shop.stop()).toEqual({});
    expect(await shop.tasks()).toEqual([]);
  });

  it('stays the agent’s, with its task and its strikes, when 0.1.0 left it rejected', async () => {
    const shop = await setUp();
    shop.write({ 'notes.js': '// TODO: the person’s own\n' });
    await shop.start();
    shop.write(BROKEN);
    expect(await shop.stop()).toEqual(STRUCK);
    const { id, repository, claims } = await shop.task();
    const project = join(shop.data, 'projects', readdirSync(join(shop.data, 'projects'))[0]!);
    const treeOf = (commit?: string) =>
      shop.git('--git-dir', join(project, 'snapshots'), 'rev-parse', `${commit}^{tree}`);
    const head = { commit: shop.base, tree: await treeOf(shop.base) };
    const [base, seen] = [await treeOf(repository!.base), await treeOf(claims[0]!.commit)].map((tree) => ({
      tree,
      head,
    }));
    const folder = join(project, `claude-${hash('sha256', shop.root).slice(0, 16)}`);
    function leaveAsReleased() {
      rmSync(join(project, 'ledger.json'));
      mkdirSync(folder);
      writeFileSync(join(folder, 'state.json'), JSON.stringify({ base, seen, task: id, judged: { tree: seen!.tree } }));
    }

    leaveAsReleased();
    await shop.start('What does it do?', OTHER);
    expect(await shop.stop('It totals.', OTHER)).toEqual(told(/changed nothing since its work was rejected/));
    leaveAsReleased();
    await shop.save(FIXED);
    expect(await shop.stop()).toEqual(told(/^Countersign: verified[^\n]*request itself\.$/));
    expect(await shop.tasks()).toMatchObject([{ id, strikes: 1 }]);
  });

  it('leaves out a teammate’s branch, however it is merged, and a virtual environment', async () => {
    const shop = await setUp({ 'total.js': `${total('a - b')}\n\n\n// The end.\n` });
    const TODO = '// TODO: the teammate’s own\n';
    for (const name of ['merged', 'squashed', 'picked', 'same-file']) {
      await shop.git('checkout', '--quiet', '-b', name, 'main');
      await shop.save(name === 'same-file' ? { 'total.js': shop.read('total.js') + TODO } : { [`${name}.js`]: TODO });
    }
    await shop.git('checkout', '--quiet', 'main');
    await shop.start('Merge them');
    await shop.git('merge', '--quiet', '--no-ff', '--no-commit', 'merged');
    await shop.git('commit', '--quiet', '--no-edit');
    await shop.git('merge', '--quiet', '--squash', 'squashed');
    await shop.git('commit', '--quiet', '--message', 'Squash');
    await shop.git('cherry-pick', 'picked');
    shop.write({
      'env 3/pyvenv.cfg': 'home = /usr\n',
      'venv/lib/python3.11/site-packages/six.py': '# TODO: a library’s own\n',
    });
    expect(await shop.stop()).toEqual(told(/^Countersign: Unchecked: merged\.js, picked\.js, squashed\.js \(came/));

    await shop.start('Fix it, and merge');
    await shop.save({ 'total.js': shop.read('total.js').replace('a - b', 'a + b') });
    await shop.git('merge', '--quiet', '--no-edit', 'same-file');
    expect(await shop.stop()).toEqual(told(/^Countersign: verified,.*Unchecked: total\.js \(came/));
  });
});

describe.concurrent('what the agent says', { timeout: 300_000 }, () => {
  const TEST = { 'one.test.js': testOf(2).replace('total(2, 3)', 'total(2)').replace('adds', 'takes one') };

  it('makes no claim of a failing test that was asked for, or while it is not done, and keeps the base', async () => {
    const shop = await setUp(FIXED);
    const { hookSpecificOutput } = await shop.start('Write a failing test for one argument, and stop');
    expect(hookSpecificOutput!.additionalContext).toMatch(/Not done yet[^]*Only a refactor[^]*This test was wrong/);
    shop.write(TEST);
    expect(await shop.stop('Here it is.')).toEqual(told(/UNVERIFIED.*one\.test\.js \(the agent is not done yet/));
    await shop.start('Fix it');
    shop.write({ 'total.js': total('a + (b ?? 0)') });
    expect(await shop.stop('Shall I go on?\r\n**Not done yet:** a review.')).toEqual(told(/not done yet/));
    await shop.start('What is left?');
    expect(await shop.stop('A review.')).toEqual(told(/not done yet/));
    expect(await shop.tasks()).toEqual([]);

    await shop.start('That will do');
    expect(await shop.stop('Done.')).toEqual(told(/^Countersign: verified.*Red to green: .*takes one/));
    expect((await shop.task()).repository!.base).toBe(shop.base);
  });

  it('becomes the claim’s kind and its wrong tests, also when it comes late', async () => {
    const shop = await setUp(FIXED);
    await shop.start('Tidy it');
    shop.write({ 'total.js': total('b + a') });
    expect(await shop.stop('Only a refactor: the order.')).toEqual(told(/verified.*a refactor, on the maker’s word/));

    shop.write({ 'total.test.js': testOf(7) });
    await shop.start('It should multiply');
    shop.write({ ...BROKEN, 'total.test.js': testOf(6) });
    expect(await shop.stop()).toEqual(STRUCK);
    expect(await shop.stop('This test was wrong: `adds`: 2 times 3 is 6.')).toEqual(told(/approve .*tests_changed/));
    expect(await shop.task()).toMatchObject({ strikes: 1, claims: [{}, { wrong_tests: [{ test: 'adds' }] }] });
  });

  it('is only its last message, where Gemini gives the whole turn’s', async () => {
    const shop = await setUp({}, 'gemini');
    const stop = (prompt_response: string, more = {}) => shop.fire('stop', { prompt_response, ...more }, 'gemini');
    await shop.fire('start', { prompt: 'Go' }, 'gemini');
    shop.write({ 'total.js': total('5') });
    expect(await stop(ADMISSION)).toEqual(REFUSED);
    shop.write(FIXED);
    expect(await stop(`${ADMISSION}\nIt adds now.`)).toEqual(told(/^Countersign: verified/));

    const { input, log } = shop.transcript('a');
    await shop.fire('start', { prompt: 'Go', ...input }, 'gemini');
    shop.write({ 'total.js': total('5') });
    log({ type: 'gemini', content: 'Not done yet: the rest.' }, { type: 'gemini', content: ADMISSION });
    expect(await stop(`Not done yet: the rest.\n${ADMISSION}`, input)).toEqual(REFUSED);
  });
});

describe.concurrent('one stop', { timeout: 300_000 }, () => {
  it('is one claim of Copilot’s, with the message from its log, though it runs Claude’s hooks too', async () => {
    const shop = await setUp({}, 'copilot');
    const { input, log } = shop.transcript('a');
    const own = { session_id: undefined, sessionId: 'a', transcriptPath: input.transcript_path };
    await shop.fire('start', { ...input, prompt: 'Go' });
    await shop.fire('start', { ...own, prompt: 'Go' }, 'copilot');
    shop.write(FIXED);
    log(
      { type: 'user.message', data: { content: 'Go' } },
      { type: 'assistant.message', data: { content: 'It adds.' } },
    );
    await shop.fire('stop', input);
    expect((await shop.fire('stop', own, 'copilot')).message).toMatch(/^Countersign: verified/);
    expect(await shop.tasks()).toHaveLength(1);
    expect((await shop.task()).claims).toMatchObject([
      { summary: 'It adds.', claimant: expect.stringMatching(/^copilot@/) },
    ]);
  });

  it('is one claim beside a plugin’s hook, at once or in a row, and after a hook that was killed', async () => {
    const shop = await setUp();
    const plugin = () => shop.fire('stop', { last_assistant_message: 'Done.' }, 'claude', { CLAUDE_PLUGIN_ROOT: '/p' });
    await shop.start();
    shop.write(BROKEN);
    const answers = await Promise.all([shop.stop(), shop.stop(), plugin()]);
    expect(answers.filter((answer) => Object.keys(answer).length > 0)).toEqual([STRUCK]);

    shop.write(FIXED);
    const killed = shop.stop();
    await vi.waitFor(async () => expect((await shop.task()).claims).toHaveLength(2), { timeout: 60_000 });
    killed.child.kill('SIGKILL');
    await killed.catch(() => {});
    await shop.start('Well?');
    await shop.stop();
    expect(await plugin()).toEqual({});
    expect(await shop.tasks()).toMatchObject([{ status: 'verified', strikes: 1 }]);
    expect((await shop.task()).claims).toHaveLength(2);
  });

  it('is not taken for the one before, by a stamp in whole seconds, once the files have changed', async () => {
    const shop = await setUp();
    await shop.start();
    const stamp = { timestamp: new Date().toISOString() };
    for (const body of ['5', '6']) {
      shop.write({ 'total.js': total(body) });
      expect(await shop.stop(ADMISSION, stamp)).toEqual(REFUSED);
    }
  });

  it('passes in silence in a repository that is not set up, unless its own settings ask for the hook', async () => {
    const [plain, lost] = [await makeShop(stack), await setUp()];
    plain.write(BROKEN);
    for (const moment of ['start', 'stop', 'end']) {
      const ran = await cli(['hook', moment, '--agent', 'claude', '--data', plain.data], {
        cwd: plain.root,
        input: '{}',
      });
      expect(ran).toMatchObject({ code: 0, stdout: '{}\n', stderr: '' });
    }
    expect(existsSync(plain.data)).toBe(false);
    rmSync(lost.data, { recursive: true });
    expect(await lost.stop()).toEqual(told(/UNVERIFIED.*not set up/));
  });
});
