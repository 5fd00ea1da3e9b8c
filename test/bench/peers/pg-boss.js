import PgBoss from 'pg-boss';
import { check, CLAIM, openPool, serve, storeVerdicts } from './board.js';

const pool = openPool(10);

/** pg-boss does not prepare its statements, so this adapter does. Those without values may be scripts. */
const names = new Map();
const preparing = (connection) => ({
  executeSql(text, values) {
    if (!values?.length) return connection.query(text);
    if (!names.has(text)) names.set(text, `boss-${names.size}`);
    return connection.query({ name: names.get(text), text, values });
  },
});

// Planned once on an empty table, its statements about a batch of jobs take five times as long.
const db = preparing(openPool(4, { planOnce: false }));
const boss = new PgBoss({ db, schedule: false }).on('error', console.error);
await boss.start();
await boss.createQueue('verify');

const worker = await boss.work(
  'verify',
  { batchSize: 256, pollingIntervalSeconds: 0.5, priority: false },
  async (jobs) => {
    await storeVerdicts(pool, await Promise.all(jobs.map((job) => check(job.data))));
  },
);

await serve(pool, {
  // Two statements without a transaction. A crash between them would lose the job, but it spares two round trips.
  async claim(...values) {
    const { rows } = await pool.query({ name: 'claim', text: CLAIM, values });
    if (rows.length === 0) return false;
    await boss.send('verify', rows[0], { db: preparing(pool) });
    // It would otherwise poll, at most twice a second.
    boss.notifyWorker(worker);
    return true;
  },
});
