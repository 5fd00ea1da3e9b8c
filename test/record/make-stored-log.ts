// Stores a small log for every later version to open: npm run build && npx tsx test/record/make-stored-log.ts NAME
// Add one when a release changes the schema or an event. Never replace one that was released.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { startStack } from '../support/stack';
import { asOwner } from './tamper';

const name = process.argv[2];
if (!name) throw new Error('Give the fixture a name, such as the version that writes it.');
const stack = await startStack({ services: ['verifier', 'reconciler', 'escalation'] });
const { admin } = stack;
const create = (id: string, more = {}) =>
  admin.call('create_task', { id, title: `Déjà vu: ${id} 完了`, acceptance_criteria: ['It is done'], ...more });
const until = (task_id: string, type: string) => admin.call('list_events', { task_id, type, wait: 60 } as never);
const step = (command: string, more = {}) => ({ verification_steps: [{ type: 'command' as const, command, ...more }] });

async function work() {
  await stack.actor('lead', ['assigner']);
  const builder = await stack.actor('builder', ['worker'], { team: 'shop', manager: 'lead' });
  const auditor = await stack.actor('auditor', ['verifier']);
  const claim = (task_id: string, more = {}) => builder.claimAndWait({ task_id, summary: 'It is done.', ...more });
  await admin.call('set_policy', { team_rule: 'observe' });
  const { token_ids } = await admin.call('issue_token', { name: 'auditor' });
  await admin.call('revoke_token', { token_id: token_ids.at(-1)! });

  const folder = '/tmp/countersign-stored-log';
  mkdirSync(folder);
  const shop = await makeRepository(folder, { 'shop.txt': 'closed' });
  const base = await shop.commit({ 'sign.txt': 'Shop' });
  await admin.call('register_repository', { name: 'shop', url: shop.url });
  const task_id = 'approved';
  await create(task_id, { repository: { name: 'shop', base: shop.base }, ...step('test -f shop.txt') });
  await create('dependent', { depends_on: [task_id] });
  await admin.call('assign_task', { task_id, assignee: 'builder' });
  await builder.call('accept_task', { task_id });
  await builder.call('start_task', { task_id });
  await admin.call('move_base', { task_id, base });
  await admin.call('add_steps', { task_id, ...step('test -f sign.txt', { name: 'sign', hidden: true }) });
  await admin.call('grant_waiver', { task_id, code: 'debt_marker_found', reason: 'The marker is in a quotation.' });
  await auditor.call('record_check', { task_id, name: 'Walked past', passed: true, provenance: 'real' });
  const commit = await shop.commit({ 'shop.txt': 'open' }, base);
  await claim(task_id, { commit, evidence: [{ kind: 'build', text: 'Built 3 files.' }] });
  await admin.call('approve', { task_id, decision: 'approved', acknowledge: ['change_not_demonstrated'] });
  rmSync(folder, { recursive: true });

  await create('unreachable', { repository: { name: 'shop', base: 'a'.repeat(40) }, ...step('true') });
  await builder.call('claim_done', { task_id: 'unreachable', summary: 'It is done.', commit });
  await until('unreachable', 'run.started');
  await create('dropped', { depends_on: ['unreachable'] });
  await admin.call('drop_dependency', { task_id: 'dropped', dependency: 'unreachable', reason: 'Not needed.' });
  await admin.call('cancel_task', { task_id: 'unreachable', reason: 'The repository is gone.' });

  await create('struck', step('echo no; false'));
  await claim('struck', { summary: 'This is a placeholder, not wired up yet.' }).catch(() => 'A gate refuses it.');
  for (let strike = 0; strike < 3; strike++) await claim('struck');
  await builder.call('cancel_task', { task_id: 'struck' }).catch(() => 'A maker is refused.');
  await admin.call('dispute_rejection', { task_id: 'struck', claim: 1, notes: 'The step was wrong.' });
  await until('struck', 'notice.routed');
  await admin.call('acknowledge_notice', {
    notice_id: (await admin.call('get_task', { task_id: 'struck' })).open_notices![0]!,
  });
  await admin.call('resolve_escalation', { task_id: 'struck', action: 'resume', guidance: 'Read the step.' });

  await create('closed', { on_rejection: 'close', ...step('false') });
  await claim('closed');
  await create('successor', { supersedes: 'closed', assignee: 'builder' });
  await builder.call('block_task', { task_id: 'successor', reason: 'Waiting for a key.' });

  await create('regressed', { recheck: 4, ...step(`test $(date +%s) -lt ${Math.ceil(Date.now() / 1000) + 3}`) });
  await claim('regressed');
  await until('regressed', 'notice.routed');

  await create('lost');
  const { head } = await admin.call('get_audit_status', { fresh: true });
  await asOwner(stack, `DELETE FROM events WHERE position = ${head}; DELETE FROM tasks WHERE id = 'lost'`);
  await admin.call('acknowledge_restore', { reason: 'Restored from a backup.' });
}

/** The rows of the record and its projections, in the columns that are not computed. */
async function dump(table: string) {
  const { rows: columns } = await stack.sql.query(
    `SELECT quote_ident(column_name) AS name FROM information_schema.columns
      WHERE table_schema = 'countersign' AND table_name = $1 AND is_generated = 'NEVER' ORDER BY ordinal_position`,
    [table],
  );
  const names = columns.map((column) => column.name);
  const values = names.map((column) => `quote_nullable(${column})`).join(` || ', ' || `);
  const { rows } = await stack.sql.query(
    `SELECT ${values} AS row FROM countersign.${table} ORDER BY ${names.slice(0, 2)}`,
  );
  return `INSERT INTO countersign.${table} (${names.join(', ')}) VALUES\n${rows.map(({ row }) => `(${row})`).join(',\n')};\n`;
}

try {
  await work();
  await stack.processes.escalation.stop();
  const { checkpoint, public_key } = await admin.call('get_audit_status', { fresh: true });
  const tables = await Promise.all(['events', 'artifacts', 'tasks', 'claims', 'notices'].map(dump));
  const { rows } = await stack.sql.query('SELECT max(name) AS name FROM countersign.migrations');
  const { tasks } = await admin.call('list_tasks', {});
  const statuses = Object.fromEntries(tasks.map(({ id, status }) => [id, status]));
  const facts = { schema: rows[0].name, public_key, checkpoint, statuses };
  const folder = join(import.meta.dirname, 'fixtures', name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'data.sql'), tables.join('\n'));
  writeFileSync(join(folder, 'facts.json'), `${JSON.stringify(facts, null, 2)}\n`);
} finally {
  await stack.stop();
}
