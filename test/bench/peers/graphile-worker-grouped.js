// graphile-worker under an application that has Countersign's group commit written into it by hand: the creations,
// claims and verdicts that arrive while one statement runs go into the next.
import { check, openPool, serve, storeVerdicts } from './board.js';
import { runWorker } from './graphile.js';

const CREATE_ALL = `INSERT INTO tasks (id, status, contract)
  SELECT id, 'assigned', contract FROM json_to_recordset($1) AS created (id uuid, contract json)`;
const CLAIM_ALL = `WITH claimed AS (
    UPDATE tasks SET status = 'claimed', summary = ($2::text[])[array_position($1::uuid[], id)], claimed_at = now()
    WHERE id = ANY ($1::uuid[]) AND status = 'assigned' RETURNING id, contract -> 'verification_steps' -> 0 AS step
  )
  SELECT payload ->> 'id' AS id FROM graphile_worker.add_jobs(ARRAY(
    SELECT ('verify', to_json(claimed), null, null, null, null, null, null)::graphile_worker.job_spec FROM claimed))`;

/** Each caller gets the answer for the whole group that its item went in. */
function grouped(store) {
  let next;
  let running = Promise.resolve();
  return (item) => {
    if (!next) {
      const items = [];
      const stored = running.then(() => {
        next = undefined;
        return store(items);
      });
      running = stored.catch(() => {});
      next = { items, stored };
    }
    next.items.push(item);
    return next.stored;
  };
}

const pool = openPool(3);
const decide = grouped((verdicts) => storeVerdicts(pool, verdicts));
const create = grouped((tasks) => pool.query({ name: 'create', text: CREATE_ALL, values: [JSON.stringify(tasks)] }));
const claim = grouped(async (claims) => {
  const values = [claims.map(({ id }) => id), claims.map(({ summary }) => summary)];
  return new Set((await pool.query({ name: 'claim', text: CLAIM_ALL, values })).rows.map(({ id }) => id));
});

await runWorker(async (job) => decide(await check(job)));
await serve(pool, {
  create: (id, contract) => create({ id, contract }),
  claim: async (id, summary) => (await claim({ id, summary })).has(id),
});
