import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Input } from '@countersign/contracts/operations';
import { processesWith } from '@countersign/sandbox/testing/processes';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { listen } from '@countersign/verifier/testing/server';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({ services: ['verifier'], pools: ['gpu'], env: { COUNTERSIGN_CONCURRENCY: '1' } });

let builder: TestActor;
beforeAll(async () => void (builder = await stack.actor('builder', ['worker'])));

const until = <Value>(check: () => Value | Promise<Value>) => vi.waitUntil(check, { timeout: 30_000, interval: 100 });

/** A command that goes on until the test lets it pass. */
function gate() {
  const mark = randomUUID();
  const processes = () => processesWith(`${mark}-runs`);
  return {
    command: `name=${mark}; (exec -a "$name-runs" sleep 600) || true`,
    isRunning: () => processes().length > 0,
    open: () => processes().forEach((pid) => process.kill(Number(pid))),
  };
}

const shop = async (name: string) => ({
  name,
  ...(await makeRepository(mkdtempSync(join(stack.folder, name)), {
    'a.test.js': "const test = require('node:test');\ntest('one', () => {});\ntest('two', () => {});\n",
  })),
});

async function create(terms: Partial<Input<'create_task'>>) {
  const { id } = await stack.admin.call('create_task', { title: 'Work', acceptance_criteria: ['It works.'], ...terms });
  return id;
}

async function claim(terms: Partial<Input<'create_task'>>, commit?: string) {
  const task_id = await create(terms);
  await builder.call('claim_done', { task_id, summary: 'Done.', commit });
  return task_id;
}

const statusOf = async (task_id: string) => (await builder.call('get_task', { task_id, wait: 30 })).status;

describe('a claim', { timeout: 60_000 }, () => {
  it('shows what is running, but only the name of a hidden step, and records none of it', async () => {
    const [visible, hidden] = [gate(), gate()];
    const { name, url, base, commit } = await shop('shown');
    await stack.admin.call('register_repository', { name, url });
    const task_id = await claim(
      {
        repository: { name, base },
        verification_steps: [
          { name: 'suite', type: 'test', command: `node --test; ${visible.command}` },
          { name: 'secret', type: 'test', command: `node --test; ${hidden.command}`, hidden: true },
        ],
      },
      await commit({ 'README.md': 'A shop.\n' }),
    );
    const progress = async () => (await builder.call('get_task', { task_id })).progress;
    await until(async () => (await progress())?.tests === 2);
    expect(await progress()).toMatchObject({ step: 'suite', version: expect.stringMatching(/^the (base|claim)$/) });
    const shown = await cli(['show', task_id], { url: stack.url, token: builder.token });
    expect(shown.stdout).toMatch(/The verifier has been running suite on the \w+ for \d+ s, 2 tests so far\./);

    await until(() => (visible.open(), hidden.isRunning()));
    await until(async () => (await progress())?.step === 'secret');
    expect(await progress()).toEqual({ doing: 'running secret', step: 'secret', since: expect.any(String) });
    const { history } = await stack.admin.call('cancel_task', { task_id });
    expect(history.map(({ type }) => type).slice(-2)).toEqual(['claim.submitted', 'task.cancelled']);
    expect(await progress()).toBeUndefined();
  });

  it('holds no slot while it waits, and is tried on time while another claim has the slot', async () => {
    let isUp = false;
    const asked = new Set<string | undefined>();
    const server = await listen((request, response) => {
      asked.add(request.url);
      response.writeHead(isUp ? 200 : 503).end();
    });
    const { name, url, base, commit } = await shop('waiting');
    await stack.admin.call('register_repository', { name, url });
    const { port } = new URL(server.url);
    const command = `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET /command HTTP/1.0\\r\\n\\r\\n' >&3; grep ' 200 ' <&3`;
    const http = { type: 'http', command: new URL('/http', server.url).href, within: 600 } as const;
    const polling = await claim({ verification_steps: [{ type: 'command', command, within: 600 }] });
    const fetching = await claim(
      { repository: { name, base }, kind: 'docs', verification_steps: [http] },
      await commit({ 'README.md': 'A shop.\n' }),
    );
    const suite = gate();
    const task_id = await create({ verification_steps: [{ name: 'suite', type: 'command', command: suite.command }] });
    let said = '';
    const onStderr = (text: string) => (said += text);
    const claiming = cli(['claim', task_id, '--summary', 'Done.'], { url: stack.url, token: builder.token, onStderr });
    await until(() => suite.isRunning() && asked.size === 2);

    isUp = true;
    expect([await statusOf(polling), await statusOf(fetching)]).toEqual(['verified', 'verified']);
    await until(() => said.includes('Claim 1: running suite\n'));
    suite.open();
    expect((await claiming).code).toBe(0);
  });
});

describe('what is too large for the event loop', { timeout: 60_000 }, () => {
  const latest = async (task_id: string) => (await builder.call('get_task', { task_id, wait: 1 })).claims[0]!;
  const resultOf = (task_id: string) => until(async () => (await latest(task_id)).result);
  const tap = (tests: number) => `echo 1..${tests}; seq -f 'ok %.0f' ${tests}`;

  it('is scanned to its end', async () => {
    const { name, url, base, commit } = await shop('large');
    await stack.admin.call('register_repository', { name, url });
    const large = await commit({ 'data.js': `${'a(1);'.repeat(400_000)}\n// TODO: finish\n` });
    const { findings } = await resultOf(await claim({ repository: { name, base } }, large));
    expect(findings).toMatchObject([{ code: 'debt_marker_found', path: 'data.js', line: 2 }]);
  });

  it('gives its results, and is held to what the step expects', async () => {
    const steps = ['^ok 10000$', '^ok 10001$'].map(
      (line) => ({ type: 'test', command: tap(10_000), expect: `regex:${line}` }) as const,
    );
    expect((await resultOf(await claim({ verification_steps: steps }))).steps).toMatchObject([
      { status: 'passed', tests: { passed: 10_000 } },
      { status: 'failed', expected: 'regex:^ok 10001$' },
    ]);
  });

  it('costs no strike when it has more results than are read', async () => {
    const task_id = await claim({ verification_steps: [{ type: 'test', command: tap(500_001) }] });
    const { reason } = await until(async () => (await latest(task_id)).inconclusive);
    expect(reason).toContain('over 500000 results');
    await stack.admin.call('cancel_task', { task_id });
  });
});

describe('a trial', { timeout: 60_000 }, () => {
  async function hanging(name: string) {
    const suite = gate();
    const default_steps = [{ type: 'test', command: `node --test; ${suite.command}` } as const];
    const { id } = await stack.admin.call('start_trial', {
      repository: { name, url: (await shop(name)).url, default_steps },
    });
    await until(suite.isRunning);
    return { id, ...suite };
  }

  it('is started once, followed on any replica, and leaves no event', async () => {
    const other = stack.client(stack.admin.token, (await stack.start('tasks')).url);
    const head = async () => (await stack.sql.query('SELECT max(position) FROM countersign.events')).rows;
    const before = await head();
    const { name, url, base } = await shop('tried');
    const repository = { name, url, default_steps: [{ type: 'test', command: 'node --test' } as const] };
    const once = { idempotencyKey: 'once' };
    const { id } = await stack.admin.call('start_trial', { repository }, once);
    expect(await other.call('start_trial', { repository }, once)).toMatchObject({ id });
    await expect(other.call('start_trial', { repository, pool: 'gpu' }, once)).rejects.toThrow('another trial');
    expect(await other.call('get_trial', { id, wait: 30 })).toMatchObject({
      status: 'finished',
      result: { outcome: 'ready', commit: base, steps: [{ status: 'passed', tests: { passed: 2 } }] },
    });
    expect(await head()).toEqual(before);
  });

  it('is refused the settings that registering would refuse', async () => {
    const repository = { name: 'leaky', url: 'https://builder:s3cr3tPassw0rd@example.test/shop.git' };
    await expect(stack.admin.call('start_trial', { repository })).rejects.toThrow('/repository/url: holds what looks');
  });

  it('is lost, and leaves the queue, when its pool has no worker', async () => {
    const { id } = await stack.admin.call('start_trial', { repository: { name: 'a', url: stack.folder }, pool: 'gpu' });
    const reason = 'The pool gpu has no worker.';
    expect(await stack.admin.call('get_trial', { id, wait: 30 })).toEqual({ id, status: 'lost', reason });
    expect((await stack.admin.call('list_pools', {})).pools.at(-1)).toMatchObject({ pool: 'gpu', queued: 0 });
  });

  it('is followed by the command line, which goes on without one that is lost', async () => {
    const { url } = await shop('followed');
    const add = (name: string, pool: string) =>
      cli(['repo', 'add', name, url, '--test', 'node --test', '--pool', pool], {
        url: stack.url,
        token: stack.admin.token,
      });
    const ended = await Promise.all([add('served', 'default'), add('unserved', 'gpu')]);
    const [served, unserved] = ended.map(({ code, stdout, stderr }) => `${code}\n${stdout}${stderr}`);
    expect(served).toMatch(/^0\n[^]*2 passed/);
    expect(unserved).toMatch(/^0\n[^]*The pool gpu has no worker/);
  });

  it('gives up its slot once its caller has gone', async () => {
    const { id, isRunning } = await hanging('left');
    await stack.sql.query(`UPDATE countersign.trials SET read_at = now() - interval '61 s' WHERE id = $1`, [id]);
    await until(() => !isRunning());
    const { status, reason } = await stack.admin.call('get_trial', { id, wait: 30 });
    expect([status, reason]).toEqual(['lost', expect.stringContaining('Nobody read')]);
  });

  it('shows its progress, is lost when its worker dies, and is forgotten after an hour', async () => {
    const { id } = await hanging('orphaned');
    await until(async () => (await stack.admin.call('get_trial', { id })).progress?.tests === 2);
    process.kill(stack.processes.verifier.pid, 'SIGKILL');
    await stack.processes.verifier.exited;
    await stack.sql.query(`UPDATE countersign.progress SET time = now() - interval '61 min'`);
    const { status, reason } = await stack.admin.call('get_trial', { id, wait: 30 });
    expect([status, reason]).toEqual(['lost', expect.stringContaining('stopped answering')]);

    await stack.sql.query(`UPDATE countersign.trials SET read_at = now() - interval '61 min'`);
    await stack.start('tasks');
    const left = 'SELECT FROM countersign.trials UNION ALL SELECT FROM countersign.progress';
    await until(async () => (await stack.sql.query(left)).rowCount === 0);
    await expect(stack.admin.call('get_trial', { id })).rejects.toThrow('There is no trial');
  });
});
