import { DATABASE_ROLES } from '@countersign/local/deployment-secrets';
import pg from 'pg';

type Role = keyof typeof DATABASE_ROLES;

interface Relation {
  schema: string;
  name: string;
  kind: 'table' | 'append-only' | 'sequence' | 'view';
}

/** Read from the catalogue, so that a migration's new table or view needs no grant of its own. */
const RELATIONS = `
  SELECT relnamespace::regnamespace::text AS schema, oid::regclass::text AS name, CASE
    WHEN relkind = 'S' THEN 'sequence'
    WHEN relkind IN ('v', 'm') THEN 'view'
    WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = pg_class.oid AND tgname = 'append_only') THEN 'append-only'
    ELSE 'table' END AS kind
  FROM pg_class WHERE relnamespace::regnamespace::text LIKE 'countersign%' AND relkind IN ('r', 'p', 'S', 'v', 'm')`;

const PRIVILEGES: Record<Role, Partial<Record<Relation['kind'], string>>> = {
  tasks: {
    table: 'SELECT, INSERT, UPDATE, DELETE',
    'append-only': 'SELECT, INSERT',
    sequence: 'USAGE, SELECT',
    view: 'SELECT',
  },
  grafana: { view: 'SELECT' },
};

async function setUpRole(client: pg.Client, role: Role, password: string): Promise<void> {
  const name = DATABASE_ROLES[role];
  const { rowCount: exists } = await client.query('SELECT FROM pg_roles WHERE rolname = $1', [name]);
  await client.query(`${exists ? 'ALTER' : 'CREATE'} ROLE ${name} LOGIN PASSWORD ${pg.escapeLiteral(password)}`);
  const { rows } = await client.query<Relation>(RELATIONS);
  const grants = rows.flatMap(({ schema, name: relation, kind }) => {
    const privileges = PRIVILEGES[role][kind];
    return privileges ? [`USAGE ON SCHEMA ${schema}`, `${privileges} ON ${relation}`] : [];
  });
  for (const grant of new Set(grants)) await client.query(`GRANT ${grant} TO ${name}`);
}

/** Creates each role that has a password, or changes its password, and grants it the least that it needs. */
export async function setUpRoles(ownerUrl: string, passwords: Record<Role, string | undefined>): Promise<void> {
  const client = new pg.Client(ownerUrl);
  await client.connect();
  try {
    // One transaction, so that a service which can log in already has its privileges.
    await client.query('BEGIN');
    for (const [role, password] of Object.entries(passwords))
      if (password) await setUpRole(client, role as Role, password);
    await client.query('COMMIT');
  } finally {
    await client.end();
  }
}
