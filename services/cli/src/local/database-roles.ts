import { DEFAULT_PROJECT } from '@countersign/contracts/project';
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

const PRIVILEGES: Record<Role, (relation: Relation) => string | undefined> = {
  tasks: ({ kind }) =>
    ({
      table: 'SELECT, INSERT, UPDATE, DELETE',
      'append-only': 'SELECT, INSERT',
      sequence: 'USAGE, SELECT',
      view: 'SELECT',
    })[kind],
  grafana: ({ schema }) => (schema === 'countersign_views' ? 'SELECT' : undefined),
};

/** The views read a role's project from the rest of its name: see `countersign.reader`. */
const PROJECT_ROLE = 'countersign_project_';
/** Postgres would cut a longer name short, and the role would then be another project's. */
const LONGEST_PROJECT = 63 - PROJECT_ROLE.length;

/** Roles span a server's databases, so only those count that this one has let in. */
const PROJECT_ROLES = `SELECT rolname FROM pg_roles
  WHERE starts_with(rolname, '${PROJECT_ROLE}') AND has_schema_privilege(oid, 'countersign_views', 'USAGE')`;

const PROJECT_CREATED = `SELECT FROM countersign.events WHERE type = 'project.created' AND event::json #>> '{data,name}' = $1`;

async function setPassword(client: pg.Client, name: string, password: string): Promise<void> {
  const { rowCount: exists } = await client.query('SELECT FROM pg_roles WHERE rolname = $1', [name]);
  const role = pg.escapeIdentifier(name);
  await client.query(`${exists ? 'ALTER' : 'CREATE'} ROLE ${role} LOGIN PASSWORD ${pg.escapeLiteral(password)}`);
}

async function grant(client: pg.Client, name: string, role: Role): Promise<void> {
  const { rows } = await client.query<Relation>(RELATIONS);
  const grants = rows.flatMap((relation) => {
    const privileges = PRIVILEGES[role](relation);
    return privileges ? [`USAGE ON SCHEMA ${relation.schema}`, `${privileges} ON ${relation.name}`] : [];
  });
  for (const each of new Set(grants)) await client.query(`GRANT ${each} TO ${pg.escapeIdentifier(name)}`);
}

/** One transaction, so that a role which can log in already has its privileges. */
async function inTransaction(ownerUrl: string, work: (client: pg.Client) => Promise<void>): Promise<void> {
  const client = new pg.Client(ownerUrl);
  await client.connect();
  try {
    await client.query('BEGIN');
    await work(client);
    await client.query('COMMIT');
  } finally {
    await client.end();
  }
}

/** Creates each role that has a password, or changes its password, and grants it the least that it needs. */
export const setUpRoles = (ownerUrl: string, passwords: Record<Role, string | undefined>): Promise<void> =>
  inTransaction(ownerUrl, async (client) => {
    for (const [role, password] of Object.entries(passwords) as [Role, string | undefined][]) {
      if (!password) continue;
      await setPassword(client, DATABASE_ROLES[role], password);
      await grant(client, DATABASE_ROLES[role], role);
    }
    for (const { rolname } of (await client.query<{ rolname: string }>(PROJECT_ROLES)).rows)
      await grant(client, rolname, 'grafana');
  });

/** Creates the role that reads one project's rows of the views, or changes its password. Answers with its name. */
export async function setUpProjectRole(ownerUrl: string, project: string, password: string): Promise<string> {
  const name = PROJECT_ROLE + project;
  await inTransaction(ownerUrl, async (client) => {
    if (project !== DEFAULT_PROJECT && !(await client.query(PROJECT_CREATED, [project])).rowCount)
      throw new Error(`There is no project ${project}.`);
    if (project.length > LONGEST_PROJECT)
      throw new Error(
        `A role’s name has room for ${LONGEST_PROJECT} characters of a project’s, and ${project} has more.`,
      );
    await setPassword(client, name, password);
    await grant(client, name, 'grafana');
  });
  return name;
}
