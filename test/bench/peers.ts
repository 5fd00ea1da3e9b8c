import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '@countersign/local/postgres';
import { startNodeServer } from './node-server';
import type { Scope } from './scope';
import { connect, count, expectCount, httpClient, secondsUntil, type System } from './system';

const FOLDER = join(import.meta.dirname, 'peers');

/** Each is a script in peers/. Here is where it keeps the jobs that it has not yet marked as done. */
export const PEERS = {
  'graphile-worker': 'graphile_worker.jobs',
  'graphile-worker-grouped': 'graphile_worker.jobs',
  'pg-boss': `pgboss.job WHERE name = 'verify' AND state <> 'completed'`,
  dbos: `dbos.workflow_status WHERE status <> 'SUCCESS'`,
};

function install(): void {
  const modified = (path: string) => statSync(join(FOLDER, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified('node_modules/.package-lock.json') >= modified('package-lock.json')) return;
  console.error('Installing the peers');
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['ci', '--prefix', FOLDER, ...flags], { stdio: ['ignore', 'ignore', 'inherit'] });
}

export async function startPeer(scope: Scope, name: string, unfinishedJobs: string): Promise<System> {
  install();
  const postgres = await startPostgres({ folder: scope.folder() });
  scope.defer(postgres.stop);
  const { url, pid } = await startNodeServer(scope, `peers/${name}.js`, { DATABASE_URL: postgres.url });
  const sql = connect(scope, postgres.url);
  const [assigner, worker] = [httpClient({ url, token: 'lead' }), httpClient({ url, token: 'builder' })];
  scope.defer(() => Promise.all([assigner.close(), worker.close()]));
  return {
    assigner,
    worker,
    processes: { server: pid, postgres: postgres.pid },
    sql,
    catchUp: async () => ({ jobs: await secondsUntil(name, async () => (await count(sql, unfinishedJobs)) === 0) }),
    async checkCounts(lifecycles) {
      await expectCount(sql, 'tasks', lifecycles);
      await expectCount(sql, `tasks WHERE status = 'verified'`, lifecycles);
    },
  };
}
