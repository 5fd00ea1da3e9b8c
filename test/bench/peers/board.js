// The application that every peer serves: a table of tasks behind Fastify. Each command is one prepared statement.
// It has no authentication, event log, idempotency keys or gates, and a waiting claim hears of its verdict in process.
import { randomUUID } from 'node:crypto';
import Fastify from 'fastify';
import pg from 'pg';
import { Agent } from 'undici';

// Each statement is planned once. That happens while the tables are empty, when a scan would look cheapest.
const PLAN_ONCE = '-c plan_cache_mode=force_generic_plan -c enable_seqscan=off';

export function openPool(max, { planOnce = true } = {}) {
  const options = planOnce ? PLAN_ONCE : undefined;
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max, options, idleTimeoutMillis: 0 });
  return pool.on('error', console.error).on('connect', (client) => client.on('error', console.error));
}

const SCHEMA = `CREATE TABLE tasks (
  id uuid PRIMARY KEY, status text NOT NULL, contract json NOT NULL, created_at timestamptz NOT NULL DEFAULT now(),
  summary text, claimed_at timestamptz, notes text, decided_at timestamptz)`;
const CREATE = `INSERT INTO tasks (id, status, contract) VALUES ($1, 'assigned', $2)`;
const DECIDE = `UPDATE tasks SET status = $2, notes = $3, decided_at = now() WHERE id = $1`;
const DECIDE_ALL = `UPDATE tasks SET status = ($2::text[])[array_position($1::uuid[], id)],
  notes = ($3::text[])[array_position($1::uuid[], id)], decided_at = now() WHERE id = ANY ($1::uuid[])`;

/** Takes the task's id and the summary, and returns what a job needs. A peer may build on it to enqueue in one go. */
export const CLAIM = `UPDATE tasks SET status = 'claimed', summary = $2, claimed_at = now()
  WHERE id = $1 AND status = 'assigned' RETURNING id, contract -> 'verification_steps' -> 0 AS step`;

const agent = new Agent();
const waiting = new Map();

/** Uses undici's handler interface, as Countersign's verifier does. */
export function check({ id, step }) {
  const { origin, pathname } = new URL(step.command);
  return new Promise((resolve, reject) => {
    let notes;
    agent.dispatch(
      { origin, path: pathname, method: 'GET' },
      {
        onRequestStart() {},
        onResponseStart: (_controller, status) => void (notes = `status_code:${status}`),
        onResponseEnd: () => resolve({ id, status: notes === step.expect ? 'verified' : 'rejected', notes }),
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}

const announce = (verdict) => waiting.get(verdict.id)?.(verdict);

export async function storeVerdict(pool, verdict) {
  await pool.query({ name: 'decide', text: DECIDE, values: [verdict.id, verdict.status, verdict.notes] });
  announce(verdict);
}

export async function storeVerdicts(pool, verdicts) {
  const values = ['id', 'status', 'notes'].map((field) => verdicts.map((verdict) => verdict[field]));
  await pool.query({ name: 'decide-all', text: DECIDE_ALL, values });
  verdicts.forEach(announce);
}

/** `claim(id, summary)` stores the claim with its job, and answers whether the task could be claimed. */
export async function serve(
  pool,
  { claim, create = (id, contract) => pool.query({ name: 'create', text: CREATE, values: [id, contract] }) },
) {
  await pool.query(SCHEMA);
  const app = Fastify();
  app.post('/v1/tasks', async ({ body }, reply) => {
    const id = randomUUID();
    await create(id, body);
    reply.code(201);
    return { id, status: 'assigned', ...body };
  });
  app.post('/v1/tasks/:id/claims', async ({ params: { id }, body }, reply) => {
    let timer;
    const verdict = new Promise((resolve) => {
      waiting.set(id, resolve);
      timer = setTimeout(resolve, body.wait * 1000, { id, status: 'claimed' });
    });
    try {
      const claimed = await claim(id, body.summary);
      reply.code(claimed ? 202 : 409);
      return claimed ? await verdict : { id };
    } finally {
      clearTimeout(timer);
      waiting.delete(id);
    }
  });
  await app.listen({ port: Number(process.env.PORT), host: '127.0.0.1', backlog: 4096 });
  console.log('ready');
}
