import { readSettings } from '@countersign/runtime/settings';
import { migrate } from '@countersign/tasks/migrate';
import { z } from 'zod';
import { setUpRoles } from './database-roles';

/** `countersign migrate` */
export async function migrateDatabase(): Promise<void> {
  const settings = readSettings({
    DATABASE_URL: z.string(),
    COUNTERSIGN_TASKS_ROLE_PASSWORD: z.string().optional(),
    COUNTERSIGN_GRAFANA_ROLE_PASSWORD: z.string().optional(),
  });
  await migrate(settings.DATABASE_URL);
  await setUpRoles(settings.DATABASE_URL, {
    tasks: settings.COUNTERSIGN_TASKS_ROLE_PASSWORD,
    grafana: settings.COUNTERSIGN_GRAFANA_ROLE_PASSWORD,
  });
  console.log('The database is up to date.');
}
