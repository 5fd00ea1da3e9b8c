import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '@countersign/local/postgres';
import { Connections } from '@countersign/tasks/store/database';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { sum } from '../../../services/cli/src/prove/statistics';
import { type Countersign, startCountersign } from '../countersign';
import { milliseconds, show } from '../figures';
import { type Scope, scoped } from '../scope';
import { secondsUntil } from '../system';
import { cpuMicroseconds } from '../usage';
import { ACTORS, LAB, LAB_ACTORS } from './fleet';
import { besideLab, claimed, type Life, started, waiting } from './lives';
import { LogFiller } from './log-filler';

/** At full size the claimed tasks make a log of over a million events, and all together a million tasks. */
const TASKS = { claimed: 250_000, started: 100_000, waiting: 650_000 };

type Kind = 'history' | 'board';

const TASKS_PER_STATEMENT = 1000;
const QUIET_CPU_MICROSECONDS = 100_000;

const fill = (data: string, lives: [Life, count: number][]) =>
  scoped(async (scope) => {
    const postgres = await startPostgres({ folder: join(data, 'postgres') });
    scope.defer(postgres.stop);
    const database = new Connections(postgres.url, 1, 900_000);
    // The pool's end does not wait for its socket, so Postgres's own may still reach it.
    database.pool.removeAllListeners('error').on('error', () => {});
    scope.defer(() => database.pool.end());
    const log = await LogFiller.open(database);
    for (const [life, count] of lives) {
      for (let index = 0; index < count; index++) {
        life(log, index, count);
        if ((index + 1) % TASKS_PER_STATEMENT === 0) await log.flush();
      }
    }
    await log.end();
    // What autovacuum would have done long ago, had the log grown at its own pace.
    await database.query({ text: 'VACUUM ANALYZE' });
  });

/** Waits until the log is relayed and signed, and the services have then been all but idle for a second. */
export async function settle({ catchUp, processes }: Countersign): Promise<void> {
  await catchUp();
  const cpu = () => sum(Object.values(cpuMicroseconds(processes)));
  await secondsUntil('Background work', async () => {
    const before = cpu();
    await sleep(1000);
    return cpu() - before < QUIET_CPU_MICROSECONDS;
  });
}

/** Large data folders, each made when it is first needed. `history` has the claimed tasks, and `board` has all and a small project. */
export class StoredData {
  constructor(
    private readonly root: string,
    private readonly scaled: (count: number) => number,
  ) {}

  async start(scope: Scope, kind: Kind): Promise<Countersign> {
    const countersign = await startCountersign(scope, { data: await this.folder(kind) });
    await settle(countersign);
    return countersign;
  }

  async folder(kind: Kind): Promise<string> {
    const data = join(this.root, `${kind}-${this.scaled(TASKS.claimed)}`);
    const done = join(data, 'filled');
    if (existsSync(done)) return data;
    const taken = await milliseconds(async () => {
      await removeTree(data);
      await (kind === 'history' ? this.makeHistory(data) : this.makeBoard(data));
      await scoped(async (scope) => settle(await startCountersign(scope, { data })));
    });
    writeFileSync(done, '');
    console.error(`(made the ${kind} in ${show(taken / 1000)} s)`);
    return data;
  }

  private async makeHistory(data: string): Promise<void> {
    await scoped(async (scope) => {
      const { admin } = await startCountersign(scope, { data });
      for (const actor of ACTORS) await admin.call('create_actor', actor);
      await admin.call('save_pool', { name: 'gpu', projects: ['default'] });
    });
    await fill(data, [[claimed, this.scaled(TASKS.claimed)]]);
  }

  private async makeBoard(data: string): Promise<void> {
    execFileSync('cp', ['--archive', await this.folder('history'), data]);
    await removeTree(join(data, 'filled'));
    const url = join(data, 'shop');
    mkdirSync(url);
    const { base } = await makeRepository(url, { 'README.md': 'A shop.\n' });
    await scoped(async (scope) => {
      const { admin } = await startCountersign(scope, { data });
      await admin.call('register_repository', { name: 'shop', url });
      await admin.call('create_project', { name: LAB });
      for (const actor of LAB_ACTORS) await admin.call('create_actor', actor);
    });
    await fill(data, [
      [besideLab(waiting), this.scaled(TASKS.waiting)],
      [besideLab(started(base)), this.scaled(TASKS.started)],
    ]);
  }
}
