// Every table and view of the schema is in one of these two, which a test holds against the migrations.

/** The tables and views that a read can name. Each has a column `project`. */
export const CONFINED = [
  ...['events', 'tasks', 'claims', 'notices', 'trials'],
  ...['own_claims', 'filed_claims', 'event_blocks', 'event_counts', 'claim_counts', 'verdict_times'],
];

/** Why no caller reads these through `Reads`. */
export const UNCONFINED = {
  artifacts: 'One is read only by a digest that a task in the caller’s sight names.',
  base_runs: 'They are a pool’s own, and only its workers read them.',
  bookmarks: 'Only the reconciler reads them.',
  bundle_parts: 'The project is in the key of every statement.',
  bundles: 'The project is in the key of every statement.',
  early_runs: 'They are a pool’s own, and only its workers read them.',
  heartbeats: 'The reconciler reads them. Anyone else gets only that of a task in their sight.',
  idempotency_keys: 'An actor gets back only the answer to a call of their own.',
  leases: 'They are about replicas.',
  migrations: 'They are about the schema.',
  progress: 'It is given only with a task or trial in the caller’s sight.',
  reader: 'It says which projects a database role is held to.',
  sessions: 'One is found only by its secret, before there is a caller.',
  token_uses: 'Read only for the tokens of an actor whom the caller may manage.',
};
