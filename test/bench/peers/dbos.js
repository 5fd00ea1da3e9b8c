import { DBOS } from '@dbos-inc/dbos-sdk';
import { check, CLAIM, openPool, serve, storeVerdict } from './board.js';

const pool = openPool(10);

// One step and no queue: each further step is another commit, and a queue is polled.
const verify = DBOS.registerWorkflow(
  (job) => DBOS.runStep(async () => storeVerdict(pool, await check(job)), { name: 'check' }),
  { name: 'verify' },
);

DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.DATABASE_URL,
  systemDatabasePoolSize: 20,
  enableOTLP: false,
  tracingEnabled: false,
  logLevel: 'error',
});
await DBOS.launch();

await serve(pool, {
  async claim(...values) {
    const { rows } = await pool.query({ name: 'claim', text: CLAIM, values });
    if (rows.length > 0) await DBOS.startWorkflow(verify, { workflowID: rows[0].id })(rows[0]);
    return rows.length > 0;
  },
});
