// Runs the commands of every page against one `countersign up`. Each page goes on from where the one before left off.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import { httpClient } from '@countersign/client/http';
import { reviewNames } from '@countersign/contracts/work-gate/gate-run';
import { type Connection, readConnection } from '@countersign/local/connection';
import { shellQuote } from '@countersign/local/run';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { testOf, total } from '../agents/shop';
import { createTask } from '../support/tasks';
import { inputs } from '../support/work-gate';
import { PAGES, runnableBlocksOf } from './pages';
import { Reader } from './reader';
import { newUser, openTerminal, type Terminal } from './terminal';

const home = await tempFolder();
const env = await newUser(home);
const shop = join(home, 'shop');
let server: Terminal, connection: Connection, admin: Client, hasty: Client, hastysToken: string;

beforeAll(async () => {
  mkdirSync(shop);
  await makeRepository(shop, { 'package.json': '{"scripts": {"test": "node --test"}}\n', 'total.js': total('a - b') });
  server = openTerminal(home, env);
  await new Reader('docs/operations.md', server).through('countersign up');
  connection = readConnection(join(home, '.local/share/countersign'))!;
  admin = httpClient({ url: connection.url, token: connection.admin_token });
  hastysToken = (await admin.call('create_actor', { name: 'hasty', roles: ['worker'] })).token!;
  hasty = httpClient({ url: connection.url, token: hastysToken });
});

afterAll(async () => {
  await Promise.all([admin?.close(), hasty?.close(), server?.close()]);
  await removeTree(home);
});

async function escalated() {
  let task = await createTask(admin);
  while (task.status !== 'escalated') {
    await hasty.call('claim_done', { task_id: task.id, summary: 'Done' });
    task = await admin.call('verify', { task_id: task.id, verdict: 'rejected', notes: 'It is not' });
  }
  return task;
}

const save = (path: string, text: string) => `printf %s ${shellQuote(text)} > ${path}\n`;
const yamlOf = (page: string) => /```yaml\n([^]*?)```/.exec(readFileSync(page, 'utf8'))![1]!;
const inProject = `cd ${shellQuote(process.cwd())}`;

/** What a page takes for granted, and what its commands must print. A page that is not here is simply followed. */
const scenes: Record<string, (reader: Reader) => Promise<unknown>> = {
  'docs/contracts.md': async ({ finish }) =>
    expect(await finish()).toMatch(/It is verified[^]*launch-api +pending[^]*0 of 2 verified/),

  async 'docs/record.md'({ values, finish }) {
    values.TASK = 'greet';
    await expect
      .poll(() => admin.call('get_audit_status', { fresh: true }), { timeout: 30_000 })
      .toSatisfy(({ head, anchored }) => anchored?.position === head);
    expect(await finish()).toMatch(/sound/);
  },

  async 'docs/api.md'({ type, finish }) {
    await type(`export COUNTERSIGN_URL=${connection.url} COUNTERSIGN_TOKEN=${connection.admin_token}`);
    expect(await finish()).toContain('"status":"pending"');
  },

  'docs/assignments.md': async ({ finish }) =>
    expect(await finish()).toMatch(/lease +600 s[^]*Your lease runs until[^]*Follow-up proposed[^]*is pending/),

  async 'docs/escalation.md'(reader) {
    await admin.call('create_actor', { name: 'other-builder', roles: ['worker'] });
    let output = '';
    for (const line of (await reader.reach('countersign resolve')).trim().split('\n')) {
      const { id, open_notices } = await escalated();
      Object.assign(reader.values, { TASK: id, NOTICE: open_notices![0] });
      output += await reader.type(line);
    }
    expect(output).toMatch(/It is not[^]*goes on with hasty[^]*other-builder[^]*cancelled/);
  },

  'docs/report.md': async ({ finish }) => expect(await finish()).toContain('hasty'),

  async 'docs/reconciler.md'({ type, finish }) {
    await type('git add --all');
    expect(await finish()).toContain('Accept expired cookies');
  },

  async 'docs/work-gate.md'({ values, type }) {
    const { id: task_id } = await createTask(admin);
    for (const review of reviewNames) await hasty.call(review, { ...inputs[review], task_id } as never);
    const { signature } = await admin.call('create_work_gate_sequence_receipt', { task_id });
    await type(save('brief.yaml', yamlOf('docs/work-gate.md')));
    Object.assign(values, { ' PUBLIC_KEY': `=${signature!.public_key}`, '--task ID': `--task ${task_id}` });
  },

  async 'docs/agents.md'(reader) {
    const { values, type, through } = reader;
    await type(`${save('total.test.js', testOf(-1))} git add --all; git commit -qm Test`);
    expect(await through('init --agent')).toMatch(/Check +npm test/);
    expect(await through('init --test')).toMatch(/Check +node --test/);

    values.TASK = (await escalated()).id;
    expect(await through('countersign resolve')).toContain('goes on with hasty');
    const stop = await type(
      `${save('total.js', total('a + b'))}${save('total.test.js', testOf(5))} countersign hook stop`,
    );
    values.TASK = /countersign approve (\S+)/.exec(stop)![1]!;
    expect(await through('countersign approve')).toContain('verified');
  },

  async 'docs/runners.md'({ values, type, finish }) {
    const answers = {
      claude: { type: 'result', result: 'Done.' },
      codex: { item: { type: 'agent_message', text: 'Done.' } },
    };
    for (const [name, answer] of Object.entries(answers))
      writeFileSync(join(home, 'bin', name), `#!/bin/sh\necho '${JSON.stringify(answer)}'\n`, { mode: 0o755 });
    const task = {
      title: 'Idle',
      acceptance_criteria: ['It runs'],
      verification_steps: [{ type: 'command' as const, command: 'true' }],
    };
    await admin.call('apply_plan', { name: 'idle', tasks: [{ ...task, key: 'one' }] });
    Object.assign(values, { TASK: (await createTask(admin, task)).id, NAME: 'idle' });
    await type(`export COUNTERSIGN_TOKEN=${hastysToken}`);
    expect(await finish()).toMatch(/claude is working[^]*verified[^]*codex is working[^]*idle-one +verified/);
  },

  async 'docs/gates.md'({ values, type, reach }) {
    const stub = 'export function pay() {\n  // Takes the money.\n  throw new Error("not implemented");\n}\n';
    await type('git commit -qm Test total.test.js; git commit -qm Add total.js');
    await type(`git switch -qc pay; mkdir src; ${save('src/pay.ts', stub)} git add src; git commit -qm Pay`);
    values['CLONE...'] = shellQuote(shop);
    const measure = await reach('measure-gates');
    expect(await type(`${inProject}; ${measure}`)).toMatch(/\b1 of \d+ commits blocked/);
  },

  async 'docs/prove.md'({ type, finish }) {
    const till = join(home, 'till');
    mkdirSync(till);
    const files = { 'package.json': '{"scripts": {"test": "node --test"}}\n', 'total.js': total('a - b') };
    await (await makeRepository(till, files)).commit({ 'total.js': total('a + b'), 'total.test.js': testOf(5) });
    await type(`cd ${shellQuote(till)}`);
    expect(await finish()).toMatch(/Verified[^]*1 verified, 0 held/);
  },

  async 'docs/verifiers.md'({ values, type }) {
    const { passwords } = JSON.parse(readFileSync(join(home, '.local/share/countersign/nats/state.json'), 'utf8'));
    Object.assign(values, {
      PASSWORD: passwords['verifier-default'],
      'nats.internal:4222': new URL(connection.nats_url).host,
      '/etc/verifier/kubeconfig': shellQuote(join(home, 'kubeconfig')),
    });
    await type(`${save('~/kubeconfig', 'kind: Config\n')} export NATS_URL=${connection.nats_url}`);
  },

  async 'docs/lifecycle.md'({ values, type, finish }) {
    const old = testOf(0).replace('adds', 'search ignores accents');
    await type(`git switch -qc search; ${save('search.test.js', old)} git add search.test.js; git commit -qm Search`);
    await type(
      'countersign create Explain --id explain -c "It is explained" --kind docs --repository shop --test "node --test"',
    );
    await type(`${save('SEARCH.md', 'It finds.\n')} git add SEARCH.md; git commit -qm Explain`);
    await type(`COUNTERSIGN_TOKEN=${hastysToken} countersign claim explain -m Explained --commit HEAD || true`);
    values.TASK = 'explain';
    expect(await finish()).toMatch(/It is verified[^]*Known failures\s+search ignores accents/);
  },

  async 'docs/inspector.md'({ finish }) {
    const output = await finish();
    expect(output.match(/(?<==> )[A-Z]+/g)?.join(' ')).toBe(
      'STRUCK STRUCK REFUSED REFUSED VERIFIED STRUCK ESCALATED SOUND',
    );
  },
};

/** It makes further projects, which would show in what the other pages print. */
const LAST = 'docs/projects.md';

const others = PAGES.filter(
  (page) => !scenes[page] && ![LAST, 'docs/operations.md'].includes(page) && runnableBlocksOf(page).length > 0,
);

it.each([...Object.keys(scenes), ...others, LAST])('runs the commands of %s', { timeout: 180_000 }, async (page) => {
  const reader = new Reader(page, openTerminal(shop, env));
  onTestFinished(reader.terminal.close);
  await scenes[page]?.(reader);
  await reader.finish();
});
