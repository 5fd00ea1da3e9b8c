import { check, CLAIM, openPool, serve, storeVerdict } from './board.js';
import { runWorker } from './graphile.js';

const CLAIM_AND_ENQUEUE = `WITH claimed AS (${CLAIM})
  SELECT (graphile_worker.add_job('verify', to_json(claimed))).id FROM claimed`;

const pool = openPool(10);

await runWorker(async (job) => storeVerdict(pool, await check(job)));
await serve(pool, {
  claim: async (...values) => (await pool.query({ name: 'claim', text: CLAIM_AND_ENQUEUE, values })).rowCount > 0,
});
